"""`crlmrad check`."""

from argparse import ArgumentParser, Namespace

from crlmrad.cli.options import add_out, as_path
from crlmrad.cli.output import show_problems
from crlmrad.errors import stop_on_errors

SUMMARY = "list every problem in a study's inputs, fitting nothing"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("study", type=as_path, help="the study file")
    add_out(command)


def main(options: Namespace) -> None:
    from crlmrad.cohorts.summary import cohort_lines
    from crlmrad.pipeline.check import check_study

    cohorts, problems, out = check_study(options.study, options.out)
    for line in cohort_lines(cohorts):
        print(line)
    show_problems([problem for problem in problems if problem.severity != "error"], out)
    stop_on_errors(problems)
    print(f"The study can run. See {out / 'cohort.csv'} for how its tables were understood.")
