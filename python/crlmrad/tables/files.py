"""A workbook or a delimited text file as rows of text, before anything is known of its header."""

import csv
import datetime
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import clevercsv
from python_calamine import CalamineError, CalamineWorkbook

from crlmrad.errors import InputError
from crlmrad.tables.text import check_file, read_text

MAX_TABLE_MB = 1_500
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_SAMPLE_CHARACTERS = 20_000

Rows = Iterator[tuple[int, list[str]]]
"""Each row's number as the user's program shows it, and its cells without surrounding space."""


def read_sheets(path: Path, sheet: str | None = None) -> Iterator[tuple[str, Rows]]:
    """The name and rows of each sheet, or of `sheet` alone. A text file is one nameless sheet."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        yield "", _text_rows(path)
        return
    check_file(path, MAX_TABLE_MB)
    try:
        _check_unpacked_size(path)
        with CalamineWorkbook.from_path(path) as workbook:
            names = [
                name
                for name in workbook.sheet_names
                if sheet is None or name.strip().casefold() == sheet.casefold()
            ]
            if not names:
                raise InputError(
                    f"{path.name} has no sheet {sheet!r}. "
                    f"Its sheets: {', '.join(workbook.sheet_names)}."
                )
            for name in names:
                rows = workbook.get_sheet_by_name(name, load_merged_cells=False).iter_rows()
                yield name, enumerate(([_as_text(cell) for cell in row] for row in rows), start=1)
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(
            f"{path.name} cannot be opened as a workbook ({error}). "
            "Save it again as .xlsx, without a password or cells far outside the table, or as .csv."
        ) from error


def _check_unpacked_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as packed:
            size_mb = sum(member.file_size for member in packed.infolist()) / 1e6
        if size_mb > MAX_TABLE_MB:
            raise InputError(
                f"{path.name} unpacks to {size_mb:,.0f} MB; the limit is {MAX_TABLE_MB:,} MB. "
                "Save the sheet that the study uses as CSV."
            )


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.date):
        return cell.isoformat()[:10]
    return str(cell).strip()


def _text_rows(path: Path) -> Rows:
    text = read_text(path, MAX_TABLE_MB)
    if "\0" in text[:_SAMPLE_CHARACTERS]:
        raise InputError(
            f"{path.name} is not a text table. Save it as CSV (UTF-8), or name a workbook .xlsx."
        )
    dialect = clevercsv.Detector().detect(text[:_SAMPLE_CHARACTERS], delimiters=list(",;\t|"))
    # Lines are cut lazily: StringIO would hold a second copy, at four bytes a character.
    lines = (line.group() for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    separator = getattr(dialect, "delimiter", "") or ","
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            yield number, list(map(str.strip, row))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path.name}, row {number}: a quotation mark is out of place or never closed "
            f"({error}). Correct that row, or save the table again from a spreadsheet."
        ) from error
