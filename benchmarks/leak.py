"""The discovery AUC of a random forest on TCIA recurrence, with real and with shuffled outcomes.

python benchmarks/leak.py
"""

import os
from pathlib import Path

import numpy as np

from crlmrad.cohorts.assemble import read_cohorts
from crlmrad.protocols.paper import protocol as paper
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort, Plan, in_turn
from crlmrad.protocols.sound.controls import out_of_fold_estimate
from crlmrad.results.key import Key
from crlmrad.study.settings import load_study

SHUFFLES = 5
# One shuffle's AUC has a standard deviation of 0.06, so five cannot tell 0.55 from chance.
QUICK_SHUFFLES = 100
KEY = Key("sound", "recurrence", "ratio", False, "random_forest")


def both_protocols(patients: Patients) -> tuple[float, float]:
    plan = Plan(KEY.endpoint, (KEY.feature_set,), (False,), (KEY.model,), Effort())
    published = paper.evaluate(plan, patients, [], in_turn).tables["selection"]["auc"].item()
    return published, out_of_fold_estimate(KEY, patients.untimed(), plan.effort)


def main() -> None:
    study = load_study(Path(os.environ["CRLMRAD_REFERENCE_DATA"]) / "tcia" / "all-patients.yml")
    patients = paper.included(study, read_cohorts(study)[0][0], KEY.endpoint)
    patients = patients.only(KEY.feature_set, harmonised=False)
    shuffled = np.mean([both_protocols(patients.shuffled(seed)) for seed in range(SHUFFLES)], 0)
    print("| Outcomes | `paper` | `sound` |\n|---|---|---|")
    for name, auc in {"Real": both_protocols(patients), f"{SHUFFLES} shuffles": shuffled}.items():
        print(f"| {name} | {auc[0]:.2f} | {auc[1]:.2f} |")
    quick = [
        out_of_fold_estimate(KEY, patients.shuffled(seed).untimed(), Effort("quick"))
        for seed in range(QUICK_SHUFFLES)
    ]
    print(f"| {QUICK_SHUFFLES} shuffles, `budget: quick` | | {np.mean(quick):.2f} |")


if __name__ == "__main__":
    main()
