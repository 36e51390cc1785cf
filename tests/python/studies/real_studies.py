"""Run a study file with some settings changed, and read what it wrote."""

import json
import re
from html import unescape

import pandas as pd
from ruamel.yaml import YAML

from pipeline.tiny_study import crlmrad


def narrowed(study, folder, **settings):
    """A copy of `study` in `folder`, beside links to its files."""
    for file in study.parent.iterdir():
        if file.suffix != ".yml":
            (folder / file.name).symlink_to(file)
    changed = YAML(typ="safe").load(study) | {"budget": "quick"} | settings
    (folder / "study.yml").write_text(json.dumps(changed))
    return folder / "study.yml"


def run(study, *options):
    out = study.with_name("results")
    crlmrad("run", study, "--out", out, *options)
    return out


def read(results, stem):
    return pd.read_csv(results / f"{stem}.csv", dtype={"patient": str})


def rows_of_selected(results, stem, endpoint, role="selected"):
    key = ["protocol", "endpoint", "feature_set", "reduced", "model", "voting"]
    selection = read(results, "selection").query("protocol == 'sound' and endpoint == @endpoint")
    return read(results, stem).merge(selection.loc[selection[role], key])


def report_text(results):
    html = (results / "report.html").read_text()
    body = re.sub(r"<(script|style)\b.*?</\1>", "", html, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def assert_rendered(results):
    assert (results / "report.pdf").read_bytes().startswith(b"%PDF")
    assert (results / "report.docx").read_bytes().startswith(b"PK")
    assert not re.findall(r".{0,60}(?:\?@|\bNaN\b|\bNULL\b|\bNA\b).{0,20}", report_text(results))
