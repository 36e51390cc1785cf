"""A synthetic study of feature tables, of any size, shaped like the published one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

# As in the paper, about one feature in fifteen survives pruning.
FEATURES_PER_FACTOR = 15
EVENT_RATES = {"recurrence": 131 / 197, "os": 107 / 197}


def write_study(folder: Path, patients: int, features: int, seed: int, **settings: object) -> Path:
    """Discovery has `patients`, and validation a sixth as many. The signal is weak."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, cohorts = np.random.default_rng(seed), {}
    for role, n in {"discovery": patients, "validation": max(34, patients // 6)}.items():
        factors = rng.normal(size=(n, features // FEATURES_PER_FACTOR))
        ids = pd.Index([f"{role}-{number}" for number in range(n)], name="patient")
        signal = factors[:, np.arange(features) % factors.shape[1]]
        regions = [
            pd.DataFrame(np.exp(logs / 2), ids).add_prefix(f"{prefix}feature_")
            for prefix, logs in {
                "lesion_": signal + 0.5 * rng.normal(size=signal.shape),
                "liver_": 0.3 * rng.normal(size=signal.shape),
            }.items()
        ]
        pd.concat(regions, axis=1).to_csv(folder / f"{role}-features.csv", float_format="%.9g")
        _clinical(factors[:, 0], rng).set_index(ids).to_csv(folder / f"{role}.csv")
        table = {"lesion_prefix": "lesion_", "background_prefix": "liver_"}
        cohorts[role] = {
            "role": role,
            "clinical": f"{role}.csv",
            "features": {"file": f"{role}-features.csv", **table},
        }
    study = {
        "title": "Synthetic tables",
        "synthetic": True,
        "endpoints": {name: {"event": name, "time": f"{name}_months"} for name in EVENT_RATES},
        "clinical_predictors": ["score", "bilobar", "chemotherapy"],
        "size": "size_mm",
        "cohorts": cohorts,
    }
    (folder / "study.yml").write_text(json.dumps(study | settings))
    return folder / "study.yml"


def _clinical(factor: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    n = len(factor)
    table = pd.DataFrame(
        {
            "score": rng.integers(0, 6, n),
            "bilobar": rng.integers(0, 2, n),
            "chemotherapy": rng.integers(0, 2, n),
            "size_mm": rng.lognormal(3.4, 0.5, n),
        }
    )
    # Death comes after recurrence, and each endpoint is followed for as long as gives its rate.
    months = np.zeros(n)
    for name, rate in EVENT_RATES.items():
        months += rng.exponential(20 / np.exp(0.4 * factor + 0.4 * np.log(table["size_mm"] / 30)))
        follow_up = rng.uniform(0.5, 1.5, n)
        follow_up *= np.sort(months / follow_up)[round(rate * n) - 1] * (1 + 1e-9)
        table[name] = (months <= follow_up).astype(int)
        table[f"{name}_months"] = np.minimum(months, follow_up).round(2) + 0.1
    return table
