from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from crlmrad.cohorts.assemble import read_cohorts
from crlmrad.errors import InputError
from crlmrad.models.registry import MODELS
from crlmrad.protocols.inclusion import patients_for
from crlmrad.protocols.paper import protocol as paper
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort, Plan, in_turn
from crlmrad.protocols.sound import protocol as sound
from crlmrad.protocols.sound.families import OUTER, cross_validate
from crlmrad.protocols.sound.inner_folds import prepare_part, tune
from crlmrad.results.key import Key
from crlmrad.study.settings import load_study

SEARCHED = [model.name for model in MODELS.values() if model.radiomic and model.family]
QUICK = Effort("quick")


def synthetic(name, n, seed, *, features=12, signal=1.5, rate=0.35):
    rng = np.random.default_rng(seed)
    ids = pd.Index([f"{name}{i}" for i in range(n)], name="patient")
    event = rng.permutation(np.arange(n) < rate * n).astype(float)
    x = rng.normal(size=(n, features))
    x[:, :2] += signal * event[:, None]
    inputs = {
        "lmax": pd.DataFrame(x, ids).add_prefix("f"),
        "size": pd.DataFrame({"size": rng.lognormal(size=n)}, ids),
        "clinical": pd.DataFrame({"score": rng.integers(0, 5, n) * 1.0}, ids),
    }
    time = np.where(event == 1, rng.uniform(1, 24, n), rng.uniform(24, 60, n))
    return Patients(
        name, inputs, pd.DataFrame({"outcome": event, "time": time, "event": event}, ids)
    )


def auc_of(findings, cohort, **key):
    rows = findings.tables["performance"].query("metric == 'auc' and cohort == @cohort")
    return rows.loc[(rows[list(key)] == pd.Series(key)).all(axis=1)].squeeze()


@pytest.mark.parametrize("model", SEARCHED)
def test_shuffled_outcomes_give_chance_under_sound_even_with_smote(model):
    # Rare events and many features: where oversampling before the split would give above 0.9.
    patients = synthetic("d", 160, 1, features=40, rate=0.25).shuffled(5)
    key = Key("sound", "e", "lmax", False, model)
    nested = cross_validate(
        patients, [key], Effort("quick", smote=True), in_turn, label="", folds=OUTER
    )
    for voting in nested.tuned[key, 1].thresholds:
        rows = nested.out_of_fold(key._replace(voting=voting))
        assert len(rows) == 160
        # Two and a half standard errors of a useless model's AUC on 40 against 120.
        assert roc_auc_score(rows.outcome, rows.risk) == pytest.approx(0.5, abs=0.135)


@pytest.mark.parametrize("model", ["logit", "cox_net", "mlp_ga"])
def test_a_held_out_risk_depends_on_no_held_out_outcome_and_no_other_held_out_patient(model):
    patients = synthetic("d", 80, 2).only("lmax", harmonised=False)
    training = np.arange(80) >= 16
    features, outcomes = patients.inputs["lmax"].copy(), patients.outcomes.copy()
    features.iloc[1:16] *= 100
    outcomes.iloc[:16] = outcomes.iloc[16:32].to_numpy()
    changed = replace(patients, inputs={"lmax": features}, outcomes=outcomes)
    first, second = (
        tune(model, one, prepare_part(one, training, True, QUICK), QUICK)
        for one in (patients, changed)
    )
    assert first.thresholds == second.thresholds
    for voting, risks in first.held_out_risks.items():
        assert risks[0] == second.held_out_risks[voting][0]


@pytest.fixture(scope="module")
def plan():
    models = ("logit", "naive_bayes", "lda", "average", "size", "clinical_radiomics")
    return Plan("e", ("lmax",), (False,), models, QUICK)


@pytest.fixture(scope="module")
def findings(plan):
    return sound.evaluate(plan, synthetic("d", 90, 3), [synthetic("v", 50, 4)], in_turn)


def test_validation_outcomes_change_no_prediction_and_no_choice(plan, findings):
    other = sound.evaluate(
        plan, synthetic("d", 90, 3), [synthetic("v", 50, 4).shuffled(1)], in_turn
    )
    before, after = (one.tables["predictions"] for one in (findings, other))
    assert not before.outcome.equals(after.outcome)
    pd.testing.assert_frame_equal(before.drop(columns="outcome"), after.drop(columns="outcome"))
    pd.testing.assert_frame_equal(findings.tables["selection"], other.tables["selection"])


def test_sound_finds_a_planted_signal_and_its_control_does_not(findings):
    assert findings.selected.radiomic
    assert auc_of(findings, "v", model=findings.selected.model).estimate > 0.8
    assert findings.tables["control"].auc.mean() < 0.62
    assert all({"f0", "f1"} == set(top[:2]) for top in findings.fold_rankings)
    against_size = findings.tables["comparison"].query("reference == 'size' and metric == 'auc'")
    assert (against_size.difference_lower > 0).all()


