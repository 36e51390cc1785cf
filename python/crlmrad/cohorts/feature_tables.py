"""Features that were extracted elsewhere, as numeric frames for the lesion and its background."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from crlmrad.cohorts.feature_names import RADIOMIC, select_features, unmangled
from crlmrad.cohorts.ids import by_patient
from crlmrad.errors import InputError, Problem
from crlmrad.features.sets import with_sets
from crlmrad.messages import listed, quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.numbers import NumberFormat, report_codes, report_unread, undeclared_codes
from crlmrad.tables.reading import ID_LIKE, name_key, read_header, read_table

_BOOKKEEPING = re.compile(r"diagnostics|generalinfo|^(image|mask|label|labelchannel|reader|index)$")
_SETTINGS = re.compile(r"diagnosticsconfigurationsettings$")
_COLUMNS_REPORTED = 10


def read_feature_table(
    settings: FeatureTable, id: str, missing: Sequence[str], *, reserved: Sequence[str] = ()
) -> tuple[dict[str, pd.DataFrame], list[Problem]]:
    """`lmax`, and `background` and `ratio` if the table has both regions, indexed by patient.

    `reserved` columns, such as outcomes, are never features. Raises `InputError` if the file cannot
    be read as a table at all; what is wrong inside it comes back as problems.
    """
    log = ProblemLog(file=settings.file.name)
    id = settings.id or id
    cells = _read(settings, id)
    not_features = {name_key(name) for name in (id, settings.region_column or id, *reserved)}
    candidates = [
        column
        for column in cells.columns
        if name_key(column) not in not_features and not _BOOKKEEPING.search(name_key(column))
    ]
    regions = {}
    for region, rows in _rows_by_region(cells, settings, log).items():
        names = _feature_columns(candidates, settings, region)
        if (
            not settings.region_column
            and (rows[id] != "").sum() >= 4
            and rows[id].duplicated(keep=False).all()
        ):
            raise InputError(
                f"{settings.file.name} repeats every id. If it has a row for each region, set "
                "`region_column`, `lesion_region` and `background_region` under `features:`."
            )
        text = by_patient(rows[[id, *names]], id, log)[list(names)]
        regions[region] = _as_numbers(text, missing, log).rename(columns=names)
    return with_ratio(regions["lmax"], regions.get("background")), list(dict.fromkeys(log.problems))


def recorded_settings(settings: FeatureTable, id: str) -> list[str]:
    """The distinct extraction settings that PyRadiomics recorded in the table, as it wrote them."""
    id = settings.id or id
    header = read_header(settings.file, [id, settings.region_column or id], sheet=settings.sheet)
    if not any(_SETTINGS.search(name_key(name)) for name in header):
        return []
    cells = _read(settings, id)
    columns = [column for column in cells.columns if _SETTINGS.search(name_key(column))]
    return sorted({cell for column in columns for cell in cells[column] if cell})


def with_ratio(lmax: pd.DataFrame, background: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """The feature sets on the rows of `lmax`. The ratio covers the features of both regions."""
    regions = {"lmax": lmax}
    if background is not None and not background.empty:
        shared, _ = select_features(background.reindex(lmax.index), lmax.columns)
        regions |= {} if shared.empty else {"background": shared}
    return with_sets(regions)


def _read(settings: FeatureTable, id: str) -> pd.DataFrame:
    required = [settings.region_column] if settings.region_column else []
    return read_table(settings.file, required, sheet=settings.sheet, id_column=id)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name.casefold(), pattern.casefold()) for pattern in patterns)


def _rows_by_region(
    cells: pd.DataFrame, settings: FeatureTable, log: ProblemLog
) -> dict[str, pd.DataFrame]:
    if not settings.region_column:
        return dict.fromkeys(
            ["lmax", "background"] if settings.background_prefix else ["lmax"], cells
        )
    labels = cells[settings.region_column]
    chosen = {}
    for region, patterns in (
        ("lmax", settings.lesion_region),
        ("background", settings.background_region),
    ):
        if patterns:
            chosen[region] = np.array([_matches(label, patterns) for label in labels])
            if not chosen[region].any():
                raise InputError(
                    f"{log.file}: no row has {listed(patterns)} in column "
                    f"{settings.region_column!r}, which holds {quoted(labels)}."
                )
    if "background" in chosen and (both := chosen["lmax"] & chosen["background"]).any():
        raise InputError(
            f"{log.file}: {quoted(labels[both])} matches both `lesion_region` and "
            "`background_region`. Narrow the patterns."
        )
    return {region: cells[rows] for region, rows in chosen.items()}


def _feature_columns(columns: list[str], settings: FeatureTable, region: str) -> dict[str, str]:
    """Each of the region's columns, with the name of its feature."""
    prefix, other = settings.lesion_prefix.lower(), (settings.background_prefix or "").lower()
    if region == "background" and not settings.region_column:
        prefix, other = other, prefix
    names = {
        column: unmangled(column[len(prefix) :])
        for column in columns
        if column.lower().startswith(prefix)
        and not (len(other) > len(prefix) and column.lower().startswith(other))
        and not _matches(column, settings.ignore)
        and not _matches(unmangled(column[len(prefix) :]), settings.ignore)
    }
    if not names:
        raise InputError(
            f"{settings.file.name} has no feature column"
            + (f" that starts with {prefix!r}" if prefix else "")
            + f". Check the prefixes and `ignore` against its columns: {listed(columns, 5)}."
        )
    counts = Counter(name_key(names[column]) for column in columns if column in names)
    if repeated := [column for column, name in names.items() if counts[name_key(name)] > 1]:
        raise InputError(
            f"{settings.file.name} has more than one column for {listed(repeated)}. "
            "Keep one of each."
        )
    return names


