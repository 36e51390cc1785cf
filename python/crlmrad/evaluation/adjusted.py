"""The adjusted Cox table: does the radiomic score hold beside what is already known?"""

import numpy as np
import pandas as pd

from crlmrad import rbridge
from crlmrad.evaluation.discrimination import RATIO_OVERLAP
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.samples import Array
from crlmrad.protocols.patients import Patients


def adjusted_rows(
    patients: Patients, score: Array, base: RiskModel | None, cross_validated: bool
) -> pd.DataFrame:
    """Rows of `adjusted.csv` for one cohort: `score`, in SD, beside the terms of `base`.

    Gaps take discovery's medians. If there were any, the complete cases are analysed too.
    """
    terms, values, medians = [("score", "score", "SD")], [score[:, None]], [np.zeros(1)]
    for source, step in base.preparations.items() if base else ():
        x, median = step.raw(patients.inputs[source]), step.median
        if step.logged:
            x, median = np.log2(x), median / np.log(2)
        terms += [(source, name, "doubling" if step.logged else "unit") for name in step.outputs]
        values, medians = [*values, x], [*medians, median]
    x = np.hstack(values)
    filled = np.where(np.isnan(x), np.concatenate(medians), x)
    analyses = {"imputed": filled}
    if np.isnan(x).any():
        analyses["complete_case"] = x
    # R sees numbered names, so that a column may itself be called "time" or "event".
    aliases = [f"term_{number}" for number in range(len(terms))]
    tables = [
        pd.DataFrame(terms, columns=["source", "term", "unit"])
        .assign(cohort=patients.cohort, analysis=analysis)
        .join(
            rbridge.call(
                "adjusted_ratios",
                data=pd.DataFrame(x, patients.outcomes.index, aliases).join(patients.outcomes),
                terms=aliases,
                time="time" if patients.has_times else None,
                competing="competing",
                hospital=patients.hospital,
                overlap=[RATIO_OVERLAP if cross_validated else 1, *[1] * (len(terms) - 1)],
            ).drop(columns="term")
        )
        for analysis, x in analyses.items()
    ]
    table = pd.concat(tables, ignore_index=True)
    first = ["cohort", "analysis", "measure"]
    return table[[*first, *table.columns.drop(first)]]
