"""The model card that travels with a frozen model."""

import re
from collections.abc import Iterable, Sequence

from crlmrad.features.sets import set_label
from crlmrad.models.combat import MIN_PATIENTS
from crlmrad.prediction.description import Discrimination
from crlmrad.prediction.frozen import FrozenModel
from crlmrad.prediction.wording import beats_chance

_SOURCES = {
    "size": "Lesion size",
    "clinical": "Clinical predictors",
    "extent": "The lesions' count and total volume, from the images",
}
_METRICS = {"auc": "AUC", "c_index": "C-index"}


def model_card(frozen: FrozenModel) -> str:
    """Markdown that says what the model predicts, from what, how well, and within which limits."""
    about, reading = frozen.description, frozen.description.reading
    when = f"within {about.horizon:g} months" if about.horizon else "by last contact"
    inputs = [
        f"- {_SOURCES.get(source) or f'Features of {_text(set_label(source))}'}: "
        + (_text(", ".join(step.outputs)) if len(step.outputs) <= 10 else f"{len(step.outputs):,}")
        for source, step in frozen.model.preparations.items()
    ]
    metric = _METRICS[about.performance[0].metric]
    lines = [
        f"# Model card: {_text(about.label)}",
        "**For research use only. This is not a medical device.**",
        f"From the study “{_text(about.title)}”, by crlmrad {about.crlmrad_version} under the "
        f"`{about.protocol}` protocol. Format version {about.format_version}.",
        "## What it gives",
        f"The risk of the event {when}{', allowing for death before it' * about.competing}, from "
        f"the model `{about.model}`{f' ({about.voting} vote)' * (about.voting != 'none')}. "
        f"A risk of {about.threshold:.3f} or more predicts the event. A risk above "
        f"{about.risk_cut:.3f}, the discovery median, is in the high-risk group.",
        "`equation.csv`, `baseline.csv` and `radiomic/coefficients.csv` hold the whole model. "
        "Given no clinical columns, `crlmrad predict` applies the score in `radiomic/` alone."
        * (about.model == "combined"),
        "## What it reads",
        "\n".join(inputs),
        f"Extraction settings: {_text(about.extraction['name'])}, in full in `model.json`."
        if about.extraction
        else "",
        _table(["Clinical column", "Coding and unit"], reading.expected(about.sources)),
        "To validate it, the clinical table also needs:",
        _table(["Column", "Holds"], reading.expected_outcomes()),
        "## How well it did",
        _table(
            ["Cohort", "Role", "Patients", "Events", f"{metric} (95% CI)"],
            map(_row, about.performance),
        ),
        "## Limits",
        "\n".join(f"- {limit}" for limit in _limits(frozen)),
        "## Use",
        "```\ncrlmrad predict THIS_FOLDER INPUT --clinical TABLE --out predictions\n```",
    ]
    return "\n\n".join(filter(None, lines)) + "\n"


def _limits(frozen: FrozenModel) -> list[str]:
    about, steps = frozen.description, frozen.model.preparations.values()
    limits = {
        "It was trained on synthetic data, and says nothing about real patients.": about.synthetic,
        "It was fitted and chosen by the published procedure, so every figure above is "
        "optimistic.": about.protocol == "paper",
        "It has not been validated in another hospital.": all(
            one.internal for one in about.performance[1:]
        ),
        "It was not shown to beat chance.": not beats_chance(about),
        "Without a horizon, the risk depends on how long the discovery patients were "
        "followed.": not about.horizon,
        "Its output is a share of votes, not a probability.": about.voting == "hard",
        "Its features came from a table, so their extraction settings are unknown. It takes "
        "tables made in the same way, and no images.": about.extraction is None
        and about.feature_set != "none",
        f"Features are harmonised with ComBat: give it at least {MIN_PATIENTS} patients of one "
        "hospital at a time. Its coefficients apply to the harmonised values.": any(
            step.harmonisation for step in steps
        ),
        "Check its calibration on your own patients before you read a risk as a probability.": True,
    }
    return [limit for limit, applies in limits.items() if applies]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _row(found: Discrimination) -> list[str]:
    value = "not estimable" if found.auc is None else f"{found.auc:.2f}"
    if found.lower is not None and found.upper is not None:
        value += f" ({found.lower:.2f} to {found.upper:.2f})"
    if found.corrected is not None:
        value += f"; {found.corrected:.2f} corrected for the choice of model"
    role = "internal test" if found.internal else found.role
    return [found.cohort, role, str(found.n), str(found.events), value]


def _text(users: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&!{}$~])", r"\\\1", " ".join(users.split()))
