"""Every model, declared once. The study file, both protocols and the report read this list."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from crlmrad.errors import InputError

if TYPE_CHECKING:
    from crlmrad.models.search import Family


@dataclass(frozen=True)
class Model:
    """One value of the results' `model` column.

    `family` is where its search lives, as `module:name`, imported on first use. A model without one
    is built by its protocol. `step` ranks it from simple to complex, for the choice among models.
    `cost` is that of one search against a linear model's, so that long searches start first.
    A `radiomic` model reads features and nothing else, and one that `votes` also forms ensembles.
    A `fixed` one is not tuned, and every `sound` study fits it.
    """

    name: str
    label: str
    family: str | None
    step: int
    cost: float = 1
    radiomic: bool = True
    fixed: bool = False
    needs_times: bool = False
    in_paper: bool = False
    mlp: bool = False
    votes: bool = False
    choosable: bool = True


_CLASSICAL = "crlmrad.models.families:"
_SURVIVAL = "crlmrad.models.survival:"
_NEURAL = "crlmrad.models.neural.families:"
# fmt: off
MODELS = {model.name: model for model in (
    Model("base", "Base model", None, 1, radiomic=False, fixed=True),
    Model("radiomic", "Radiomic score", None, 2, fixed=True),
    Model("combined", "Combined model", None, 3, radiomic=False, fixed=True),
    Model("lda", "LDA", _CLASSICAL + "LDA", 2, in_paper=True),
    Model("logit", "Logistic regression", _CLASSICAL + "LOGIT", 2, in_paper=True),
    Model("naive_bayes", "Naive Bayes", _CLASSICAL + "NAIVE_BAYES", 2, in_paper=True),
    Model("random_forest", "Random forest", _CLASSICAL + "RANDOM_FOREST", 4, 2, in_paper=True),
    Model("gradient_boosting", "Gradient boosting", _CLASSICAL + "GRADIENT_BOOSTING", 4, 2,
          in_paper=True),
    Model("tabnet", "TabNet", _NEURAL + "TABNET", 5, 8, in_paper=True),
    Model("mlp_sklearn", "MLP (scikit-learn)", _NEURAL + "MLP_SKLEARN", 5, 4,
          in_paper=True, mlp=True),
    Model("mlp_ga", "MLP (genetic)", _NEURAL + "MLP_GA", 5, 12,
          in_paper=True, mlp=True, votes=True),
    Model("mlp_bayes", "MLP (Bayesian)", _NEURAL + "MLP_BAYES", 5, 8,
          in_paper=True, mlp=True, votes=True),
    Model("cox_net", "Elastic-net Cox", _SURVIVAL + "COX_NET", 2, 2, needs_times=True),
    Model("survival_forest", "Survival forest", _SURVIVAL + "SURVIVAL_FOREST", 4, 2,
          needs_times=True),
    Model("average", "Average of leading models", None, 3),
    Model("size", "Lesion size", _CLASSICAL + "CLINICAL", 0, radiomic=False, fixed=True),
    Model("clinical", "Clinical model", _CLASSICAL + "CLINICAL", 1, radiomic=False, fixed=True),
    Model("clinical_mlp", "Clinical MLP", _NEURAL + "CLINICAL_MLP", 5, 2,
          radiomic=False, choosable=False),
    Model("clinical_radiomics", "Clinical plus radiomics", None, 3, radiomic=False),
)}
# fmt: on


def family(name: str) -> Family:
    """The search of the model called `name`. Its library is imported only now."""
    searched = {model.name: model.family for model in MODELS.values() if model.family}
    if name not in searched:
        raise InputError(f"There is no model called '{name}'. Choose from {', '.join(searched)}.")
    return resolve_name(searched[name])
