from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sksurv.metrics import concordance_index_censored

from crlmrad.errors import InputError
from crlmrad.evaluation.appraisal import appraise
from crlmrad.evaluation.scored_cohort import Verdicts
from crlmrad.protocols.plan import Plan, in_turn
from crlmrad.protocols.sound import protocol as sound
from crlmrad.protocols.sound.rows import scored
from crlmrad.results.key import Key
from protocols.synthetic import QUICK, censored, estimate_of, synthetic


def evaluated(discovery, *validation, models=None):
    plan = Plan("e", ("lmax",), (False,), models, QUICK)
    return sound.evaluate(plan, discovery, validation, in_turn)


@pytest.fixture(scope="module")
def findings():
    return evaluated(synthetic("d", 90, 3), synthetic("v", 50, 4))


def test_a_planted_signal_is_found_and_the_control_does_not_find_it(findings):
    assert (findings.selected.model, findings.explained.model) == ("combined", "radiomic")
    assert estimate_of(findings, "v", model="combined").estimate > 0.8
    assert findings.tables["control"].auc.mean() < 0.62
    assert [{name for _, name in top[:2]} for top in findings.fold_rankings] == [{"f0", "f1"}] * 5
    added = findings.tables["comparison"].query("model == 'combined' and reference == 'base'")
    assert added.beats.tolist() == [True] * 4
    assert (findings.tables["adjusted"].query("source == 'score'").lower > 1).tolist() == [True] * 2


def test_reported_figures_are_those_of_the_risks_within_their_folds(findings):
    outcomes = pd.concat([synthetic("d", 90, 3).outcomes, synthetic("v", 50, 4).outcomes])
    held_out = findings.tables["predictions"].query("cohort == 'v'").assign(fold=1, repeat=1)
    for cohort, table in {"d": findings.tables["repeats"], "v": held_out}.items():
        table = table.drop(columns="outcome", errors="ignore").join(outcomes, on="patient")
        for model, rows in table.groupby("model"):
            folds = [own for _, own in rows.groupby(["repeat", "fold"])]
            counts = sum(
                np.array(concordance_index_censored(f.event == 1, f.time, f.risk)[1:4])
                for f in folds
            )
            stated = estimate_of(findings, cohort, "c_index", model=model)
            assert stated.estimate == pytest.approx(counts @ [1, 0, 0.5] / counts.sum())
            assert stated.lower < stated.estimate < stated.upper
            pairs = [f.outcome.sum() * (1 - f.outcome).sum() for f in folds]
            auc = np.average([roc_auc_score(f.outcome, f.risk) for f in folds], weights=pairs)
            assert estimate_of(findings, cohort, model=model).estimate == pytest.approx(auc)


def test_one_column_ranks_alike_as_size_as_a_predictor_and_as_a_feature():
    patients = synthetic("d", 120, 0).untimed()
    size = np.exp(np.random.default_rng(0).normal(0.6 * patients.outcome, 0.7))
    table = pd.DataFrame({"size": size}, patients.outcomes.index)
    found = evaluated(
        replace(patients, inputs=dict.fromkeys(patients.inputs, table)), models=("lda", "size")
    )
    auc = {
        name: estimate_of(found, "d", model=name).estimate
        for name in ("size", "clinical", "base", "lda")
    }
    assert auc["size"] == auc["clinical"] == auc["base"]
    # Only the clipping of a feature's extremes differs.
    assert auc["lda"] == pytest.approx(auc["size"], abs=0.005)
    assert auc["size"] == pytest.approx(roc_auc_score(patients.outcome, size), abs=0.01)
    groups = found.models[found.selected].risk({"size": table}) > found.risk_cuts[found.selected]
    np.testing.assert_array_equal(groups, size > np.median(size))


