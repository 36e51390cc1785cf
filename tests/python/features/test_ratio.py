import numpy as np
import pandas as pd

from crlmrad.features.ratio import ratio, unstable_ratios


def test_ratios_match_by_patient_and_name_and_are_missing_unless_finite():
    lmax = pd.DataFrame({"b": [6, 1, 0, 5], "own": 1, "a": [-3, 8, 2, 5]}, list("PQRS"))
    background = pd.DataFrame({"a": [4, 2, 3, 9], "b": [0, 0, 2, 9]}, list("RQPT"))
    expected = {"b": [3, np.nan, np.nan, np.nan], "a": [-1, 4, 0.5, np.nan]}
    pd.testing.assert_frame_equal(ratio(lmax, background), pd.DataFrame(expected, list("PQRS")))


def test_a_ratio_is_unstable_when_its_denominator_changes_sign():
    background = pd.DataFrame({"both": [-1, np.nan, 2], "negative": -1, "positive": [0, 1, 2]})
    assert unstable_ratios(background).tolist() == [True, False, False]
