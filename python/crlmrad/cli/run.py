"""`crlmrad run`."""

from argparse import ArgumentParser, Namespace

from crlmrad.cli.options import add_out, add_workers, as_path

SUMMARY = "run a study through to its report, reusing finished work"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("study", type=as_path, help="the study file")
    add_out(command)
    command.add_argument(
        "--no-report", action="store_true", help="write the results, not the report"
    )
    add_workers(command)


def main(options: Namespace) -> None:
    from crlmrad.pipeline.run import run_study

    out = run_study(
        options.study,
        options.out,
        report=not options.no_report,
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    print(f"Results: {out}" if options.no_report else f"Report: {out / 'report.html'}")
