"""Synthetic patients, as a protocol receives them."""

import numpy as np
import pandas as pd

from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort

QUICK = Effort("quick")


def synthetic(name, n, seed, *, features=12, signal=1.5, rate=0.35):
    """The first two features mark the event, which comes before the horizon or never."""
    rng = np.random.default_rng(seed)
    ids = pd.Index([f"{name}{i}" for i in range(n)], name="patient")
    event = rng.permutation(np.arange(n) < rate * n).astype(float)
    x = rng.normal(size=(n, features))
    x[:, :2] += signal * event[:, None]
    inputs = {
        "clinical": pd.DataFrame({"score": rng.integers(0, 5, n) * 1.0}, ids),
        "size": pd.DataFrame({"size": rng.lognormal(size=n)}, ids),
        "lmax": pd.DataFrame(x, ids).add_prefix("f"),
    }
    time = np.where(event == 1, rng.uniform(1, 24, n), rng.uniform(24, 60, n))
    outcomes = {"outcome": event, "time": time, "event": event, "competing": 0.0}
    return Patients(name, inputs, pd.DataFrame(outcomes, ids), horizon=24)


def censored(name, n, seed):
    """Recurrence and death compete under heavy censoring. Also returns each true risk."""
    patients, rng = synthetic(name, n, seed, signal=0), np.random.default_rng([seed, 1])
    hazard, death = np.exp(0.7 * patients.inputs["lmax"]["f0"].to_numpy()) / 22, 1 / 60
    ends = np.array(
        [rng.uniform(1, 40, n), rng.exponential(1 / hazard), rng.exponential(1 / death, n)]
    )
    time, kind = ends.min(axis=0), ends.argmin(axis=0)
    outcome = np.where((kind > 0) | (time >= 24), (kind == 1) & (time <= 24), np.nan)
    patients.outcomes[:] = np.column_stack([outcome, time, kind == 1, kind == 2])
    return patients, hazard / (hazard + death) * (1 - np.exp(-24 * (hazard + death)))


def estimate_of(findings, cohort, metric="auc", **key):
    rows = findings.tables["performance"].query("metric == @metric and cohort == @cohort")
    (row,) = rows.loc[(rows[list(key)] == pd.Series(key)).all(axis=1)].itertuples()
    return row
