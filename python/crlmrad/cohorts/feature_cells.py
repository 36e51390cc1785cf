"""A table of features as text with a row for each patient, whichever way it was saved."""

from collections.abc import Iterable
from itertools import islice

import pandas as pd

from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.errors import InputError
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.files import read_sheets
from crlmrad.tables.reading import ID_LIKE, NoIdsError, name_key, read_header, read_table

_SLICER = ["Image type", "Feature Class", "Feature Name"]
_ROWS_SEEN = 60  # PyRadiomics' diagnostics, up to 37, come before its features.


def read_cells(layout: FeatureTable, id: str) -> pd.DataFrame:
    """The cells, with the ids under `id`. A table with a column for each patient is turned."""
    required = [layout.region_column] if layout.region_column else []
    if not layout.transposed:
        try:
            cells = read_table(layout.file, required, sheet=layout.sheet, id_column=id)
            if not _name_features(cells[id]):
                return cells
        except NoIdsError as error:
            if not is_transposed(layout):
                raise InputError(
                    f"{error} Name their column with `id:` beside `file:`; or, if the table has "
                    "a column for each patient, add `transposed: true` there."
                ) from error
    header = read_header(layout.file, _SLICER, sheet=layout.sheet)
    naming = _SLICER if _from_slicer(header) else [header[0] or id]
    cells = read_table(layout.file, naming, sheet=layout.sheet, id_column=naming[-1])
    return _turned(cells, naming, layout, id)


def is_transposed(layout: FeatureTable) -> bool:
    """Whether features are named down the first column, or in the three of 3D Slicer's table."""
    header = read_header(layout.file, _SLICER, sheet=layout.sheet)
    _, rows = next(read_sheets(layout.file, layout.sheet))
    return _from_slicer(header) or _name_features(row[0] for _, row in rows if row)


def _name_features(cells: Iterable[str]) -> bool:
    return sum(bool(RADIOMIC.search(cell)) for cell in islice(cells, _ROWS_SEEN)) > 2


def _from_slicer(header: list[str]) -> bool:
    return set(map(name_key, header)) >= set(map(name_key, _SLICER))


def _turned(cells: pd.DataFrame, naming: list[str], layout: FeatureTable, id: str) -> pd.DataFrame:
    names = cells[naming].agg("_".join, axis=1)
    values = cells.drop(columns=naming)
    if names.duplicated().any() and (
        "Value" in values or any(map(ID_LIKE.fullmatch, values.columns))
    ):
        raise InputError(
            f"{layout.file.name} is transposed and stacked, with a row for each value. Give it a "
            "row for each patient, or a column for each patient headed by the id."
        )
    turned = pd.DataFrame(values.to_numpy().T, columns=pd.Index(names.tolist()), dtype="str")
    turned = turned.drop(columns=[id, ""], errors="ignore")
    turned.insert(0, id, values.columns)
    return turned.set_axis(pd.RangeIndex(len(naming) + 1, cells.shape[1] + 1, name="row"))
