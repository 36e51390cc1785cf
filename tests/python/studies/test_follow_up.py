"""Who takes part in the survival analysis, and what the report says of them. Synthetic tables."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest

from crlmrad import InputError, compendium, run_study
from studies.real_studies import read

SAY = """
for (file in list.files("R", "[.]R$", full.names = TRUE)) sys.source(file, globalenv())
results <- read_results(commandArgs(TRUE))
cat(paper_outcome_sentences(results))
figure <- plot_hits(results, cox_hits(results, "os", "paper")[1, ], 1)
cat(unlist(lapply(ggplot2::ggplot_build(figure)$data, `[[`, "label")))
"""


def write_study(folder, validation=80, **settings):
    tables = {}
    for seed, (name, n) in enumerate({"d": 80, "v": validation}.items()):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(n, 4))).add_prefix("texture_")
        dies, leaves = rng.exponential(30 / np.exp(table.texture_0)), rng.uniform(1, 90, n)
        tables[name] = table.assign(
            patient=np.arange(n), dead=(dies <= leaves) * 1, months=np.minimum(dies, leaves)
        )
        tables[name].to_csv(folder / f"{name}.csv", index=False)
    cohorts = {name: {"clinical": f"{name}.csv", "features": f"{name}.csv"} for name in tables}
    study = {
        "synthetic": True,
        "budget": "quick",
        "models": ["logit"],
        "reduced": [False],
        "endpoints": {"os": {"event": "dead", "time": "months", "horizon": 24}},
        "cohorts": {
            "d": cohorts["d"] | {"role": "discovery"},
            "v": cohorts["v"] | {"role": "validation", "min_follow_up": 6},
        },
    }
    (folder / "study.yml").write_text(json.dumps(study | settings))
    return folder / "study.yml", tables["v"]


def test_patients_censored_before_the_horizon_stay_in_cox_under_both_protocols(tmp_path):
    study, validation = write_study(tmp_path, protocol="both")
    results = run_study(study, tmp_path / "out", report=False, jobs=1)
    short = (validation.months < 6).sum()
    assert short > 0
    assert ((validation.dead == 0) & validation.months.between(6, 24)).any()
    cox = read(results, "cox")
    tested = (cox.n_high + cox.n_low).groupby(cox.protocol).unique().map(list).to_dict()
    assert tested == {"sound": [80], "paper": [80 - short]}

    (tmp_path / "say.R").write_text(SAY)
    said = subprocess.check_output(
        ["Rscript", tmp_path / "say.R", results], cwd=compendium.root(), text=True
    )
    assert f"early deaths included (n = {short})" in said
    assert f"n = {80 - short}, " in said


def test_too_few_patients_for_combat_are_refused_before_any_search(tmp_path):
    study, _ = write_study(tmp_path, validation=15, combat=True)
    with pytest.raises(InputError, match=r"ComBat needs 20 patients.* 15 have a known outcome"):
        run_study(study, tmp_path / "out", report=False, jobs=1)
