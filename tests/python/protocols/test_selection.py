import numpy as np
import pytest

from crlmrad.protocols.sound.selection import simplest_within_one_error


@pytest.mark.parametrize(
    ("means", "winner"),
    [
        ([0.66, 0.67, 0.68, 0.70], 0),
        ([0.60, 0.67, 0.68, 0.70], 2),
        ([0.60, 0.62, 0.64, 0.70], 3),
    ],
)
def test_the_best_of_the_simplest_step_within_one_error_wins(means, winner):
    # Over two folds, every difference from the last candidate has a standard error of 0.05.
    scores = np.array(means) + np.outer([-0.05, 0.05], [0, 0, 0, 1])
    assert simplest_within_one_error(scores, np.array([0, 1, 1, 4])) == winner


def test_what_all_candidates_share_in_a_fold_is_no_reason_for_doubt():
    scores = np.array([0.60, 0.61]) + np.array([[-0.2], [0], [0.2]])
    assert simplest_within_one_error(scores, np.array([0, 5])) == 1
