"""A table of features as text with a row for each patient, whichever way it was saved."""

from itertools import islice

import pandas as pd

from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.errors import InputError
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.files import read_sheets
from crlmrad.tables.reading import ID_LIKE, name_key, read_header, read_table

_SLICER = ["Image type", "Feature Class", "Feature Name"]
_ROWS_SEEN = 60  # PyRadiomics' diagnostics, up to 37, come before its features.


def read_cells(layout: FeatureTable, id: str) -> pd.DataFrame:
    """The cells, with the ids under `id`. A table with a column for each patient is turned."""
    required = [layout.region_column] if layout.region_column else []
    header = read_header(layout.file, [id, *required, *_SLICER], sheet=layout.sheet)
    if _from_slicer(header):
        return _turned(read_table(layout.file, _SLICER, sheet=layout.sheet), _SLICER, layout, id)
    if is_transposed(layout):
        first = header[0] or id
        cells = read_table(layout.file, sheet=layout.sheet, id_column=first)
        return _turned(cells, [first], layout, id)
    try:
        return read_table(layout.file, required, sheet=layout.sheet, id_column=id)
    except InputError as error:
        if name_key(id) in map(name_key, header) or not header[0]:
            raise
        raise InputError(
            f"{error} Name their column with `id:` beside `file:`; or, if the table has a column "
            "for each patient, add `transposed: true` there."
        ) from error


def is_transposed(layout: FeatureTable) -> bool:
    """As stated; or if features are named down the first column, and not across the top."""
    _, rows = next(read_sheets(layout.file, layout.sheet))
    top = [row for _, row in islice(rows, _ROWS_SEEN) if any(row)]
    down = sum(bool(RADIOMIC.search(row[0])) for row in top)
    across = any(RADIOMIC.search(cell) for row in top[:2] for cell in row[1:])
    return layout.transposed or any(map(_from_slicer, top[:2])) or (down > 2 and not across)


def _from_slicer(header: list[str]) -> bool:
    return set(map(name_key, header[:6])) >= set(map(name_key, _SLICER))


def _turned(cells: pd.DataFrame, naming: list[str], layout: FeatureTable, id: str) -> pd.DataFrame:
    names = cells[naming].agg("_".join, axis=1)
    values = cells.drop(columns=naming)
    if names.duplicated().any() and ("Value" in values or any(map(ID_LIKE.fullmatch, values))):
        raise InputError(
            f"{layout.file.name} is transposed and stacked, with a row for each value. Give it a "
            "row for each patient, or a column for each patient headed by the id."
        )
    turned = pd.DataFrame(values.to_numpy().T, columns=pd.Index(names.tolist()), dtype="str")
    turned = turned.drop(columns=[id, ""], errors="ignore")
    turned.insert(0, id, values.columns)
    return turned.set_axis(pd.RangeIndex(len(naming) + 1, cells.shape[1] + 1, name="row"))
