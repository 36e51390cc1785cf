"""The error and CPU time of every family's SHAP values, on a synthetic table of 1,246 features.

python benchmarks/shapley.py --seconds 60

The reference is the definition: each feature's mean effect as the features join in random orders.
The error is the distance from it, as a share of its length, with the reference's own noise taken
off. (This file cannot be called shap.py: it would hide the package from every benchmark.)
"""

import argparse
import time
from functools import cache, partial

import numpy as np
from scipy.special import expit
from sklearn.model_selection import StratifiedKFold

from crlmrad.models.additive import Additive
from crlmrad.models.attribution.tabnet import CompiledTabNet
from crlmrad.models.combine import Stack, Vote
from crlmrad.models.neural.predictors import Network, TabNetPredictor
from crlmrad.models.predictor import Predictor
from crlmrad.models.registry import family
from crlmrad.models.samples import Array, Fold, Sample
from crlmrad.models.scales import scale_of
from crlmrad.models.shapley import shap_values, summarise_background
from models import MODELS, synthetic_sample, timed, tune

BATCHES = 10
_compiled = cache(CompiledTabNet)


def families(sample: Sample, budget: str) -> dict[str, Predictor]:
    fitted = {name: tune(name, sample, budget) for name in (*MODELS, "mlp_sklearn", "tabnet")}
    splits = StratifiedKFold(5).split(sample.x, sample.outcome)
    folds = [Fold(sample.rows(train), sample.rows(test)) for train, test in splits]
    best = family("mlp_ga").search(folds, budget, 1).best
    networks = family("mlp_ga").members(best, folds, 1)  # type: ignore[attr-defined]
    narrow = Sample(sample.x[:, 3:], sample.outcome)
    stacked = (
        tune("logit", Sample(sample.x[:, :3], sample.outcome), budget),
        tune("mlp_sklearn", narrow, budget),
    )
    return fitted | {
        "mlp_ga": networks[0],
        "soft vote": Vote(networks),
        "hard vote": Vote(networks, 0.5),
        "majority (paper)": Vote((Vote(networks, 0.5),), 0.5),
        "average": Vote(
            tuple(fitted[name] for name in ("logit", "gradient_boosting", "mlp_sklearn"))
        ),
        "stack": Stack(stacked, (3, narrow.x.shape[1]), np.array([0.6, 0.8]), 0.1),
    }


def risks_along(model: Predictor, start: Array, end: Array, order: Array) -> Array:
    """The risk before and after each feature of `order` moves from `start` to `end`."""
    match model:
        case Vote(members, cut):
            risks = np.array([risks_along(one, start, end, order) for one in members])
            return (risks if cut is None else risks >= cut).mean(axis=0)
        case Additive():
            steps = (model.terms(end) - model.terms(start))[order]
            return model.risk_of_total(np.cumsum([model.terms(start).sum(), *steps]))
        case Network((kernel, *kernels), (bias, *biases)):
            steps = (end - start)[order, None].astype(kernel.dtype) * kernel[order]
            sums = np.cumsum(np.vstack([(start @ kernel + bias).astype(kernel.dtype), steps]), 0)
            for kernel, bias in zip(kernels, biases, strict=True):
                sums = np.maximum(sums, 0) @ kernel + bias
            return expit(sums[:, 0].astype(float))
    rows = np.where(np.argsort(order) < np.arange(len(order) + 1)[:, None], end, start)
    if isinstance(model, TabNetPredictor):
        return expit(_compiled(model).gradient(rows.astype(np.float32))[0].astype(float))
    return model.risk(rows)


def reference(model: Predictor, x: Array, background: Array, seconds: float) -> Array:
    """Independent estimates, as (batches, rows, features), from as many orders as time allows."""
    rng, scale = np.random.default_rng(0), scale_of(model)
    ends = risks_along(model, background[0], x[0], rng.permutation(x.shape[1]))[[0, -1]]
    np.testing.assert_allclose(ends, model.risk(np.array([background[0], x[0]])), atol=1e-3)
    batches = np.zeros((BATCHES, *x.shape))
    for batch in batches:
        orders, deadline = 0, time.process_time() + seconds / BATCHES
        while not orders or time.process_time() < deadline:
            for start in background:
                for values, end in zip(batch, x, strict=True):
                    order = rng.permutation(len(end))
                    values[order] += np.diff(scale.of(risks_along(model, start, end, order)))
            orders += len(background)
        batch /= orders
    return batches


def squared_length(batches: Array) -> float:
    """That of the batches' expectation: products between different batches hold no noise."""
    count = len(batches)
    return float(((batches.sum(axis=0) ** 2).sum() - (batches**2).sum()) / (count * (count - 1)))


def error(values: Array, batches: Array) -> str:
    """With jackknife limits, which are as wide as the reference is noisy."""

    def squared(kept: Array) -> float:
        return squared_length(kept - values) / squared_length(kept)

    left_out = [squared(np.delete(batches, at, axis=0)) for at in range(len(batches))]
    margin = 2 * np.std(left_out) * np.sqrt(len(batches) - 1)
    found = np.sqrt(np.maximum(squared(batches) + np.array([0, -margin, margin]), 0))
    return "{:.0%} ({:.0%} to {:.0%})".format(*found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="for a rugged model's reference")
    parser.add_argument("--budget", choices=["quick", "standard", "paper"], default="standard")
    parser.add_argument("--width", type=int, default=1246)
    parser.add_argument("--patients", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=(), help="names in the first column")
    options = parser.parse_args()

    sample = synthetic_sample(60, options.width)
    x, background = sample.x[: options.patients], summarise_background(sample.x)
    print("| Model | Scale | Error (95% limits) | CPU seconds a patient |\n|---|---|---|---:|")
    for name, model in families(sample, options.budget).items():
        if options.only and name not in options.only:
            continue
        shap_values(model, background[:1], background[:1], 1)  # Imports and compilation.
        (values, _), seconds = timed(partial(shap_values, model, x, background, 1))
        rugged = name in ("tabnet", "hard vote", "majority (paper)")
        batches = reference(model, x, background, options.seconds / (1 if rugged else 10))
        row = name, scale_of(model).name, error(values, batches), f"{seconds / len(x):.3f}"
        print(f"| {' | '.join(row)} |", flush=True)

    wide = np.random.default_rng(0).normal(size=(2000, 24_000))
    linear = Additive(wide[0] / 100, link="cloglog")
    _, seconds = timed(lambda: shap_values(linear, wide, summarise_background(wide), 1))
    print(f"\nA linear score of 2,000 patients and 24,000 features, in all: {seconds:.1f} s")


if __name__ == "__main__":
    main()
