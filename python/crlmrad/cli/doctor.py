"""`crlmrad doctor`."""

from argparse import ArgumentParser, Namespace

SUMMARY = "say what is missing from this installation, and how to add it"


def add_arguments(command: ArgumentParser) -> None:
    """It takes none."""


def main(options: Namespace) -> int:
    from crlmrad.cli.installation import examine

    findings = examine()
    for finding in findings:
        print(finding)
    return int(any(finding.remedy and finding.required for finding in findings))