@pytest.mark.parametrize("models", [None, ("naive_bayes",)])
def test_risks_allow_for_censoring_and_competing_deaths(models):
    (discovery, truth), (new, new_truth) = censored("d", 1600, 1), censored("v", 1600, 2)
    found = evaluated(discovery, new, models=models)
    assert np.nanmean(discovery.outcome) > truth.mean() + 0.05
    assert found.models[found.selected].risk(new.inputs).mean() == pytest.approx(
        new_truth.mean(), abs=0.025
    )
    shares = found.tables["calibration"].query("metric == 'observed' and cohort == 'v'").estimate
    np.testing.assert_allclose(shares.tolist() or np.nan, new_truth.mean(), atol=0.025)
    assert set(found.tables["performance"].n) == {1600}
    assert set(found.tables["adjusted"].measure) == {"subdistribution"}


def test_a_score_that_runs_against_the_outcome_gets_no_weight_and_no_difference():
    runs = (evaluated(synthetic("d", 40, seed, signal=0)) for seed in range(10))
    found = next(one for one in runs if one.tables["selection"].weight.max() == 0)
    added = found.tables["comparison"].query("model == 'combined' and reference == 'base'")
    assert added.difference.isna().tolist() == [True, True]
    assert not added.beats.any()
    assert not found.models[found.selected].predictor.linear[2:].any()


def test_validation_outcomes_change_no_prediction_and_no_choice():
    models = ("logit", "naive_bayes", "average", "size", "clinical_radiomics")
    discovery, new = synthetic("d", 120, 3), synthetic("v", 50, 4)
    plan = Plan("e", ("lmax",), (True,), models, QUICK)
    runs = [sound.evaluate(plan, discovery, [one], in_turn) for one in (new, new.shuffled(1))]
    before, after = (one.tables["predictions"] for one in runs)
    assert not before.outcome.equals(after.outcome)
    pd.testing.assert_frame_equal(before.drop(columns="outcome"), after.drop(columns="outcome"))
    pd.testing.assert_frame_equal(*(one.tables["selection"] for one in runs))
    assert runs[0].selected.feature_set == "lmax"
    (corrected,) = runs[0].tables["performance"].dropna(subset="estimate_corrected").itertuples()
    assert (corrected.cohort, corrected.metric, corrected.model) == (
        "d",
        "c_index",
        runs[0].selected.model,
    )
    assert 0.5 < corrected.corrected_lower < corrected.estimate_corrected


def test_each_hospital_is_left_out_and_a_feature_that_marks_one_gains_nothing():
    patients, rng = synthetic("d", 300, 0, signal=0), np.random.default_rng(0)
    hospital = np.where(
        rng.random(300) < 0.2 + 0.6 * patients.outcome, "A", rng.choice(["B", "C"], 300)
    )
    patients.inputs["lmax"]["f0"] += 5 * (hospital == "A")
    assert estimate_of(evaluated(patients), "d", model="radiomic").lower > 0.6
    found = evaluated(
        replace(patients, groups=pd.DataFrame({"hospital": hospital}, patients.outcomes.index))
    )
    assert estimate_of(found, "d", model="radiomic").lower < 0.5
    rows = found.tables["predictions"].query("model == 'combined'")
    assert (pd.crosstab(rows.fold.to_numpy(), hospital) > 0).sum().tolist() == [1, 1, 1]
    pooled = found.tables["hospitals"].query("model == 'radiomic'")
    assert pooled.hospital.fillna("").tolist() == ["A", "B", "C", ""]
    assert pooled.estimate[:3].min() < pooled.estimate.iloc[3] < pooled.estimate[:3].max()


def in_hospitals(patients, hospital):
    return replace(patients, groups=pd.DataFrame({"hospital": hospital}, patients.outcomes.index))


def test_a_tiny_hospital_is_not_left_to_train_a_model_alone():
    patients = synthetic("d", 120, 3)
    found = evaluated(in_hospitals(patients, ["A"] * 116 + ["B"] * 4))
    plain = estimate_of(evaluated(patients), "d", model="combined").estimate
    assert estimate_of(found, "d", model="combined").estimate == pytest.approx(plain, abs=0.02)
    assert "hospitals" not in found.tables


