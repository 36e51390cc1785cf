"""One function for each command. Each imports only what it needs."""

import shlex
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from crlmrad.errors import InputError, Problem, stop_on_errors

_PROBLEMS_SHOWN = 20


def run(options: Namespace) -> None:
    from crlmrad.pipeline.run import run_study

    out = run_study(
        options.study,
        options.out,
        report=not options.no_report,
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    print(f"Results: {out}" if options.no_report else f"Report: {out / 'report.html'}")


def check(options: Namespace) -> None:
    from crlmrad.pipeline.check import check_study

    cohorts, problems, out = check_study(options.study, options.out)
    for cohort in cohorts:
        print(f"{cohort.name} ({cohort.role}): {len(cohort.table)} patients")
    _show([problem for problem in problems if problem.severity != "error"], out)
    stop_on_errors(problems)
    print(f"The study can run. See {out / 'cohort.csv'} for how its tables were understood.")


def extract(options: Namespace) -> None:
    from crlmrad.pipeline.extract_tables import extract_tables
    from crlmrad.study import Structures

    given = {name: vars(options)[name] for name in ("liver", "lesions", "vessels", "segmentation")}
    if any(value is not None and "" in (value, *value) for value in given.values()):
        raise InputError("A structure's name is empty. Give one such as Liver or 'Tumor_*'.")
    patients, problems = extract_tables(
        options.images,
        options.out,
        extraction=options.extraction,
        engine=options.engine,
        structures=Structures(**{name: value for name, value in given.items() if value}),
        save_regions=options.save_regions,
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    _show(problems, options.out)
    print(f"Patients extracted: {patients}. Look at {options.out / 'review.html'} before use.")


def predict(options: Namespace) -> None:
    from crlmrad.pipeline.predict import predict

    predict(
        options.model,
        options.input,
        options.out,
        clinical=options.clinical,
        liver=options.liver,
        lesions=options.lesions,
        report=not options.no_report,
        jobs=options.jobs,
    )
    print(f"Predictions, for research use only: {options.out / 'predictions.csv'}")


def init(options: Namespace) -> None:
    from crlmrad.drafting import draft_study

    if options.out.exists():
        raise InputError(f"{options.out} exists already. Remove it, or choose another with --out.")
    draft = draft_study(
        options.images, options.clinical, options.features, folder=options.out.absolute().parent
    )
    options.out.parent.mkdir(parents=True, exist_ok=True)
    options.out.write_text(draft, encoding="utf-8")
    print(f"Read and edit {options.out}, then:\n  {_next('check', options.out)}")


def demo(options: Namespace) -> None:
    from crlmrad.demo import write_demo

    print(f"Wrote a synthetic study. Next:\n  {_next('run', write_demo(options.folder))}")


def fetch(options: Namespace) -> None:
    from crlmrad.archive import fetch_tcia

    study = fetch_tcia(options.folder, patients=options.patients, clinical=options.clinical)
    print(f"Next:\n  {_next('check', study)}")


def doctor(options: Namespace) -> int:
    from crlmrad.cli.doctor import examine

    findings = examine()
    for finding in findings:
        print(finding)
    return int(any(finding.remedy and finding.required for finding in findings))


def _next(command: str, study: Path) -> str:
    return shlex.join(["crlmrad", command, str(study), "--out", str(study.with_name("results"))])


def _show(problems: Sequence[Problem], out: Path) -> None:
    for problem in sorted(problems, key=lambda problem: problem.severity)[:_PROBLEMS_SHOWN]:
        print(f"{problem.severity}: {problem}")
    if problems:
        counts = Counter(problem.severity for problem in problems)
        print(
            f"{counts['excluded']} left out, {counts['warning']} warnings: {out / 'problems.csv'}"
        )
