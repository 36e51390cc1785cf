"""Do the features that drive a model separate survival? Cutpoints and Cox regression, by R."""

from collections.abc import Mapping

import pandas as pd

from crlmrad import rbridge

COLUMNS = [
    *(
        "feature_set",
        "feature",
        "cutpoint",
        "cohort",
        "hr",
        "lower",
        "upper",
        "p",
        "p_adjusted",
        "estimable",
    ),
    *("n_high", "n_low", "events", "hr_per_sd", "lower_per_sd", "upper_per_sd", "p_per_sd"),
    *("p_logrank", "p_ph", "in_sample"),
]


def cox_table(
    values: Mapping[str, pd.DataFrame], outcomes: Mapping[str, pd.DataFrame], discovery: str
) -> pd.DataFrame:
    """Cut each feature in the discovery cohort, and test the frozen cut in every other.

    `values` holds each cohort's raw features by set and name; `outcomes` its `time` and `event`.
    Hazard ratios are high against low, and per discovery SD. If no other cohort has times,
    discovery is tested itself (`in_sample`), with p corrected for the search over cuts.
    """
    features = values[discovery].columns
    timed = [name for name in values if name in outcomes and outcomes[name]["time"].notna().any()]
    if discovery not in timed or features.empty:
        return pd.DataFrame(columns=COLUMNS)

    # R sees numbered names, so that a feature may itself be called "time" or "event".
    aliases = [f"feature_{number}" for number in range(len(features))]
    patients = {
        name: values[name][features]
        .set_axis(aliases, axis="columns")
        .join(outcomes[name][["time", "event"]])
        for name in timed
    }
    cutpoints = rbridge.call("find_cutpoints", data=patients[discovery])
    tested = [name for name in timed if name != discovery] or [discovery]
    tables = [
        rbridge.call(
            "cox_by_cutpoint", data=patients[name], cutpoints=cutpoints, in_sample=name == discovery
        ).assign(
            feature_set=features.get_level_values(0),
            feature=features.get_level_values(1),
            cohort=name,
        )
        for name in tested
    ]
    return pd.concat(tables, ignore_index=True)[COLUMNS]
