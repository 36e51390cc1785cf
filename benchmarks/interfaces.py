"""Time each feature through the command line, Python and R, on small and large inputs.

    python benchmarks/interfaces.py [--sizes 100x300 2000x12000] [--seed N] [--no-images]

A size is patients x features, as synthetic tables; a new seed gives inputs that nothing was tuned
to. Every cell is a fresh process with nothing cached, so it includes starting Python or R. Studies
are the default, of two feature sets and two endpoints; grid.py times the other models.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import measure
from synthetic_study import write_study

from crlmrad.demo import write_demo

Command = tuple[object, ...]
Row = tuple[str, Command, Command, Command]


def python(code: str) -> Command:
    return sys.executable, "-c", f"import crlmrad; {code}"


def r(code: str) -> Command:
    return "Rscript", "-e", f"library(crlmrad); invisible({{{code}}})"


def table_features(folder: Path, study: Path, every_interface: bool) -> Iterator[Row]:
    out, table = folder / "results", study.with_name("discovery-features.csv")
    model, clinical = out / "models" / "os", study.with_name("discovery.csv")
    yield "check", ("crlmrad", "check", study, "--out", folder / "checked"), (), ()
    yield (
        "run, with the report",
        ("crlmrad", "run", study, "--out", out),
        python(f"crlmrad.run_study('{study}', '{out}-py')") * every_interface,
        r(f"run_study('{study}', '{out}-r')") * every_interface,
    )
    yield (
        "run, unchanged",
        ("crlmrad", "run", study, "--out", out),
        python(f"crlmrad.run_study('{study}', '{out}')"),
        r(f"run_study('{study}', '{out}')"),
    )
    yield (
        "predict and validate every patient",
        ("crlmrad", "predict", model, table, "--clinical", clinical, "--out", folder / "risks"),
        python(f"crlmrad.predict('{model}', '{table}', '{out}-risks', clinical='{clinical}')")
        * every_interface,
        r(f"predict_risk('{model}', '{table}', '{clinical}')") * every_interface,
    )
    loaded = f"results <- read_results('{out}')"
    yield "load the results", (), python(f"dict(crlmrad.read_results('{out}'))"), r(loaded)
    yield "load and prune", (), (), r(f"{loaded}; prune_features(results$features$lmax[-(1:2)])")


def image_features(folder: Path) -> Iterator[Row]:
    study = write_demo(folder / "demo", discovery=30, validation=20)
    images, clinical = study.with_name("discovery"), study.with_name("discovery.csv")
    draft = "--images", images, "--clinical", clinical, "--out", folder / "draft.yml"
    yield "--help", ("crlmrad", "--help"), python("pass"), r("NULL")
    yield "init", ("crlmrad", "init", *draft), (), ()
    yield "check", ("crlmrad", "check", study, "--out", folder / "checked"), (), ()
    yield "extract", ("crlmrad", "extract", images, "--out", folder / "features"), (), ()


def show(inputs: str, rows: Iterator[Row]) -> None:
    for feature, *commands in rows:
        cells = [str(measure(*command)) if command else "" for command in commands]
        print(f"| {' | '.join([inputs, feature, *cells])} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="*", default=["100x300", "600x4000", "2000x12000"])
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--no-images", action="store_true")
    options = parser.parse_args()
    print("| Input | Feature | Command line | Python | R |\n" + "|---" * 5 + "|")
    if not options.no_images:
        with tempfile.TemporaryDirectory() as scratch:
            show("30 phantoms", image_features(Path(scratch)))
    for size in options.sizes:
        patients, features = map(int, size.split("x"))
        with tempfile.TemporaryDirectory() as scratch:
            study = write_study(Path(scratch), patients, features, options.seed)
            # Python and R call the code that the command does, so one long run stands for all.
            show(size, table_features(Path(scratch), study, patients * features < 1e6))


if __name__ == "__main__":
    main()
