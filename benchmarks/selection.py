"""Judge the rule that chooses a model, on simulations and on repeated splits of real tables.

    python benchmarks/selection.py [--repeats 20] [--first-seed 0] [--scenarios null tcia-os]

Each repeat runs the `sound` protocol at `budget: quick` on one part and scores its choice on
another. The baselines are lesion size and scikit-learn's cross-validated ridge logistic regression
on the same parts. The real tables are found through CRLMRAD_REFERENCE_DATA.
"""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from crlmrad.cohorts.assemble import read_cohorts
from crlmrad.evaluation import sound
from crlmrad.evaluation.crossvalidation import cross_validate
from crlmrad.evaluation.key import BASELINES, MLPS, PUBLISHED, SURVIVAL, Key
from crlmrad.evaluation.patients import Patients, assign_folds
from crlmrad.evaluation.plan import Effort, Plan, in_turn
from crlmrad.models.risk_model import RADIOMIC_SOURCES
from crlmrad.pipeline.endpoint_data import patients_for
from crlmrad.study import load_study

DISCOVERY, HELD_OUT, FACTORS, FEATURES = 200, 3000, 10, 60
# Log odds of the event, from latent factors that the features measure with noise, and log size.
SIMULATIONS = {
    "null": lambda factor, size: 0 * size,
    "size-only": lambda factor, size: 0.6 * size,
    "weak-linear": lambda factor, size: 0.4 * size + 0.3 * factor[:, :3].sum(axis=1),
    "moderate-linear": lambda factor, size: 0.3 * size + 0.45 * factor[:, :3].sum(axis=1),
    "linear": lambda factor, size: 0.3 * size + 0.8 * factor[:, :3].sum(axis=1),
    "u-shaped": lambda factor, size: 0.3 * size + 1.2 * (factor[:, 0] ** 2 - 1),
    "interaction": lambda factor, size: 0.3 * size + 2.5 * factor[:, 0] * factor[:, 1],
}
TABLES = {
    "tcia-recurrence": ("tcia/all-patients.yml", "recurrence"),
    "tcia-os": ("tcia/all-patients.yml", "os"),
    "lung": ("lung/study.yml", "death_in_two_years"),
}
ALL_MODELS = (*PUBLISHED, *SURVIVAL, "average", *BASELINES)


@dataclass(frozen=True)
class Trial:
    """Every configuration's out-of-fold risks in discovery, and the AUCs on held-out patients."""

    plan: Plan
    out_of_fold: dict[Key, pd.DataFrame]
    held_out: list[float]
    baselines: dict[str, float]


def simulated(scenario: str, seed: int) -> tuple[Patients, Patients]:
    rng, n = np.random.default_rng(seed), DISCOVERY + HELD_OUT
    factor, size = rng.normal(size=(n, FACTORS)), rng.normal(size=n)
    features = factor[:, np.arange(FEATURES) % FACTORS] + 0.6 * rng.normal(size=(n, FEATURES))
    log_odds = SIMULATIONS[scenario](factor, size)
    event = (rng.random(n) < special.expit(log_odds)).astype(float)
    patients = Patients(
        "synthetic",
        {
            "lmax": pd.DataFrame(features).add_prefix("feature_"),
            "size": pd.DataFrame({"size": 30 * np.exp(0.5 * size)}),
        },
        pd.DataFrame({"outcome": event, "time": np.nan, "event": event}),
    )
    return patients.rows(np.arange(DISCOVERY)), patients.rows(np.arange(DISCOVERY, n))


def split(scenario: str, seed: int) -> tuple[Patients, Patients]:
    """Two thirds and one third of all the table's patients, stratified by outcome."""
    file, endpoint = TABLES[scenario]
    study = load_study(Path(os.environ["CRLMRAD_REFERENCE_DATA"]) / file)
    cohorts = patients_for(study, read_cohorts(study)[0], endpoint, "sound")
    patients = Patients(
        scenario,
        {
            source: pd.concat([one.inputs[source] for one in cohorts], ignore_index=True)
            for source in cohorts[0].inputs
        },
        pd.concat([one.outcomes for one in cohorts], ignore_index=True),
    )
    third = assign_folds(patients.outcome, 3, seed) == 1
    return patients.rows(~third), patients.rows(third)


