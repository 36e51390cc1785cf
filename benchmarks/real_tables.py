"""The radiomic score on 27 real tables, beside plain baselines; and the default study of TCIA.

    python benchmarks/real_tables.py [tables] [tcia] [--repeats N] [--jobs N]

Each table is cut into thirds, and each third is held out in turn. In the first repeat the other two
are also cross-validated, for the AUC and the interval that a study of them would state.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from loky import get_reusable_executor
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

import crlmrad
from crlmrad.evaluation import discrimination
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Plan, in_turn
from crlmrad.protocols.sound.cross_validation import cross_validate
from crlmrad.protocols.sound.fixed import fit_part, fixed_keys
from crlmrad.protocols.sound.folds import outer_folds
from crlmrad.protocols.sound.rows import scored_cohorts
from crlmrad.tasks.worker import ENVIRONMENT

PLAN = Plan("e", ("lmax",))


def plain_scores(x: np.ndarray, y: np.ndarray, train: np.ndarray) -> dict[str, np.ndarray]:
    """A ridge, and its mean with a scaled ridge, extra trees and a kernel ridge, all untuned."""
    x = x.clip(*np.quantile(x[train], [0.05, 0.95], axis=0))
    x = x[:, x[train].std(axis=0) > 1e-9]
    x = (x - x[train].mean(axis=0)) / x[train].std(axis=0)
    target = y[train] - y[train].mean()
    scaled = x * (target @ x[train]) ** 2
    trees = ExtraTreesClassifier(200, min_samples_leaf=2, random_state=0).fit(x[train], y[train])
    scores = [
        Ridge(table[train].var(axis=0).sum()).fit(table[train], target).predict(table[~train])
        for table in (x, scaled)
    ] + [
        trees.predict_proba(x[~train])[:, 1],
        KernelRidge(kernel="rbf", gamma=0.5 / x.shape[1]).fit(x[train], target).predict(x[~train]),
    ]
    return {"ridge": scores[0], "ensemble": np.mean([one / one.std() for one in scores], axis=0)}


def splits_of(file: Path, repeats: int) -> pd.DataFrame:
    table = pd.read_csv(file).drop(columns="ID")
    y, rows = table.pop("Target").to_numpy(float), []
    outcomes = pd.DataFrame({"outcome": y, "time": np.nan, "event": y, "competing": 0.0})
    patients = Patients("discovery", {"lmax": table}, outcomes)
    keys = fixed_keys(PLAN, patients)
    thirds = RepeatedStratifiedKFold(n_splits=3, n_repeats=repeats, random_state=1).split(y, y)
    for number, (positions, _) in enumerate(thirds):
        train = np.isin(np.arange(len(y)), positions)
        scores = plain_scores(table.to_numpy(float), y, train)
        scores["score"] = fit_part(keys, patients, train, 1).held_out_score
        row = {name: roc_auc_score(y[~train], score) for name, score in scores.items()}
        if number < 3:
            part = patients.rows(train)
            crossed = cross_validate(
                [part], keys, outer_folds(part, 1), PLAN.effort, in_turn, label=""
            )
            (cohort,) = scored_cohorts(crossed, [part])
            plain = discrimination.ranked(cohort, "auc", 1).iloc[0]
            row |= discrimination.headline(cohort).iloc[0].to_dict()
            row["plain width"] = plain["upper"] - plain["lower"]
        rows.append(row)
    return pd.DataFrame(rows).assign(table=file.name)


def tables(data: Path, repeats: int, jobs: int) -> None:
    files = sorted((data / "cohorts").glob("*.csv.gz"))
    pool = get_reusable_executor(jobs, env=ENVIRONMENT)
    rows = pd.concat(pool.map(splits_of, files, [repeats] * len(files)), ignore_index=True)
    means = rows.groupby("table").mean()
    print(
        f"Mean held-out AUC, {len(files)} tables:",
        means[["score", "ensemble", "ridge"]].mean().round(4).to_dict(),
    )
    gaps = {
        "score - ensemble": means.score - means.ensemble,
        "stated - held-out": means.estimate - means.score,
    }
    for name, gap in gaps.items():
        print(f"{name}: {gap.mean():+.4f} (SE {gap.sem():.4f})")
    stated = rows.dropna(subset="estimate")
    truth = stated.table.map(means.score)
    print(
        f"Width: {(stated.upper - stated.lower).mean():.3f} ({stated['plain width'].mean():.3f} "
        f"unwidened); {truth.between(stated.lower, stated.upper).mean():.0%} hold the table's mean"
    )


def tcia(data: Path, jobs: int) -> None:
    with tempfile.TemporaryDirectory() as out:
        crlmrad.run_study(data / "tcia" / "all-patients.yml", out, report=False, jobs=jobs)
        rows = crlmrad.read_results(out)["performance"]
    rows = rows[(rows.metric == "c_index") & rows.feature_set.isin(["none", "all"])]
    print(rows[["endpoint", "model", *discrimination.LIMITS]].round(3).to_string(index=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["tables", "tcia"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=2)
    options, data = parser.parse_args(), Path(os.environ["CRLMRAD_REFERENCE_DATA"])
    if "tcia" in options.parts:
        tcia(data, options.jobs)
    if "tables" in options.parts:
        tables(data, options.repeats, options.jobs)


if __name__ == "__main__":
    main()
