"""A small synthetic study with awkward names, and the text that a reader of its report sees."""

import json
import re
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd

from crlmrad import compendium

TITLE = "A *b* <i>c</i> `r 6*7` {{< meta lang >}} #emph[d] $e$ @f \\g // h | [i]"
PREDICTOR = "=age_[y] <u>`r 6*7`</u> | {{< meta lang >}}"
FEATURE = "$x$ +wavelet-HHL_*glcm*_#x"
PLACEHOLDERS = r"\b(?:NA|NULL|NaN)\b|character\(0\)|&#\d+;|:::|\[@"


def write_table(file: Path, seed: int) -> Path:
    random = np.random.default_rng(seed)
    event = np.arange(60) % 2
    columns = {f"f{number}": random.normal(size=60) for number in range(4)}
    table = pd.DataFrame({"patient": np.arange(60) + 100 * seed, "dead": event, **columns})
    table[FEATURE] = 2 * event + random.normal(size=60)
    table[PREDICTOR] = random.normal(60, 10, size=60)
    table.to_csv(file, index=False)
    return file


def write_study(folder: Path, **settings: object) -> Path:
    write_table(folder / "table.csv", seed=1)
    (folder / "discussion.md").write_text("Our *own* words {{< meta lang >}} [@cox1972].\n")
    (folder / "methods.md").write_text("The board in Liège agreed [@ours].\n", encoding="cp1252")
    (folder / "ours.bib").write_text("@article{ours, title={An earlier study}, year={2020}}\n")
    style = (compendium.root() / "report/numbered.csl").read_text()
    (folder / "round.csl").write_text(style.replace('"[" suffix="]"', '"(ref. " suffix=")"'))
    study = {
        "title": TITLE,
        "synthetic": True,
        "budget": "quick",
        "authors": [{"name": "A. *Rossi*", "affiliations": ["Radiology, Genoa"]}, "B. Verdi"],
        "endpoints": {"death": {"event": "dead"}},
        "size": PREDICTOR,
        "sections": {"discussion": "discussion.md", "methods": "methods.md"},
        "bibliography": "ours.bib",
        "csl": "round.csl",
        "cohorts": {"one": {"role": "discovery", "clinical": "table.csv", "features": "table.csv"}},
    }
    (folder / "study.yml").write_text(json.dumps(study | settings))
    return folder / "study.yml"


def visible(markup: str) -> str:
    return " ".join(unescape(re.sub(r"<[^>]*>", "", markup)).split())


def html_text(folder: Path) -> str:
    body = (folder / "report.html").read_text().partition("<body")[2]
    return visible(re.sub(r"<script\b.*?</script>", "", body, flags=re.S))
