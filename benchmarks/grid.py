"""Time whole studies through to their reports, on every core.

    python benchmarks/grid.py [default] [all] [paper] [demo] [--keep FOLDER]

All but the demo are synthetic tables of 197 patients and 1,246 features, with two feature sets and
two endpoints. Each study runs twice: the second time nothing has changed.
"""

import argparse
import json
import tempfile
from pathlib import Path

from measure import measure
from synthetic_study import write_study

from crlmrad.demo import write_demo

STUDIES = {
    "paper": lambda folder: write_study(folder, 197, 1246, 7, protocol="paper", budget="paper"),
    "default": lambda folder: write_study(folder, 197, 1246, 7),
    "all": lambda folder: write_study(folder, 197, 1246, 7, models="all"),
    "demo": write_demo,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    parser.add_argument("--keep", type=Path, help="a new folder to leave the results in")
    options = parser.parse_args()
    print("| Study | First run | Stages, s | Cache | Unchanged |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.studies:
            folder = (options.keep or Path(scratch)) / name
            command = "crlmrad", "run", STUDIES[name](folder / "study"), "--out", folder / "results"
            first = measure(*command)
            seconds = json.loads((folder / "results" / "run.json").read_text())["seconds"]
            stages = ", ".join(f"{stage} {value:.0f}" for stage, value in seconds.items())
            cache = sum(
                file.stat().st_size for file in (folder / "results").glob(".crlmrad/cache/*")
            )
            print(
                f"| {name} | {first} | {stages} | {cache / 1e6:.0f} MB | {measure(*command)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
