"""New patients' values for the sets that a study took from tables of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from crlmrad.cohorts.feature_context import Context
from crlmrad.cohorts.feature_names import match_names
from crlmrad.cohorts.own_tables import read_own_table
from crlmrad.errors import InputError
from crlmrad.messages import listed
from crlmrad.prediction.frozen import FrozenModel
from crlmrad.prediction.new_features import NewFeatures
from crlmrad.prediction.reading import SET_FLAG, Reading
from crlmrad.problem_log import ProblemLog
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.reading import ID_LIKE, name_key, read_header


def _needed(frozen: FrozenModel, source: str) -> tuple[str, ...]:
    step = frozen.model.preparations[source]
    return step.inputs if step.harmonisation else step.outputs


def with_own_tables(
    frozen: FrozenModel,
    reading: Reading,
    features: NewFeatures,
    named: Mapping[str, Path],
    others: Sequence[Path],
) -> NewFeatures:
    """`features` with the sets that the study took from tables of its own.

    Each comes from the file `named` for it, or else from whichever of `others` has its columns.
    """
    log = ProblemLog(problems=list(features.problems), flag=SET_FLAG)
    own = [name for name in frozen.description.sources if name in reading.tables]
    if strange := [name for name in named if name not in own]:
        raise InputError(
            f"--table: this model reads no table {strange[0]!r}. It reads: {listed(own) or 'none'}."
        )
    tables, patients = dict(features.tables), next(iter(features.tables.values())).index
    for name in (one for one in own if one in named or one not in tables):
        columns = _needed(frozen, name)
        file = named.get(name) or _holding(frozen, name, others)
        layout = FeatureTable(file=file, **reading.tables[name])
        header = read_header(file, columns)
        ids = [*filter(None, [layout.id]), reading.id_column, reading.id, "patient"]
        ids = [one for one in ids if name_key(one) in map(name_key, header)]
        ids += [one for one in header if ID_LIKE.search(one) and one not in columns]
        layout = layout.model_copy(update={"id": next(iter(ids), reading.id_column)})
        context = Context(reading.id, reading.table.with_codes(reading).missing, known=columns)
        tables[name] = read_own_table(layout, patients, context, log)
    return replace(features, tables=tables, problems=log.problems)


def _holding(frozen: FrozenModel, name: str, files: Sequence[Path]) -> Path:
    columns = _needed(frozen, name)
    steps = frozen.model.preparations
    # Features of a second scan are named as those of the first, so a name cannot find them.
    if not any(set(columns) & set(steps[other].inputs) for other in steps if other != name):
        held = {
            file: len(match_names(columns, read_header(file, columns)))
            for file in files
            if file.is_file()
        }
        if any(held.values()):
            return max(held, key=held.__getitem__)
    raise InputError(
        f"This model also reads the table `{name}`, with the columns {listed(columns)}. Give it "
        f"with `--table {name}=FILE`."
    )
