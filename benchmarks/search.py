"""Time the genetic search against the same fits in plain Keras, both on one thread.

The search runs in full. Keras repeats a random sample of its fits (`--sample 0`: all of them, which
takes hours), with the same rows, parameters and number of epochs, and its total is scaled from that
sample. Each width of table has a process of its own, two at a time, as a study's workers would.
"""

import argparse
import logging
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from crlmrad.models import registry
from crlmrad.models.neural.mlp import fit_mlp
from crlmrad.models.samples import Fold, Sample
from crlmrad.models.search import Candidate, Parameters
from crlmrad.protocols.paper.training import prepare
from crlmrad.protocols.patients import Patients
from crlmrad.tasks.worker import ENVIRONMENT

PATIENTS, EVENTS, FACTORS = 197, 131, 30


@dataclass(frozen=True)
class TimedSearch:
    folds: list[Fold]
    candidates: tuple[Candidate, ...]
    seconds: float


def synthetic_folds(features: int, seed: int) -> list[Fold]:
    """Correlated features and a weak signal, as the `paper` protocol prepares them: 262 rows."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(PATIENTS, FACTORS))
    noise = rng.normal(size=(PATIENTS, features))
    table = pd.DataFrame(factors @ rng.normal(size=(FACTORS, features)) / FACTORS**0.5 + noise / 2)
    table = table.add_prefix("feature_")
    liability = 0.4 * factors[:, 0] + rng.normal(size=PATIENTS)
    outcome = (liability.argsort().argsort() >= PATIENTS - EVENTS).astype(float)
    prepared = prepare(
        Patients("", {"lmax": table}, pd.DataFrame({"outcome": outcome})), False, seed
    )
    rows = Sample(
        np.vstack([prepared.preparation.transform(table), prepared.synthetic_x]),
        np.concatenate([outcome, prepared.synthetic_outcome]),
    )
    splits = StratifiedKFold(5, shuffle=True, random_state=seed).split(rows.x, rows.outcome)
    return [Fold(rows.rows(train), rows.rows(test), stop_on_test=True) for train, test in splits]


def time_search(features: int, budget: str, seed: int) -> TimedSearch:
    import tensorflow  # noqa: F401  (neither side is charged for the import)

    folds = synthetic_folds(features, seed)
    start = time.process_time()
    search = registry.family("mlp_ga").search(folds, budget, seed)
    return TimedSearch(folds, search.candidates, time.process_time() - start)


def time_keras_fit(parameters: Parameters, fold: Fold, epochs: int) -> float:
    """Build, fit and predict as a script would, but for exactly `epochs` epochs."""
    import keras

    keras.backend.clear_session()
    logging.getLogger("tensorflow").setLevel(
        logging.ERROR
    )  # It warns of every new model's tracing.
    start = time.process_time()
    model = keras.Sequential([keras.Input(fold.train.x.shape[1:])])
    for layer in (1, 2):
        model.add(keras.layers.Dense(parameters[f"units_{layer}"], "relu"))
        model.add(keras.layers.Dropout(parameters[f"dropout_{layer}"]))
    model.add(keras.layers.Dense(1, "sigmoid"))
    model.compile(keras.optimizers.Adam(parameters["learning_rate"]), "binary_crossentropy")
    model.fit(
        fold.train.x,
        fold.train.outcome,
        batch_size=32,
        epochs=epochs,
        validation_data=(fold.test.x, fold.test.outcome),
        callbacks=[keras.callbacks.EarlyStopping(patience=epochs, restore_best_weights=True)],
        verbose=0,
    )
    model.predict(fold.test.x, verbose=0)
    return time.process_time() - start


def time_keras(search: TimedSearch, sample: int, seed: int) -> list[float]:
    """Keras' seconds for a sample in which every fit is equally likely, spread over their costs."""
    candidates = sorted(search.candidates, key=lambda candidate: candidate.epochs)
    fits = [(c.parameters, fold) for c in candidates for fold in range(c.fits)]
    count = min(sample or len(fits), len(fits))
    offsets = np.random.default_rng(seed).random(count)
    time_keras_fit(fits[0][0], search.folds[0], epochs=1)  # Keras' start-up is not counted.
    seconds = []
    for index in ((np.arange(count) + offsets) * len(fits) / count).astype(int):
        parameters, fold = fits[index]
        # The search records epochs by candidate; the same seed repeats the single fit.
        _, epochs = fit_mlp(parameters, search.folds[fold], seed + fold)
        seconds.append(time_keras_fit(parameters, search.folds[fold], epochs))
    return seconds


def table_row(features: int, budget: str, sample: int, seed: int) -> str:
    search = time_search(features, budget, seed)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    fits = sum(candidate.fits for candidate in search.candidates)
    epochs = sum(candidate.epochs for candidate in search.candidates)
    timed = time_keras(search, sample, seed)
    baseline = np.mean(timed) * fits
    return (
        f"| {2 * EVENTS} x {features} | {len(search.candidates)} | {fits} | {epochs} "
        f"| {search.seconds:.1f} | {peak_mb:.0f} | {len(timed)} | {baseline:.0f} "
        f"| {baseline / search.seconds:.1f}x |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", default="paper", choices=["quick", "standard", "paper"])
    parser.add_argument("--features", type=int, nargs="+", default=[1246, 85])
    parser.add_argument("--sample", type=int, default=96, help="Keras fits to time; 0 for all")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    os.environ.update(ENVIRONMENT)
    row = partial(table_row, budget=options.budget, sample=options.sample, seed=options.seed)
    with ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = list(pool.map(row, options.features))
    print(
        "| Table | Candidates | Fits | Epochs | Search (s) | Peak (MB) "
        "| Keras fits timed | Keras (s) | Ratio |",
        "|---" * 9 + "|",
        *rows,
        f"\nSynthetic tables, budget `{options.budget}`, CPU seconds on one thread. Unless every "
        "fit was timed, Keras' total is scaled from the sample, not measured. Peak memory is the "
        "process's after the search, before Keras ran.",
        sep="\n",
    )


if __name__ == "__main__":
    main()
