"""Cases from a table of `patient, image, lesions` and, optionally, more columns of masks."""

import glob
from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path

import pandas as pd

from crlmrad.errors import InputError, Problem
from crlmrad.imaging.case import Case
from crlmrad.imaging.dicom.pairing import chosen_files, refuse_rivals
from crlmrad.imaging.dicom.segmentation import Segmentation
from crlmrad.imaging.fit import fitted
from crlmrad.imaging.folders import is_zip
from crlmrad.imaging.names import is_margin, matches
from crlmrad.imaging.privacy import listed_name
from crlmrad.imaging.read import open_outlines, open_scan, refuse_absent
from crlmrad.imaging.refusals import FileError, exclusion, reading, warnings_of
from crlmrad.imaging.segments import Outlines
from crlmrad.imaging.sources import (
    EXCLUSIVE,
    NEEDED,
    Source,
    label_map_source,
    named_source,
    refuse_unfilled,
)
from crlmrad.imaging.volume_files import is_volume_file
from crlmrad.study.structures import Structures
from crlmrad.tables.reading import read_table
from crlmrad.tables.text import folded

COLUMNS = ["patient", "image", "lesions"]
# What lies beside a volume's header, and is caught by the same glob.
_COMPANIONS = (".raw", ".zraw", ".raw.gz", ".img", ".img.gz", ".mat", ".json")
Row = dict[Hashable, str]


def listed_cases(table: Path, structures: Structures) -> tuple[list[Case], list[Problem]]:
    """A case for each usable row, and a problem for each of the others."""
    rows = _read_rows(table, structures)
    cases, problems = [], _repeats(rows, table)
    for row in rows.drop_duplicates("patient", keep=False).to_dict("records"):
        try:
            case, notes = _case(row, table.parent, structures)
        except InputError as error:
            problems.append(exclusion(row["patient"], error))
        else:
            cases.append(case)
            problems += notes
    return cases, problems


def listed_outlines(table: Path) -> Iterator[tuple[str, Outlines]]:
    """Each patient's readable mask files."""
    structures = Structures(trust=["geometry", "sform"])
    for row in _read_rows(table, structures).to_dict("records"):
        try:
            paths = {p for role in ("liver", "lesions") for p in _expand(row, role, table.parent)}
            files = [file for path in sorted(paths) for file in open_outlines(path, structures)]
        except InputError:
            continue
        yield from ((row["patient"], file) for file in files)


def _read_rows(table: Path, structures: Structures) -> pd.DataFrame:
    masks = ["liver", "vessels", *structures.others]
    rows = read_table(table, COLUMNS, optional_columns=[*masks, "series"])
    if rows.empty or (blank := rows.index[rows["patient"] == ""]).size:
        place = table.name if rows.empty else f"{table.name}, row {blank[0]}"
        raise InputError(f"{place}: It needs a row for each scan, each with a patient id.")
    # Windows separators are accepted, and ids that differ only in letter case are one.
    paths = {c: rows[c].str.replace("\\", "/") if c in rows else "" for c in [*COLUMNS[1:], *masks]}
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


def _case(row: Row, folder: Path, structures: Structures) -> tuple[Case, list[Problem]]:
    if not row["image"]:
        raise InputError("The `image` cell is empty. Name the CT's file.")
    refuse_absent(folder / row["image"])
    # A column of numbers with gaps is often saved as 2.0.
    series = [row["series"].removesuffix(".0")] if row.get("series") else []
    roles_of, notes = _mask_paths(row, folder, structures)
    # What has no cell of its own is looked for in the other masks' files.
    sought = [role for role in structures.patterns if not row[role]]
    sources, together = [], []
    for path, roles in roles_of.items():
        files = open_outlines(path, structures)
        if len(files) > 1:
            files = [*chosen_files([f for f in files if isinstance(f, Segmentation)], structures)]
        # Label numbers mean something in one file only: the liver's, if there is one.
        numbered = sought if "liver" in roles or not row["liver"] else []
        found = [_source(f, roles, sought if f.segments else numbered, structures) for f in files]
        sources += found
        together.append(found)
    with reading(sources[0].file.label):
        refuse_unfilled(sources, structures)
    with reading("column `image`"):
        scan = open_scan(folder / row["image"], structures, sources, series)
    case, doubts = fitted(Case(row["patient"], scan, tuple(sources), structures))
    for found in together:
        refuse_rivals(found, case.scan.grid)
    return case, notes + doubts


def _mask_paths(
    row: Row, folder: Path, structures: Structures
) -> tuple[dict[Path, list[str]], list[Problem]]:
    """The roles for which the row lists each path."""
    roles_of: dict[Path, list[str]] = {}
    notes = []
    for role in structures.patterns:
        paths = _expand(row, role, folder)
        if not paths and (row[role] or role == "lesions"):
            file = listed_name(Path(row[role])) or f"column `{role}`"
            cause = f"No mask file was found for the {role}."
            if role in NEEDED:
                raise FileError(file, f"{cause} Correct the path, or exclude the patient.")
            notes += warnings_of(row["patient"], file, [cause])
        for path in paths:
            roles_of.setdefault(path, []).append(role)
    return roles_of, notes


def _expand(row: Row, column: str, folder: Path) -> list[Path]:
    """What a cell names, as a path or else as a glob. A folder of volumes stands for them all."""
    cell, image = row[column], (folder / row["image"]).resolve()
    if not cell:
        return []
    named = (folder / cell).resolve()
    if named.is_file():
        return [named] if named != image or is_zip(named) else []
    if named.is_dir():
        found = list(filter(is_volume_file, named.iterdir())) or [named]
    else:
        # Unlike Path.glob, this takes absolute patterns.
        names = glob.glob(cell, root_dir=folder)  # noqa: PTH207
        found = [(folder / name).resolve() for name in names]
    found = [path for path in found if path != image or not path.is_file()]
    found = [path for path in found if not path.name.lower().endswith(_COMPANIONS)] or found
    if column == "lesions" and not is_margin(Path(cell).name):
        found = [path for path in found if not is_margin(path.name)]
    return sorted(found)


def _source(file: Outlines, listed: list[str], sought: list[str], structures: Structures) -> Source:
    if not file.segments:
        return label_map_source(file, listed, sought, structures)
    with reading(file.label):
        source = named_source(file, [*listed, *sought], structures)
    if len(file.segments) == len(listed) == 1 and listed[0] not in source.roles:
        # A lone structure is what its column says, unless its name says otherwise.
        (segment,) = file.segments
        named = [p for role in EXCLUSIVE for p in structures.patterns.get(role, ()) if p != "*"]
        if not matches(segment.name, [*structures.ignore, *named]):
            return Source(file, {listed[0]: (str(segment.number),)})
    return source
