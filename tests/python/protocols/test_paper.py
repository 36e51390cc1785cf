import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from crlmrad.cohorts.assemble import read_cohorts
from crlmrad.protocols.paper import protocol as paper
from crlmrad.protocols.plan import Plan, in_turn
from crlmrad.protocols.sound.controls import out_of_fold_estimate
from crlmrad.results.key import Key
from crlmrad.study.settings import load_study
from protocols.synthetic import QUICK, estimate_of, synthetic


def test_paper_scores_synthetic_rows_over_folds_and_chooses_on_validation():
    plan = Plan("e", ("lmax",), (False,), ("logit", "mlp_ga"), QUICK)
    found = paper.evaluate(plan, synthetic("d", 60, 3), [synthetic("v", 40, 4)], in_turn)
    rows = found.tables["predictions"].query("cohort == 'd' and model == 'logit'")
    assert (len(rows), rows.synthetic.sum(), rows.outcome.sum()) == (78, 18, 39)
    by_fold = [roc_auc_score(fold.outcome, fold.risk) for _, fold in rows.groupby("fold")]
    lower, _ = stats.t.interval(0.95, 4, np.mean(by_fold), stats.sem(by_fold))
    reported = estimate_of(found, "d", model="logit")
    assert [reported.estimate, reported.lower] == pytest.approx([np.mean(by_fold), lower])

    votes = found.tables["predictions"].query("cohort == 'v' and voting == 'hard'")
    balanced = balanced_accuracy_score(votes.outcome.astype(int), votes.predicted)
    assert estimate_of(found, "v", voting="hard").estimate == pytest.approx(balanced)
    networks = found.tables["performance"].query(
        "model == 'mlp_ga' and cohort == 'v' and metric == 'auc'"
    )
    assert found.selected.voting == networks.voting[networks.estimate.idxmax()]
    p = found.tables["comparison"].p
    assert len(p) == 10
    assert p.between(0.0625, 1).all()
    risk = found.models[found.selected].risk(synthetic("v", 40, 4).inputs)
    own = found.tables["predictions"].query("cohort == 'v' and model == 'mlp_ga'")
    np.testing.assert_array_equal(risk, own.risk[own.voting == found.selected.voting])


def test_shuffled_tcia_recurrence_shows_the_leak_under_paper_alone(reference_data):
    study = load_study(reference_data / "tcia" / "all-patients.yml")
    patients = paper.included(study, read_cohorts(study)[0][0], "recurrence")
    patients = patients.only("ratio", harmonised=False).untimed()
    plan = Plan("recurrence", ("ratio",), (False,), ("random_forest",), QUICK)
    key, leaky, honest = Key("sound", "recurrence", "ratio", False, "random_forest"), [], []
    for shuffled in map(patients.shuffled, range(3)):
        reported = estimate_of(paper.evaluate(plan, shuffled, [], in_turn), "tcia", voting="none")
        assert reported.n == 262
        leaky.append(reported.estimate)
        honest.append(out_of_fold_estimate(key, shuffled, QUICK))
    assert np.mean(leaky) == pytest.approx(0.78, abs=0.07)
    assert np.mean(honest) == pytest.approx(0.5, abs=0.07)
