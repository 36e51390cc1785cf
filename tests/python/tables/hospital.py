"""A synthetic hospital's tables, and the shortest way from them to cohorts."""

import json

import numpy as np
import pandas as pd

from crlmrad.cohorts.assemble import read_cohorts
from crlmrad.study.settings import load_study

N = 24
FEATURES = [
    "original_shape_MeshVolume",
    "original_firstorder_Mean",
    "original_glcm_Contrast",
    "wavelet-HHH_glcm_Idm",
    "log-sigma-1-0-mm-3D_firstorder_Skewness",
]
IDS = [f"P{number:02d}" for number in range(1, N + 1)]
PREFIXED = {"file": "features.csv", "lesion_prefix": "tumor_", "background_prefix": "liver_"}


def clinical(**columns):
    """Every second patient recurs and every third dies; times rise from the first to the last."""
    at = np.arange(N)
    table = {
        "patient": IDS,
        "recurred": at % 2,
        "months": 2.5 * at + 1.25,
        "died": (at % 3 == 0).astype(int),
        "follow up": 2.5 * at + 7.5,
        "fong": at % 5,
        "site": ["Città", "Nord", "Nord", "Nord"] * (N // 4),
    }
    return pd.DataFrame(table | columns)


def features(seed=0, ids=IDS):
    rng = np.random.default_rng(seed)
    columns = [region + name for region in ("tumor_", "liver_") for name in FEATURES]
    table = pd.DataFrame(rng.normal(50, 20, (len(ids), len(columns))).round(6), columns=columns)
    table.insert(0, "patient", ids)
    return table


def dated(form="%Y-%m-%d", surgery="2015-01-20", to_relapse=365, to_seen=1461):
    start = pd.Timestamp(surgery)
    relapse, seen = (f"{start + pd.Timedelta(days=n):{form}}" for n in (to_relapse, to_seen))
    return clinical(surgery=f"{start:{form}}", relapse=["", relapse] * (N // 2), seen=seen)


def region(name):
    table = features().set_index("patient").filter(like=f"{name}_")
    return table.rename(columns=lambda column: column.removeprefix(f"{name}_")).reset_index()


def batch_output():
    rows = [region(name).assign(Mask=f"masks/{name}.nrrd") for name in ("liver", "tumor")]
    bookkeeping = {
        "Image": "ct.nrrd",
        "Label": 1,
        "diagnostics_Mask-original_VoxelNum": 500,
        "diagnostics_Configuration_Settings": "{'binWidth': 25, 'label': 1}",
    }
    return pd.concat(rows).assign(**bookkeeping).sample(frac=1, random_state=0)


def with_cell(table, row, column, value):
    table = table.astype({column: object})
    table.loc[row, column] = value
    return table


def cohort(**keys):
    return {"role": "discovery", "clinical": "clinical.csv", "features": PREFIXED} | keys


def study_file(folder, **keys):
    study = {
        "endpoints": {
            "recurrence": {"event": "recurred", "time": "months"},
            "os": {"event": "died", "time": "follow up"},
        },
        "clinical_predictors": ["fong", "site"],
        "cohorts": {"a": cohort()},
    }
    path = folder / "study.yml"
    path.write_text(json.dumps(study | keys), encoding="utf-8")
    return path


def save(folder, files):
    for name, content in files.items():
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def read(folder, files=None, **keys):
    """The cohorts and all their problems. `files` replace the clean tables, or add to them."""
    save(folder, {"clinical.csv": clinical(), "features.csv": features()} | (files or {}))
    study = load_study(study_file(folder, **keys))
    return read_cohorts(study)


def errors(problems):
    return "\n".join(str(problem) for problem in problems if problem.severity == "error")


def accepted(folder, files=None, **keys):
    """The last cohort of a study that must have no error."""
    cohorts, problems = read(folder, files, **keys)
    assert not errors(problems), errors(problems)
    return cohorts[-1]


def refused(folder, files=None, **keys):
    """The errors of a study that must have some."""
    message = errors(read(folder, files, **keys)[1])
    assert message
    return message


def two_hospitals(**keys):
    """The second has `b.csv` and `b-features.csv`, and may repeat the first one's clinical rows."""
    second = cohort(role="validation", clinical="b.csv", confirmed=["patient"])
    return {"a": cohort(), "b": second | {"features": PREFIXED | {"file": "b-features.csv"}} | keys}


def assert_clean(found):
    """Compares with the frames that the files were written from, not with another reading."""
    table, measured = clinical().set_index("patient"), features().set_index("patient")
    assert list(found.table.index.str.upper()) == IDS
    for ours, theirs in {
        "recurrence_event": "recurred",
        "recurrence_time": "months",
        "os_event": "died",
        "os_time": "follow up",
        "fong": "fong",
        "site": "site",
    }.items():
        assert list(found.table[ours]) == list(table[theirs])
    lesion, liver = (measured[[p + name for name in FEATURES]] for p in ("tumor_", "liver_"))
    assert sorted(found.features["lmax"].columns) == sorted(FEATURES)
    np.testing.assert_array_equal(found.features["lmax"][FEATURES], lesion)
    np.testing.assert_allclose(found.features["ratio"][FEATURES], lesion / liver.to_numpy())
