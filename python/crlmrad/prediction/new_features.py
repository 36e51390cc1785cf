"""New patients' table of features, read as the training table was."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.extracted_tables import read_extracted
from crlmrad.cohorts.feature_cells import read_cells
from crlmrad.cohorts.feature_context import Context
from crlmrad.cohorts.feature_tables import read_regions, recorded_settings, with_built_sets
from crlmrad.cohorts.ids import by_patient
from crlmrad.errors import InputError, Problem
from crlmrad.extraction.provenance import recorded_extraction
from crlmrad.features.sets import FEATURE_SETS
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case
from crlmrad.prediction.description import Description
from crlmrad.prediction.reading import SET_FLAG, Reading
from crlmrad.problem_log import ProblemLog
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.reading import name_key, read_header

_NO_EFFECT = {"label", "label_channel", "additionalInfo", "correctMask", "geometryTolerance"}


@dataclass(frozen=True)
class NewFeatures:
    tables: dict[str, pd.DataFrame]
    problems: list[Problem]
    overlays: dict[str, bytes] = field(default_factory=dict)
    cases: Sequence[Case] = ()


def from_table(
    about: Description, reading: Reading, path: Path, known: Sequence[str]
) -> NewFeatures:
    """What was measured on the scans. `known` are the names of the model's features."""
    log, made_with = ProblemLog(flag=SET_FLAG), recorded_extraction(path)
    sets = [name for name in about.sources if name in (*FEATURE_SETS, *reading.structures.others)]
    sets += ["lmax"] * ("size" in about.sources and reading.size_is_feature)
    header = read_header(path, ["patient"])
    # A table of `crlmrad extract` is known by its names too, when it has left its folder.
    extracted = made_with is not None or (
        about.extraction is not None
        and (path.stem in (*FEATURE_SETS, *sets) or any(c.startswith("lmax_") for c in header))
    )
    layout = (None if extracted else reading.layout(path)) or FeatureTable(file=path)
    ids = [*filter(None, [layout.id]), reading.id_column, reading.id, "patient"]
    ids.sort(key=lambda name: name_key(name) not in map(name_key, header))
    layout = layout.model_copy(update={"id": (id_column := ids[0])})
    if not sets and made_with is None:
        rows = by_patient(read_cells(layout, id_column)[[id_column]], id_column, ProblemLog())
        return NewFeatures({"ids": pd.DataFrame(index=rows.index)}, [])
    recorded = recorded_settings(layout, id_column)
    if sets and (conflicts := _conflicts(about, reading, made_with, recorded)):
        raise InputError(
            f"{path.name} was extracted with other settings than the model's features: "
            f"{'; '.join(conflicts[:5])}. The risks would mean nothing. Extract it again with "
            "the settings in the model's model.json."
        )
    reserved = tuple(name for name in reading.columns if name != reading.size)
    context = Context(
        id_column, reading.table.with_codes(reading).missing, reserved, known=tuple(known)
    )
    if extracted:
        wanted = [*sets, *(name for name in about.sources if made_with and name in reading.tables)]
        tables = read_extracted(layout, wanted, context, log)
    else:
        tables = with_built_sets(read_regions(layout, context, log))
    return NewFeatures(tables, list(dict.fromkeys(log.problems)))


def _conflicts(
    about: Description, reading: Reading, made_with: Extraction | None, recorded: list[str]
) -> list[str]:
    """How the table's known extraction settings differ from those of the training features."""
    trained, trained_texts = about.extraction, reading.recorded_settings
    if trained is not None:
        extraction = Extraction.from_dict(trained)
        found = [conflict for text in recorded for conflict in extraction.conflicts(text)]
        if made_with is not None:
            found += _differences(_effective(made_with), _effective(extraction))
        return found
    if made_with is not None:
        return [conflict for text in trained_texts for conflict in made_with.conflicts(text)]
    known = [settings for text in trained_texts if (settings := _parsed(text))]
    return [
        conflict
        for text in recorded
        if known and (settings := _parsed(text))
        for conflict in min((_differences(settings, one) for one in known), key=len)
    ]


def _effective(extraction: Extraction) -> dict[str, object]:
    described = extraction.as_dict()
    return extraction.parameters.setting.model_dump() | {
        name: described[name] for name in ("floor_hu", "imageType")
    }


def _parsed(text: str) -> dict[str, object]:
    try:
        return dict(ast.literal_eval(text))
    except ValueError, SyntaxError, TypeError, RecursionError:
        return {}


def _differences(theirs: dict[str, object], ours: dict[str, object]) -> list[str]:
    return [
        f"{name} is {theirs.get(name)}, not {ours.get(name)}"
        for name in sorted({*theirs, *ours} - _NO_EFFECT)
        if theirs.get(name) != ours.get(name)
    ]
