"""Cases from a table of `patient, image, liver, lesions` and, optionally, `vessels`."""

import glob
import math
from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path

import pandas as pd

from crlmrad.errors import InputError, Problem
from crlmrad.imaging.case import Case, check_fit
from crlmrad.imaging.privacy import listed_name
from crlmrad.imaging.read import open_outlines, open_scan
from crlmrad.imaging.refusals import FileError, exclusion, reading
from crlmrad.imaging.structures import (
    Outlines,
    Patterns,
    Source,
    label_map_source,
    named_source,
    refuse_unfilled,
)
from crlmrad.imaging.volume_files import MaskFile
from crlmrad.tables.reading import read_table
from crlmrad.tables.text import folded

COLUMNS = ["patient", "image", "liver", "lesions"]
Row = dict[Hashable, str]


def listed_cases(
    table: Path, patterns: Patterns, optional: set[str]
) -> tuple[list[Case], list[Problem]]:
    """A case for each usable row, and a problem for each of the others."""
    rows = _read_rows(table)
    cases, problems = [], _repeats(rows, table)
    for row in rows.drop_duplicates("patient", keep=False).to_dict("records"):
        try:
            case = _case(row, table.parent, patterns, optional)
        except InputError as error:
            problems.append(exclusion(row["patient"], error))
        else:
            cases.append(case)
            problems.extend(_displaced(case))
    return cases, problems


def listed_outlines(table: Path) -> Iterator[tuple[str, Outlines]]:
    """Each patient's readable mask files."""
    for row in _read_rows(table).to_dict("records"):
        try:
            paths = {p for role in COLUMNS[2:] for p in _expand(row, role, table.parent)}
            yield from [(row["patient"], open_outlines(path)) for path in sorted(paths)]
        except InputError:
            continue


def _read_rows(table: Path) -> pd.DataFrame:
    rows = read_table(table, ["patient", "image", "lesions"], optional_columns=["liver", "vessels"])
    rows = rows if "liver" in rows else rows.assign(liver="")
    if rows.empty or (blank := rows.index[rows["patient"] == ""]).size:
        place = table.name if rows.empty else f"{table.name}, row {blank[0]}"
        raise InputError(f"{place}: It needs a row for each scan, each with a patient id.")
    # Windows separators are accepted, and ids that differ only in letter case are one.
    paths = {c: rows[c].str.replace("\\", "/") for c in [*COLUMNS[1:], "vessels"] if c in rows}
    ids = rows["patient"].groupby(rows["patient"].map(folded)).transform("first")
    return rows.assign(patient=ids, **paths)


def _repeats(rows: pd.DataFrame, table: Path) -> list[Problem]:
    return [
        Problem(
            patient=patient,
            severity="error",
            file=table.name,
            problem=f"The id is repeated in {count} rows.",
            remedy="Keep one row for each patient.",
        )
        for patient, count in Counter(rows["patient"]).items()
        if count > 1
    ]


def _case(row: Row, folder: Path, patterns: Patterns, optional: set[str]) -> Case:
    if not row["image"]:
        raise InputError("The `image` cell is empty. Name the CT's file.")
    image = folder / row["image"]
    with reading("column `image`"):
        scan = open_scan(image)
    roles_of: dict[Path, list[str]] = {}
    for role in patterns:
        # Without a file of their own, vessels are looked for beside the liver.
        column = "liver" if role != "lesions" and not row.get(role) else role
        paths = [path for path in _expand(row, column, folder) if path != image.resolve()]
        if not paths and role not in optional:
            raise FileError(
                listed_name(Path(row[column])) or f"column `{column}`",
                f"No mask file was found for the {role}. Correct the path, or exclude the patient.",
            )
        for path in paths:
            roles_of.setdefault(path, []).append(role)
    sources = [
        _source(open_outlines(path), {role: patterns[role] for role in roles})
        for path, roles in roles_of.items()
    ]
    with reading(sources[0].file.label):
        refuse_unfilled(sources, {r: p for r, p in patterns.items() if r not in optional})
    for source in sources:
        check_fit(scan, source)
    return Case(row["patient"], scan, tuple(sources))


def _expand(row: Row, column: str, folder: Path) -> list[Path]:
    """The files that a cell names, as a path or else as a glob."""
    if (folder / row[column]).is_file():
        return [(folder / row[column]).resolve()]
    # Unlike Path.glob, this takes absolute patterns.
    found = glob.glob(row[column], root_dir=folder)  # noqa: PTH207
    return sorted((folder / name).resolve() for name in found if (folder / name).is_file())


def _source(file: Outlines, patterns: Patterns) -> Source:
    if not file.segments:
        return label_map_source(file, patterns)
    if len(file.segments) == len(patterns) == 1:
        return Source(file, dict.fromkeys(patterns, (str(file.segments[0].number),)))
    with reading(file.label):
        return named_source(file, patterns)


def _displaced(case: Case) -> list[Problem]:
    """A mask of the CT's own size was nearly always drawn on it, and should cover the same box."""
    grid = case.scan.grid
    masks = [source.file for source in case.sources if isinstance(source.file, MaskFile)]
    return [
        Problem(
            patient=case.patient,
            severity="warning",
            file=mask.label,
            problem=f"The mask has the CT's size but is displaced from it by {shift:.0f} mm.",
            remedy="Look at this patient in the review gallery.",
        )
        for mask in masks
        if sorted(mask.grid.shape) == sorted(grid.shape)
        and (shift := math.dist(mask.grid.centre, grid.centre)) > grid.spacing_mm.min() / 2
    ]
