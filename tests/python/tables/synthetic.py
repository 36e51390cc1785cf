"""Synthetic hospitals large enough for their aggregates to be compared."""

import numpy as np
import pandas as pd

from tables.hospital import cohort, errors, features, read

RECURRENCE = {"event": "recurred", "time": "months"}
DEATH = {"event": "died", "time": "survival"}


def patients(seed, n=120, prefix=None, follow_up=(30, 100)):
    """Recurrence and death are drawn apart, so some patients die first."""
    rng = np.random.default_rng(seed)
    recurs, dies, leaves = (
        rng.exponential(30, n),
        rng.exponential(120, n),
        rng.uniform(*follow_up, n),
    )
    return pd.DataFrame(
        {
            "patient": [f"{prefix if prefix is not None else f'H{seed}-'}{at}" for at in range(n)],
            "recurred": (recurs < np.minimum(dies, leaves)).astype(int),
            "months": np.minimum.reduce([recurs, dies, leaves]).round(2) + 0.01,
            "died": (dies < leaves).astype(int),
            "survival": np.minimum(dies, leaves).round(2) + 0.01,
            "size": rng.lognormal(1, 0.5, n).round(1),
            "fong": rng.binomial(5, 0.45, n),
            "sex": rng.choice(["F", "M"], n, p=[0.3, 0.7]),
        }
    )


def died_first(table):
    return (table["died"] == 1) & (table["recurred"] == 0)


def hospitals(folder, first, second=None, a=None, b=None, measured=None, **keys):
    """The cohorts and problems of a study of `first`, validated on `second`."""
    files, cohorts = {}, {}
    for seed, (name, table, own) in enumerate([("a", first, a), ("b", second, b)]):
        if table is not None:
            files |= {f"{name}.csv": table, f"{name}f.csv": features(seed, list(table["patient"]))}
            block = cohort(clinical=f"{name}.csv", role="validation" if seed else "discovery")
            block["features"] = block["features"] | {"file": f"{name}f.csv"}
            cohorts[name] = block | (own or {})
    study = {
        "endpoints": {"recurrence": RECURRENCE},
        "clinical_predictors": ["fong", "sex"],
        "size": "size",
        "cohorts": cohorts,
    }
    return read(folder, files | (measured or {}), **study | keys)


def passes(*given, **keys):
    """The cohorts of a study that must have no error."""
    cohorts, problems = hospitals(*given, **keys)
    assert not errors(problems), errors(problems)
    return cohorts


def stops(*given, **keys):
    message = errors(hospitals(*given, **keys)[1])
    assert message
    return message


def caveats(problems):
    return "\n".join(problem.caveat for problem in problems if problem.caveat)