def _as_numbers(text: pd.DataFrame, missing: Sequence[str], log: ProblemLog) -> pd.DataFrame:
    numbers = NumberFormat.of(text, missing)
    values = np.empty(text.shape, order="F")
    coded = np.zeros(text.shape, dtype=bool, order="F")
    is_feature = np.ones(text.shape[1], dtype=bool)
    spoiled = []
    for at, (name, cells) in enumerate(text.items()):
        values[:, at], unread = numbers.parse(cells)
        coded[:, at] = undeclared_codes(values[:, at], clinical=False)
        if not RADIOMIC.search(str(name)) and (ID_LIKE.search(str(name)) or unread.mean() > 0.5):
            is_feature[at] = coded[:, at] = False
        elif unread.any():
            spoiled.append(cells[unread])
    for cells in spoiled[:_COLUMNS_REPORTED]:
        report_unread(str(cells.name), cells, log)
    if more := spoiled[_COLUMNS_REPORTED:]:
        log.error(f"{len(more)} more columns hold text among numbers.", "Correct them too.")
    if coded.any():
        columns, patients = text.columns[coded.sum(axis=0) > 0], text.index[coded.sum(axis=1) > 0]
        report_codes(list(columns), values[coded], patients, log)
    if (infinite := np.isinf(values)).any():
        columns = text.columns[infinite.sum(axis=0) > 0]
        log.warn(f"Infinite values of {listed(columns)} are gaps.")
    values[coded | infinite] = np.nan
    _report_choice(text.columns, is_feature, log)
    return pd.DataFrame(values[:, is_feature], index=text.index, columns=text.columns[is_feature])


def _report_choice(columns: pd.Index, is_feature: np.ndarray, log: ProblemLog) -> None:
    if not is_feature.any():
        raise InputError(f"{log.file} has no column of numbers among {listed(columns)}.")
    if not is_feature.all():
        log.warn(f"Columns of text or ids are not features: {listed(columns[~is_feature])}.")
    unlike = [column for column in columns[is_feature] if not RADIOMIC.search(column)]
    if 0 < len(unlike) < is_feature.sum() / 2:
        log.warn(
            f"These are used as features, though not named like the rest: {listed(unlike, 30)}.",
            "List under `ignore:` any that is not measured on the scan.",
        )
