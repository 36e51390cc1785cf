"""A table of the user's own, such as mutations or embeddings, as one more feature set."""

from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.events import YES_NO
from crlmrad.cohorts.feature_cells import read_cells
from crlmrad.cohorts.feature_context import Context
from crlmrad.cohorts.feature_names import matches
from crlmrad.cohorts.feature_numbers import as_features
from crlmrad.cohorts.feature_tables import candidate_columns
from crlmrad.cohorts.ids import by_patient, match_ids
from crlmrad.errors import InputError
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.numbers import value_key

_FINDINGS = {
    **{word: f"{value:.0f}" for word, value in YES_NO.items()},
    **dict.fromkeys(["+", "positive", "pos", "present", "mutant", "mutated", "mut"], "1"),
    **dict.fromkeys(["negative", "neg", "absent", "wild type", "wild-type", "wildtype", "wt"], "0"),
}


def read_own_table(
    layout: FeatureTable, patients: pd.Index, context: Context, log: ProblemLog
) -> pd.DataFrame:
    """The features of `patients`, with a row of gaps for each that the table lacks.

    A prefix or `include` chooses among the columns. They keep their whole names, by which
    `predict` finds them again.
    """
    log, id = log.about(layout.file.name), layout.id or context.id
    if layout.region_column or layout.background_prefix:
        raise InputError(f"{log.file} is one feature set: take its regions out of `tables:`.")
    cells = read_cells(layout, id)
    chosen = [*layout.include, *[f"{layout.lesion_prefix}*"] * bool(layout.lesion_prefix)]
    columns = [
        column
        for column in candidate_columns(cells, layout, context)
        if not chosen or matches(column, chosen)
    ]
    if not columns or len(set(columns)) < len(columns):
        raise InputError(
            f"{log.file} needs columns of distinct names that the study has no other use for. "
            f"Check `include` and `ignore` against it: {listed(cells.columns)}."
        )
    pairs = match_ids(patients, by_patient(cells[[id]], id, ProblemLog()).index)
    _report_absent(patients, pairs, cells[id], log)
    read = replace(log, problems=[])
    text = by_patient(cells[[id, *columns]], id, read).loc[list(pairs.values()), columns]
    text = pd.DataFrame({name: _findings_as_digits(column) for name, column in text.items()})
    layout = layout.model_copy(update={"include": chosen})
    table = as_features(text, {name: name for name in columns}, layout, context, read)
    ours = {"", *pairs.values()}
    log.problems.extend(problem for problem in read.problems if problem.patient in ours)
    return table.set_axis(list(pairs)).reindex(patients)


def _report_absent(
    patients: pd.Index, pairs: dict[str, str], ids: pd.Series, log: ProblemLog
) -> None:
    absent = [patient for patient in patients if patient not in pairs]
    spare = ids[(ids != "") & ~ids.isin(list(pairs.values()))]
    if not pairs or len(spare) >= len(absent) > len(pairs):
        raise InputError(
            f"{len(absent)} of {len(patients)} patients have no row in {log.file}: "
            f"{listed(absent)}. It has {listed(spare)}. Spell the ids in the same way, or name "
            "their column with `id:` beside `file:`."
        )
    if absent:
        log.caveat(
            f"{len(absent)} of {len(patients)} patients have no row in {log.file}. "
            "They are kept, and its features are imputed.",
            patients=absent,
        )


def _findings_as_digits(cells: pd.Series) -> pd.Series:
    """Yes and no, or mutant and wild type, as 1 and 0. Beside `+`, a dash is no gap."""
    if not cells.str.fullmatch(r"[^\d]+").any():
        return cells
    keys = {cell: value_key(cell) for cell in cells.unique()}
    words = _FINDINGS | dict.fromkeys("-\N{EN DASH}" if "+" in keys else "", "0")
    return cells.map({cell: words.get(key, cell) for cell, key in keys.items()}).astype("str")
