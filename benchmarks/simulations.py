"""Do the default analysis' estimates hold? Synthetic studies whose truth is known.

    python benchmarks/simulations.py [SCENARIO ...] [--studies N] [--seed N] [--jobs N]

Times are censored by staggered entry, and deaths compete. The truth of an estimate is the recipe's
mean performance: that of the frozen models on 2,000 new patients, averaged over the studies. The
plain baselines are the same figures without the allowance for cross-validation or for censoring.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from loky import get_reusable_executor

from crlmrad import rbridge
from crlmrad.evaluation import discrimination
from crlmrad.evaluation.adjusted import adjusted_rows
from crlmrad.models.search import discrimination as ranking
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Plan, in_turn
from crlmrad.protocols.sound.cross_validation import cross_validate
from crlmrad.protocols.sound.fixed import fixed_keys
from crlmrad.protocols.sound.folds import WHOLE, outer_folds
from crlmrad.protocols.sound.rows import scored_cohorts
from crlmrad.tasks.worker import ENVIRONMENT

HORIZON = 36
NEW_PATIENTS = 2000
MODELS = ("base", "radiomic", "combined")


@dataclass(frozen=True)
class Scenario:
    """`effect` is the log hazard ratio per SD of one of the `factors` behind the features.

    With `recency`, that factor is instead so closely correlated with the date of the scan.
    """

    patients: int
    effect: float
    features: int = 120
    factors: int = 12
    recency: float = 0
    timed: bool = True
    studies: int = 150


SCENARIOS = {
    "useless-60": Scenario(60, 0, studies=300),
    "useless-200": Scenario(200, 0),
    "useless-500": Scenario(500, 0, studies=80),
    "useless-few-100": Scenario(100, 0, features=4, factors=2),
    "useless-untimed-80": Scenario(80, 0, timed=False),
    "recent-scans-200": Scenario(200, 0, recency=0.8, studies=60),
    "signal-60": Scenario(60, 0.6, studies=200),
    "signal-200": Scenario(200, 0.35),
    "signal-500": Scenario(500, 0.35, studies=80),
    "signal-untimed-80": Scenario(80, 0.6, timed=False),
}


def draw(name: str, scenario: Scenario, n: int, rng: np.random.Generator) -> tuple[Patients, float]:
    """Patients, and their mean true risk by the horizon."""
    factors, stage, size = rng.normal(size=(n, scenario.factors)), *rng.normal(size=(2, n))
    follow_up = rng.uniform(6, 84, n)
    marked = scenario.recency * (45 - follow_up) / 22.5
    factors[:, 0] = marked + np.sqrt(1 - scenario.recency**2) * factors[:, 0]
    x = factors[:, np.arange(scenario.features) % scenario.factors]
    hazard, death = (
        np.exp(0.35 * stage + 0.3 * size + scenario.effect * factors[:, 0]) / 40,
        1 / 150,
    )
    risk = hazard / (hazard + death) * -np.expm1(-(hazard + death) * HORIZON)
    ends = np.array([follow_up, rng.exponential(1 / hazard), rng.exponential(1 / death, n)])
    time, event, competing = ends.min(axis=0), ends.argmin(axis=0) == 1, ends.argmin(axis=0) == 2
    outcome = np.where(event | competing | (time >= HORIZON), event & (time <= HORIZON), np.nan)
    if not scenario.timed:
        time, competing = np.nan, 0
        event = outcome = rng.random(n) < risk
    inputs = {
        "clinical": pd.DataFrame({"stage": stage, "sex": rng.integers(0, 2, n) * 1.0}),
        "size": pd.DataFrame({"size": np.exp(size / 2)}),
        "lmax": pd.DataFrame(np.exp((x + 0.6 * rng.normal(size=x.shape)) / 3)).add_prefix("f"),
    }
    outcomes = {"outcome": outcome, "time": time, "event": event, "competing": competing}
    horizon = HORIZON if scenario.timed else None
    return Patients(name, inputs, pd.DataFrame(outcomes, dtype=float), horizon), risk.mean()


def study(scenario: Scenario, seed: list[int]) -> dict[str, float]:
    rng, plan = np.random.default_rng(seed), Plan("e", ("lmax",))
    discovery, true_risk = draw("discovery", scenario, scenario.patients, rng)
    new, _ = draw("new", scenario, NEW_PATIENTS, rng)
    keys = [key for key in fixed_keys(plan, discovery) if key.model in MODELS]
    folds = outer_folds(discovery, plan.effort.seed)
    crossed = cross_validate([discovery, new], keys, folds, plan.effort, in_turn, label="")
    cohort, further = scored_cohorts(crossed, [discovery, new])
    stated = discrimination.headline(cohort)
    plain = discrimination.ranked(cohort, cohort.metric, 1)
    at_horizon = discrimination.ranked(cohort, "auc", stated["overlap"])
    row = {"true risk": true_risk}
    for at, key in enumerate(keys):
        row[f"{key.model} true"] = ranking(new.outcome_sample(), further.verdicts[key].risk[0])
        for name, table in {"": stated, "plain ": plain, "auc ": at_horizon}.items():
            row |= {f"{key.model} {name}{c}": table[c][at] for c in discrimination.LIMITS}

    base, _, combined = keys
    added = discrimination.compared(cohort, [(combined, base)], cohort.metric, stated["overlap"])
    if crossed.fixed[WHOLE].weights[combined] > 0:
        row |= {f"added {c}": added[f"difference_{c}"][0] for c in ("lower", "upper")}
        row["beat"] = float(added["beats"][0])
    score = adjusted_rows(discovery, crossed.score(), crossed.fits[base][WHOLE].model, True)
    row["score p"] = score["p"][0]
    rows = cohort.rows(combined)
    known = rows[rows["weight"] > 0]
    row["frozen risk"] = further.verdicts[combined].risk.mean()
    row["plain observed"] = np.nanmean(discovery.outcome)
    if len(known):
        row["observed"] = np.average(known["outcome"], weights=known["weight"])
    if scenario.timed:
        row["groups p"] = rbridge.call(
            "compare_risk_groups",
            **{name: discovery.outcomes[name] for name in ("time", "event", "competing")},
            group=np.where(cohort.verdicts[keys[1]].high, "high", "low"),
            overlap=discrimination.RATIO_OVERLAP,
        )["p"][0]
    return row


def summary(rows: pd.DataFrame) -> dict[str, str]:
    rows = rows.reindex(columns=dict.fromkeys([*rows, "beat", "groups p"]))

    def covered(prefix: str, truth: float) -> str:
        lower, upper = (rows[f"{prefix} {limit}"].dropna() for limit in ("lower", "upper"))
        return f"{((lower <= truth) & (truth <= upper)).mean():.1%}"

    truth = {model: rows[f"{model} true"].mean() for model in MODELS}
    table = {"studies": str(len(rows))}
    for model in MODELS:
        stated = rows[f"{model} estimate"]
        table[f"{model}: true, stated (SE)"] = (
            f"{truth[model]:.3f}, {stated.mean():.3f} ({stated.sem():.3f})"
        )
        table[f"{model}: covered (plain)"] = (
            f"{covered(model, truth[model])} ({covered(f'{model} plain', truth[model])})"
        )
    risks = rows[["true risk", "frozen risk", "observed", "plain observed"]].mean()
    return table | {
        "difference covered": covered("added", truth["combined"] - truth["base"]),
        "score's AUC at the horizon": f"{rows['radiomic auc estimate'].mean():.3f}",
        "AUC not estimable": f"{rows['radiomic auc estimate'].isna().mean():.1%}",
        "beat": f"{rows['beat'].fillna(0).mean():.1%}",
        "score's ratio p < 0.05": f"{(rows['score p'] < 0.05).mean():.1%}",
        "score's groups p < 0.05": f"{(rows['groups p'].dropna() < 0.05).mean():.1%}"
        if rows["groups p"].notna().any()
        else "",
        "risk: true, frozen, observed (plain)": "{:.3f}, {:.3f}, {:.3f} ({:.3f})".format(*risks),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--studies", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    pool = get_reusable_executor(options.jobs, env=ENVIRONMENT)
    for name in options.scenarios:
        scenario = replace(SCENARIOS[name], studies=options.studies or SCENARIOS[name].studies)
        seeds = [[options.seed, list(SCENARIOS).index(name), n] for n in range(scenario.studies)]
        rows = pd.DataFrame(pool.map(study, [scenario] * len(seeds), seeds))
        print(pd.Series(summary(rows), name=name).to_frame().to_string(), flush=True)


if __name__ == "__main__":
    main()
