"""Faults in the authors' citations, found by the Pandoc that will later set them."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from crlmrad import compendium
from crlmrad.errors import Problem

_REFERENCES, _STYLE = "sections/references.bib", "sections/style.csl"
# As the report reads them: R/markdown.R makes text of settings, raw code and code blocks.
_MARKDOWN = "markdown-yaml_metadata_block-raw_html-raw_tex-backtick_code_blocks-fenced_code_blocks"


def check_citations(folder: Path, sources: Mapping[str, Path]) -> list[Problem]:
    """`sources` maps the name of each file in `folder` to the authors' own."""
    texts = {name: (folder / name).read_text(encoding="utf-8") for name in sources}
    if "independent-parent" in texts.get(_STYLE, ""):
        return [_dependent_style(texts[_STYLE], sources[_STYLE])]
    citing = [name for name in texts if name.endswith(".md") and "@" in texts[name]]
    # Without Quarto there is no report to fail.
    if not (citing or _REFERENCES in texts or _STYLE in texts) or not shutil.which("quarto"):
        return []
    done = _set_citations(folder, "\n\n".join(texts[name] for name in citing))
    if done.returncode:
        name = _REFERENCES if _REFERENCES in done.stderr or _STYLE not in texts else _STYLE
        key, form = ("csl", "a CSL style") if name == _STYLE else ("bibliography", "BibTeX")
        cause = " ".join(done.stderr.replace(name, "").split())[:300]
        return [
            Problem(
                severity="error",
                file=sources.get(name, Path()).name,
                problem=f"It cannot be read as {form}: {cause}",
                remedy=f"Mend the file, or name another under `{key}:`.",
            )
        ]
    return [
        Problem(
            severity="error",
            file=", ".join(sources[name].name for name in citing if key in texts[name]),
            problem=f"It cites @{key}, which is in no bibliography.",
            remedy="Add the entry to a BibTeX file named under `bibliography:`, or correct the "
            "key. Write \\@ for an @ that is no citation.",
        )
        for key in dict.fromkeys(re.findall(r"citation (.+) not found", done.stderr))
    ]


def _set_citations(folder: Path, text: str) -> subprocess.CompletedProcess[str]:
    command = ["quarto", "pandoc", "--from", _MARKDOWN, "--to", "plain", "--citeproc"]
    command += ["--bibliography", str(compendium.root() / "report" / "references.bib")]
    for option, name in (("--bibliography", _REFERENCES), ("--csl", _STYLE)):
        if (folder / name).exists():
            command += [option, name]
    return subprocess.run(
        command, input=text, cwd=folder, capture_output=True, encoding="utf-8", check=False
    )


def _dependent_style(style: str, source: Path) -> Problem:
    link = re.search(r"<link\b[^>]*independent-parent[^>]*>", style)
    parent = re.search(r"href=[\"'][^\"']*?([^/\"']+)[\"']", link[0]) if link else None
    return Problem(
        severity="error",
        file=source.name,
        problem="This style only points to another, and the report fetches nothing from the web.",
        remedy=f"Download the style {f'`{parent[1]}`' if parent else 'that it points to'}, and "
        "name that file under `csl:`.",
    )