def test_reported_aucs_are_those_of_the_predictions(findings):
    for (model, cohort), rows in findings.tables["predictions"].groupby(["model", "cohort"]):
        reported = auc_of(findings, cohort, model=model)
        assert reported.estimate == pytest.approx(roc_auc_score(rows.outcome, rows.risk))
        assert reported.lower <= reported.estimate <= reported.upper
        assert reported.n == len(rows)


def test_the_size_baseline_ranks_new_patients_by_size(findings):
    patients = synthetic("v", 50, 4)
    expected = roc_auc_score(patients.outcome, patients.inputs["size"]["size"])
    assert auc_of(findings, "v", model="size").estimate == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_size_baseline_has_the_auc_of_size_in_discovery_too(seed):
    patients = synthetic("d", 90, seed)
    diameter = np.exp(np.random.default_rng(seed).normal(0.4 * patients.outcome, 0.7)).round(1)
    volume = pd.DataFrame({"size": diameter**3}, patients.outcomes.index)
    volume.iloc[:4] = np.nan
    key = Key("sound", "e", "none", False, "size")
    patients = replace(patients, inputs={"size": volume})
    rows = cross_validate(patients, [key], QUICK, in_turn, label="").out_of_fold(key)
    expected = roc_auc_score(patients.outcome, volume.fillna(volume.median()))
    assert roc_auc_score(rows.outcome, rows.risk) == pytest.approx(expected)


def test_patients_censored_before_the_horizon_get_a_risk_but_are_not_scored():
    patients = synthetic("d", 90, 3)
    outcomes = patients.outcomes.copy()
    outcomes.iloc[:12] = [np.nan, 3.0, 0.0]
    patients = replace(patients, outcomes=outcomes, horizon=24)
    found = sound.evaluate(
        Plan("e", ("lmax",), (False,), ("cox_net",), QUICK), patients, [], in_turn
    )
    assert set(found.tables["performance"].n) == {78}
    assert found.tables["predictions"].query("model == 'cox_net'").risk.between(0, 1).sum() == 90


def test_a_study_whose_models_cannot_be_fitted_is_refused():
    patients = synthetic("d", 40, 1)
    untimed = replace(patients, outcomes=patients.outcomes.assign(time=np.nan))
    with pytest.raises(InputError, match="survival models need event times"):
        sound.evaluate(Plan("e", ("lmax",), models=("cox_net",)), untimed, [], in_turn)


def test_paper_scores_synthetic_rows_over_folds_and_chooses_on_validation():
    plan = Plan("e", ("lmax",), (False,), ("logit", "mlp_ga"), QUICK)
    found = paper.evaluate(plan, synthetic("d", 60, 3), [synthetic("v", 40, 4)], in_turn)
    rows = found.tables["predictions"].query("cohort == 'd' and model == 'logit'")
    assert (len(rows), rows.synthetic.sum(), rows.outcome.sum()) == (78, 18, 39)
    by_fold = [roc_auc_score(fold.outcome, fold.risk) for _, fold in rows.groupby("fold")]
    lower, _ = stats.t.interval(0.95, 4, np.mean(by_fold), stats.sem(by_fold))
    reported = auc_of(found, "d", model="logit")
    assert [reported.estimate, reported.lower] == pytest.approx([np.mean(by_fold), lower])

    votes = found.tables["predictions"].query("cohort == 'v' and voting == 'hard'")
    balanced = balanced_accuracy_score(votes.outcome.astype(int), votes.predicted)
    assert auc_of(found, "v", voting="hard").estimate == pytest.approx(balanced)
    networks = found.tables["performance"].query(
        "model == 'mlp_ga' and cohort == 'v' and metric == 'auc'"
    )
    assert found.selected.voting == networks.voting[networks.estimate.idxmax()]
    assert (found.tables["comparison"].p.dropna() >= 0.0625).all()


def test_shuffled_tcia_recurrence_shows_the_leak_under_paper_alone(reference_data):
    study = load_study(reference_data / "tcia" / "all-patients.yml")
    (patients,) = patients_for(study, read_cohorts(study)[0], "recurrence", "paper")
    patients = patients.only("ratio", harmonised=False)
    plan = Plan("recurrence", ("ratio",), (False,), ("random_forest",), QUICK)
    key, leaky, honest = Key("sound", "recurrence", "ratio", False, "random_forest"), [], []
    for shuffled in map(patients.shuffled, range(3)):
        reported = auc_of(paper.evaluate(plan, shuffled, [], in_turn), "tcia", voting="none")
        assert reported.n == 262
        leaky.append(reported.estimate)
        rows = cross_validate(shuffled, [key], QUICK, in_turn, label="").out_of_fold(key)
        honest.append(roc_auc_score(rows.outcome, rows.risk))
    assert np.mean(leaky) == pytest.approx(0.78, abs=0.07)
    assert np.mean(honest) == pytest.approx(0.5, abs=0.07)