def test_no_fold_learns_a_risk_by_the_horizon_from_follow_up_that_ends_before_it():
    patients = synthetic("d", 200, 3)
    outcomes, short = patients.outcomes.copy(), np.arange(200) % 2 == 0
    cut = short & (outcomes.time > patients.horizon / 3)
    outcomes.loc[cut, ["time", "event", "outcome"]] = [patients.horizon / 3, 0, np.nan]
    found = evaluated(in_hospitals(replace(patients, outcomes=outcomes), np.where(short, "A", "B")))
    shares = found.tables["calibration"].query("model == 'combined'").set_index("metric").estimate
    risks = found.tables["predictions"].query("model == 'combined'").risk.to_numpy()
    assert shares.expected == pytest.approx(risks[~short].mean())
    assert shares.expected == pytest.approx(shares.observed, abs=0.08)


def test_risk_groups_are_judged_within_hospitals():
    patients, rng = synthetic("d", 300, 0, signal=0), np.random.default_rng(1)
    grave = rng.random(300) < 0.2 + 0.6 * patients.outcome
    patients = in_hospitals(patients, np.where(grave, "A", "B"))
    marker = Verdicts.frozen(expit(3 * grave - 1.5 + rng.normal(size=300)), 0.5, 0.5)
    key = Key("sound", "e", "all", False, "radiomic")
    groups = [
        appraise(scored(one, {key: marker}, None), [], [key])["risk_groups"].p.item()
        for one in (replace(patients, groups=None), patients)
    ]
    assert groups[0] < 0.001 and groups[1] > 0.05


def test_a_feature_set_that_is_constant_in_one_fold_gets_no_weight_there():
    patients = in_hospitals(synthetic("d", 90, 3), list("ABC") * 30)
    patients.inputs["lmax"].iloc[:] = 0.0
    patients.inputs["lmax"].iloc[[0, 3, 6, 9], 0] = 1.0
    rows = evaluated(patients).tables["predictions"].query("model == 'radiomic'")
    assert rows.groupby("fold").risk.nunique()[1] == 1


def test_many_useless_predictors_do_not_win_by_fitting_their_own_patients():
    patients = synthetic("d", 80, 3)
    noise = np.random.default_rng(0).normal(size=(80, 25))
    patients.inputs["clinical"] = pd.DataFrame(noise, patients.outcomes.index).add_prefix("c")
    found = evaluated(patients, models=("clinical", "radiomic"))
    assert found.selected.model == "radiomic"
    assert set(found.tables["equation"].model) == {"radiomic"}


def test_follow_up_that_ends_before_the_horizon_gives_a_c_index_and_no_auc():
    new = synthetic("v", 60, 4)
    short = new.outcomes.assign(
        time=new.outcomes.time / 3, outcome=new.outcomes.event.replace(0, np.nan)
    )
    found = evaluated(synthetic("d", 60, 3), replace(new, outcomes=short))
    rows = found.tables["performance"].query("cohort == 'v' and model == 'combined'")
    assert rows.dropna(subset="estimate").metric.tolist() == ["c_index"]
    assert set(found.tables["calibration"].cohort) == {"d"}


def test_imputed_values_get_a_complete_case_check():
    patients = synthetic("d", 60, 3)
    patients.inputs["clinical"].iloc[:9] = np.nan
    adjusted = evaluated(patients).tables["adjusted"]
    assert adjusted.groupby("analysis").n.max().to_dict() == {"complete_case": 51, "imputed": 60}
    assert adjusted.unit[:3].tolist() == ["SD", "unit", "doubling"]


def test_a_study_whose_models_cannot_be_fitted_is_refused():
    with pytest.raises(InputError, match="survival models need event times"):
        evaluated(synthetic("d", 40, 1).untimed(), models=("cox_net",))


def test_a_total_volume_that_repeats_the_size_is_left_out_and_spoils_no_ratio():
    patients, rng = synthetic("d", 60, 3), np.random.default_rng(0)
    volume = patients.inputs["size"]["size"] ** 3 * rng.lognormal(0, 0.01, 60)
    patients.inputs["extent"] = pd.DataFrame({"count": rng.integers(1, 4, 60) * 1.0, "ml": volume})
    tables = evaluated(patients).tables
    ratios = tables["adjusted"].set_index("term")
    assert ratios.query("source == 'extent'").index.tolist() == ["count"]
    assert (tables["equation"].source == "extent").sum() == 1
    assert 0.3 < ratios.lower["size"] < ratios.upper["size"] < 3