def ridge_auc(source: str, discovery: Patients, held_out: Patients) -> float:
    ridge = GridSearchCV(LogisticRegression(max_iter=2000), {"C": np.logspace(-4, 1, 6)})
    steps = SimpleImputer(strategy="median"), StandardScaler(), ridge.set_params(scoring="roc_auc")
    model = make_pipeline(*steps).fit(discovery.inputs[source].to_numpy(), discovery.outcome)
    return roc_auc_score(
        held_out.outcome, model.decision_function(held_out.inputs[source].to_numpy())
    )


def trial(scenario: str, seed: int, models: tuple[str, ...]) -> Trial:
    discovery, held_out = (simulated if scenario in SIMULATIONS else split)(scenario, seed)
    sources = tuple(source for source in RADIOMIC_SOURCES if source in discovery.inputs)
    plan = Plan(scenario, sources, models=models, effort=Effort("quick", seed))
    searched, keys = (
        [key for key in some if plan.allows(key.model)] for some in sound.grid(plan, discovery)
    )
    nested = cross_validate(discovery, searched, plan.effort, in_turn, label="")
    size = held_out.inputs["size"].squeeze()
    return Trial(
        plan,
        {key: nested.out_of_fold(key) for key in keys},
        [
            roc_auc_score(held_out.outcome, nested.final_model(key).risk(held_out.inputs))
            for key in keys
        ],
        {"size": roc_auc_score(held_out.outcome, size.fillna(size.median()))}
        | {f"ridge_{source}": ridge_auc(source, discovery, held_out) for source in sources},
    )


def verdict(scenario: str, seed: int, models: tuple[str, ...]) -> dict[str, float]:
    found = trial(scenario, seed, models)
    selection, corrected = sound.choose(found.plan, found.out_of_fold)
    chosen = selection["selected"].argmax()
    return found.baselines | {
        "rule": found.held_out[chosen],
        "highest": found.held_out[selection["best"].argmax()],
        "uncorrected": selection["auc"][chosen],
        "corrected": corrected["estimate_corrected"][0],
    }


def row(scenario: str, verdicts: pd.DataFrame) -> str:
    def mean(values: pd.Series) -> str:
        return f"{values.mean():+.3f} ({values.sem():.3f})"

    ridge = verdicts[verdicts.filter(like="ridge").mean().idxmax()]
    better = max(ridge, verdicts["size"], key=np.mean)
    rule = verdicts["rule"]
    means = [f"{auc.mean():.3f}" for auc in (rule, ridge, verdicts["size"], verdicts["highest"])]
    gaps = [rule - better, verdicts["uncorrected"] - rule, verdicts["corrected"] - rule]
    return f"| {' | '.join([scenario, *means, *map(mean, gaps)])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--scenarios", nargs="+", default=[*SIMULATIONS, *TABLES])
    parser.add_argument("--networks", action="store_true", help="let the networks compete too")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    networks = () if options.networks else (*MLPS, "tabnet")
    models = tuple(model for model in ALL_MODELS if model not in networks)
    seeds = range(options.first_seed, options.first_seed + options.repeats)
    print(f"Mean held-out AUC over {len(seeds)} repeats; standard errors in brackets.\n")
    print(
        "| Scenario | Rule | Ridge | Size | Highest estimate | Rule less the better baseline "
        "| Bias, uncorrected | Bias, corrected |\n" + "|---" * 8 + "|"
    )
    with Parallel(options.jobs) as parallel:
        for scenario in options.scenarios:
            verdicts = parallel(delayed(verdict)(scenario, seed, models) for seed in seeds)
            print(row(scenario, pd.DataFrame(verdicts)), flush=True)


if __name__ == "__main__":
    main()
