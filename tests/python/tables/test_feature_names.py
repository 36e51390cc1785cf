"""Features are matched across tables by name, through what R and typists do to names."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.cohorts.feature_names import match_names, volume_feature
from tables.hospital import IDS, N, accepted, clinical, cohort, two_hospitals

# The values are what R's make.names gives.
IN_R = {
    "contrast_-1_0": "contrast_.1_0",
    "contrast_1_0": "contrast_1_0",
    "contrast_1_-1": "contrast_1_.1",
    "contrast_-1_1": "contrast_.1_1",
    "sigma_1.5": "sigma_1.5",
    "sigma_15": "sigma_15",
    "10th percentile": "X10th.percentile",
    "$x$": "X.x.",
    "GLCM_Contrast(IBSI:ACUI)": "GLCM_Contrast.IBSI.ACUI.",
}


def test_names_that_differ_by_a_sign_or_a_point_keep_their_values(tmp_path):
    first, second = (
        pd.DataFrame(np.random.default_rng(seed).normal(size=(N, 9)), IDS, list(IN_R)).round(5)
        for seed in (0, 1)
    )
    files = {
        "features.csv": first.reset_index(names="patient"),
        "b.csv": clinical(),
        "r.csv": second.rename(columns=IN_R).iloc[:, ::-1].reset_index(names="patient"),
    }
    cohorts = two_hospitals(features="r.csv") | {"a": cohort(features="features.csv")}
    found = accepted(tmp_path, files, cohorts=cohorts).features["lmax"]
    pd.testing.assert_frame_equal(found, second, check_names=False)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("contrast_-1_0", "contrast_1_0"),
        ("contrast_1_-1", "contrast_1_1"),
        ("sigma_1.5", "sigma_15"),
        ("-1_contrast", "1_contrast"),
        ("CD8+", "CD8-"),
    ],
)
def test_another_feature_never_stands_in_for_an_absent_one(ours, theirs):
    assert match_names([ours], [theirs]) == match_names([theirs], [ours]) == {}


def test_case_and_separators_do_not_count_unless_two_names_could_be_meant():
    ours = "log-sigma-1-0-mm-3D_glcm_Idm"
    assert match_names([ours], [theirs := "log_sigma_1_0_mm_3d_GLCM_idm"]) == {ours: theirs}
    assert match_names(["CD8+", "CD8-"], ["CD8."]) == {}


NAMES = st.lists(st.text("aB1_.- +", min_size=1, max_size=4), unique=True, max_size=8)


@given(NAMES, NAMES)
def test_matching_is_one_to_one_and_exact_names_come_first(ours, theirs):
    pairs = match_names(ours, theirs)
    assert len(set(pairs.values())) == len(pairs)
    assert all(pairs[name] == name for name in ours if name in theirs)


def test_the_volume_of_one_of_several_regions_is_not_guessed():
    ct, pet = (f"{scan}_original_shape_MeshVolume" for scan in ("CT", "PET"))
    assert volume_feature(pd.Index(["CT_original_shape_SurfaceVolumeRatio", ct])) == ct
    assert volume_feature(pd.Index([ct, pet])) is None
