"""Time the genetic search against the same fits in plain Keras, both on one thread.

    python benchmarks/search.py [--budget paper] [--features 1246 85] [--sample 40]

The search runs in full. Keras repeats a random sample of its fits (`--sample 0`: all of them), with
the same rows, parameters and number of epochs, and its total is scaled from that sample.
"""

import argparse
import resource
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from crlmrad.models.neural.families import FAMILIES
from crlmrad.models.neural.graph import BATCH_SIZE
from crlmrad.models.neural.mlp import fit_mlp
from crlmrad.models.preparation import prepare
from crlmrad.models.samples import Fold, Sample
from crlmrad.models.search import Candidate, Parameters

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
    prepared = prepare(table, outcome, protocol="paper", reduced=False, smote=True, seed=seed)
    rows = Sample(
        np.vstack([prepared.preparation.transform(table), prepared.synthetic_x]),
        np.concatenate([outcome, prepared.synthetic_outcome]),
    )
    splits = StratifiedKFold(5, shuffle=True, random_state=seed).split(rows.x, rows.outcome)
    return [Fold(rows.rows(train), rows.rows(test), stop_on_test=True) for train, test in splits]


def time_search(features: int, budget: str, seed: int) -> TimedSearch:
    folds = synthetic_folds(features, seed)
    start = time.process_time()
    search = FAMILIES["mlp_ga"].search(folds, budget, seed)
    return TimedSearch(folds, search.candidates, time.process_time() - start)


def time_keras_fit(parameters: Parameters, fold: Fold, epochs: int) -> float:
    """Build, fit and predict as a script would, but for exactly `epochs` epochs."""
    import keras

    keras.backend.clear_session()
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
        batch_size=BATCH_SIZE,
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", default="paper", choices=["quick", "standard", "paper"])
    parser.add_argument("--features", type=int, nargs="+", default=[1246, 85])
    parser.add_argument("--sample", type=int, default=40, help="Keras fits to time; 0 for all")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    searches = [time_search(width, options.budget, options.seed) for width in options.features]
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print("| Table | Candidates | Fits | Epochs | Search (s) | Keras (s) | Keras fits timed | Ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for width, search in zip(options.features, searches, strict=True):
        fits = sum(candidate.fits for candidate in search.candidates)
        epochs = sum(candidate.epochs for candidate in search.candidates)
        timed = time_keras(search, options.sample, options.seed)
        baseline = np.mean(timed) * fits
        print(
            f"| {2 * EVENTS} x {width} | {len(search.candidates)} | {fits} | {epochs} "
            f"| {search.seconds:.1f} | {baseline:.0f} | {len(timed)} "
            f"| {baseline / search.seconds:.1f}x |",
            flush=True,
        )
    print(
        f"\nSynthetic tables, budget `{options.budget}`, CPU seconds with one thread for each "
        "operation. Unless every fit was timed, Keras' total is scaled from the sample, not "
        f"measured. Peak memory after the searches, before Keras ran: {peak_mb:.0f} MB."
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
