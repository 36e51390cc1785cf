"""CPU seconds of one search and one final fit of each classical model, on synthetic tables.

python benchmarks/models.py --budget standard --rows 158 --widths 1246 85
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from crlmrad.models.predictor import Predictor
from crlmrad.models.registry import family
from crlmrad.models.samples import Fold, Sample
from crlmrad.models.shapley import shap_values, summarise_background
from crlmrad.protocols.sound.preparation import prepare_features

MODELS = (
    "lda",
    "logit",
    "naive_bayes",
    "random_forest",
    "gradient_boosting",
    "cox_net",
    "survival_forest",
)


def synthetic_sample(rows: int, width: int) -> Sample:
    """Features that repeat 60 factors, as radiomic ones do, and a weak signal in the first."""
    rng = np.random.default_rng(1)
    factors = rng.normal(size=(rows, 60))
    x = 0.9 * factors[:, np.arange(width) % 60] + 0.45 * rng.normal(size=(rows, width))
    until_event, followed = rng.exponential(np.exp(-0.5 * factors[:, 0])), rng.uniform(0, 3, rows)
    event = (until_event < followed).astype(float)
    return Sample(x, event, np.minimum(until_event, followed), event)


def tune(name: str, sample: Sample, budget: str) -> Predictor:
    splits = StratifiedKFold(3 if budget == "quick" else 5).split(sample.x, sample.outcome)
    folds = [Fold(sample.rows(train), sample.rows(test)) for train, test in splits]
    return family(name).fit(family(name).search(folds, budget, 1).best, sample, 1)


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def seconds(sample: Sample, models: list[str], budget: str) -> dict[str, float]:
    """The time of each model's tuning and SHAP values, and of the preparation."""
    spent = {}
    background = summarise_background(sample.x)
    for name in models:
        predictor, spent[name] = timed(partial(tune, name, sample, budget))
        _, spent[f"{name}, SHAP"] = timed(partial(shap_values, predictor, sample.x, background, 1))
    table = pd.DataFrame(sample.x)
    _, spent["preparation and pruning"] = timed(
        partial(prepare_features, table.add_prefix("f"), None, reduced=True)
    )
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", choices=["quick", "standard", "paper"], default="standard")
    parser.add_argument("--rows", type=int, default=158)
    parser.add_argument("--widths", type=int, nargs="+", default=[1246, 85])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    options = parser.parse_args()

    seconds(synthetic_sample(30, 10), options.models, "quick")  # Imports and compilation.
    columns = [
        seconds(synthetic_sample(options.rows, width), options.models, options.budget)
        for width in options.widths
    ]
    print(f"| {options.budget} |", *(f"{options.rows} x {width} |" for width in options.widths))
    print("|---|" + "---:|" * len(columns))
    for name in columns[0]:
        print(f"| {name} |", *(f"{column[name]:.2f} |" for column in columns))


if __name__ == "__main__":
    main()
