"""Quarto runs this before it renders: bring the results up to date, recomputing only what is stale.

CRLMRAD_STUDY names the study (default: the demo) and CRLMRAD_RESULTS its folder (default: results).
CRLMRAD_RESULTS alone renders that folder as it is.
"""

import os
import subprocess
import sys
from pathlib import Path

from crlmrad.compendium import PACKAGE
from crlmrad.report.word_styles import write_word_styles

DEMO = Path("demo", "study.yml")


def crlmrad(*arguments: str | Path) -> None:
    if code := subprocess.run(
        [sys.executable, "-m", "crlmrad", *arguments], check=False
    ).returncode:
        sys.exit(code)


def demo_is_stale() -> bool:
    changed = max(file.stat().st_mtime for file in (PACKAGE / "demo").glob("*.py"))
    return not DEMO.exists() or DEMO.stat().st_mtime < changed


def refresh(study: str | None, results: str | None) -> None:
    write_word_styles(Path.cwd())
    if not study and not results and demo_is_stale():
        crlmrad("demo", DEMO.parent)
    if study or not results:
        crlmrad("run", study or DEMO, "--out", results or "results", "--no-report")


if __name__ == "__main__":
    refresh(os.environ.get("CRLMRAD_STUDY"), os.environ.get("CRLMRAD_RESULTS"))
