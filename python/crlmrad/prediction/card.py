"""The model card that travels with a frozen model."""

import re

from crlmrad.models.combat import MIN_PATIENTS
from crlmrad.prediction.frozen import Discrimination, FrozenModel

_SOURCES = {
    "lmax": "radiomic features of the largest lesion",
    "ratio": "ratios of radiomic features, largest lesion to background liver",
    "size": "lesion size",
    "clinical": "clinical predictors",
}


def model_card(frozen: FrozenModel) -> str:
    """Markdown that says what the model predicts, from what, how well, and within which limits."""
    about, preparations = frozen.description, frozen.model.preparations
    when = f"within {about.horizon:g} months" if about.horizon else "by last contact"
    inputs = [
        f"- {_SOURCES.get(source, source).capitalize()}: "
        + (_text(", ".join(step.outputs)) if len(step.outputs) <= 10 else f"{len(step.outputs)}")
        for source, step in preparations.items()
    ]
    limits = {
        "It was trained on synthetic data, and says nothing about real patients.": about.synthetic,
        "It was fitted and chosen by the published procedure, so every figure above is "
        "optimistic.": about.protocol == "paper",
        "It has not been validated outside its discovery cohort.": len(about.performance) == 1,
        "Without a horizon, the risk depends on how long the discovery patients were "
        "followed.": not about.horizon,
        "Its output is a share of votes, not a probability.": about.voting == "hard",
        "Its features came from a table, so their extraction settings are unknown. It takes "
        "tables made in the same way, and no images.": about.extraction is None
        and about.feature_set != "none",
        f"Features are harmonised with ComBat: give it at least {MIN_PATIENTS} patients of one "
        "hospital at a time.": any(step.harmonisation for step in preparations.values()),
        "Check its calibration on your own patients before you read a risk as a probability.": True,
    }
    lines = [
        f"# Model card: {_text(about.label)}",
        "**For research use only. This is not a medical device.**",
        f"From the study “{_text(about.title)}”, by crlmrad {about.crlmrad_version} under the "
        f"`{about.protocol}` protocol. Format version {about.format_version}.",
        "## What it gives",
        f"The risk of the event {when}, from the model `{about.model}` (voting: {about.voting}). "
        f"A risk of {about.threshold:.3f} or more predicts the event. A risk above "
        f"{about.risk_cut:.3f}, the discovery median, is in the high-risk group.",
        "## What it reads",
        "\n".join(inputs),
        *(
            [f"Extraction settings: {_text(about.extraction['name'])}, in full in `model.json`."]
            if about.extraction
            else []
        ),
        "## How well it did",
        "\n".join(
            ["| Cohort | Role | Patients | Events | AUC (95% CI) |", "|---|---|---|---|---|"]
            + [_row(cohort) for cohort in about.performance]
        ),
        "## Limits",
        "\n".join(f"- {limit}" for limit, applies in limits.items() if applies),
        "## Use",
        "```\ncrlmrad predict THIS_FOLDER INPUT --out predictions\n```",
    ]
    return "\n\n".join(lines) + "\n"


def _row(found: Discrimination) -> str:
    auc = "not estimable" if found.auc is None else f"{found.auc:.2f}"
    if found.lower is not None and found.upper is not None:
        auc += f" ({found.lower:.2f} to {found.upper:.2f})"
    if found.corrected is not None:
        auc += f"; {found.corrected:.2f} corrected for the choice of model"
    return f"| {_text(found.cohort)} | {found.role} | {found.n} | {found.events} | {auc} |"


def _text(users: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&!{}$~])", r"\\\1", " ".join(users.split()))
