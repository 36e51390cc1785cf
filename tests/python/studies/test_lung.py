"""Another disease: gaps in the features, no background, no times and no clinical predictors."""

import pandas as pd

from studies.real_studies import assert_rendered, narrowed, read, report_text, run


def test_the_lung_study_renders_and_says_what_it_left_out(reference_data, tmp_path):
    lung = reference_data / "lung"
    results = run(narrowed(lung / "study.yml", tmp_path))
    assert_rendered(results)
    text = report_text(results)
    for omission in ("RATIO was left out", "no event times", "No clinical predictors"):
        assert omission in text
    assert not (results / "cox.csv").exists()
    deaths = (pd.read_csv(lung / "M-SPORE.csv").surv2yr == 0).sum()
    assert set(read(results, "performance").query("cohort == 'm-spore'").events) == {deaths}
    assert not read(results, "importance").feature.str.contains("logit_|surv2yr").any()
