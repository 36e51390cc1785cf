"""The digital phantom of the Image Biomarker Standardisation Initiative."""

import pandas as pd
import pytest
import SimpleITK as sitk

from crlmrad import extract_features
from features.scenes import settings

# For each class: the pattern of IBSI's tags, and each feature's part of it.
TAGS = {
    ("shape", "morph_{}"): """MeshVolume:volume VoxelVolume:vol_approx SurfaceArea:area_mesh
        SurfaceVolumeRatio:av Sphericity:sphericity Maximum3DDiameter:diam
        Elongation:pca_elongation Flatness:pca_flatness""",
    ("firstorder", "stat_{}"): """Mean:mean Variance:var Skewness:skew Median:median Minimum:min
        10Percentile:p10 90Percentile:p90 Maximum:max InterquartileRange:iqr Range:range
        MeanAbsoluteDeviation:mad RobustMeanAbsoluteDeviation:rmad Energy:energy
        RootMeanSquared:rms""",
    ("firstorder", "ih_{}"): "Entropy:entropy Uniformity:uniformity",
    ("glcm", "cm_{}_3D_avg"): """MaximumProbability:joint_max JointAverage:joint_avg
        SumSquares:joint_var JointEntropy:joint_entr DifferenceAverage:diff_avg
        DifferenceVariance:diff_var DifferenceEntropy:diff_entr SumAverage:sum_avg
        SumEntropy:sum_entr JointEnergy:energy Contrast:contrast Id:inv_diff Idn:inv_diff_norm
        Idm:inv_diff_mom Idmn:inv_diff_mom_norm InverseVariance:inv_var Correlation:corr
        Autocorrelation:auto_corr ClusterTendency:clust_tend ClusterShade:clust_shade
        ClusterProminence:clust_prom Imc1:info_corr1 Imc2:info_corr2""",
    ("glrlm", "rlm_{}_3D_avg"): """ShortRunEmphasis:sre LongRunEmphasis:lre
        LowGrayLevelRunEmphasis:lgre HighGrayLevelRunEmphasis:hgre
        ShortRunLowGrayLevelEmphasis:srlge ShortRunHighGrayLevelEmphasis:srhge
        LongRunLowGrayLevelEmphasis:lrlge LongRunHighGrayLevelEmphasis:lrhge
        GrayLevelNonUniformity:glnu GrayLevelNonUniformityNormalized:glnu_norm
        RunLengthNonUniformity:rlnu RunLengthNonUniformityNormalized:rlnu_norm RunPercentage:r_perc
        GrayLevelVariance:gl_var RunVariance:rl_var RunEntropy:rl_entr""",
    ("glszm", "szm_{}_3D"): """SmallAreaEmphasis:sze LargeAreaEmphasis:lze
        LowGrayLevelZoneEmphasis:lgze HighGrayLevelZoneEmphasis:hgze
        SmallAreaLowGrayLevelEmphasis:szlge SmallAreaHighGrayLevelEmphasis:szhge
        LargeAreaLowGrayLevelEmphasis:lzlge LargeAreaHighGrayLevelEmphasis:lzhge
        GrayLevelNonUniformity:glnu GrayLevelNonUniformityNormalized:glnu_norm
        SizeZoneNonUniformity:zsnu SizeZoneNonUniformityNormalized:zsnu_norm ZonePercentage:z_perc
        GrayLevelVariance:gl_var ZoneVariance:zs_var ZoneEntropy:zs_entr""",
    ("gldm", "ngl_{}_3D"): """SmallDependenceEmphasis:lde LargeDependenceEmphasis:hde
        LowGrayLevelEmphasis:lgce HighGrayLevelEmphasis:hgce
        SmallDependenceLowGrayLevelEmphasis:ldlge SmallDependenceHighGrayLevelEmphasis:ldhge
        LargeDependenceLowGrayLevelEmphasis:hdlge LargeDependenceHighGrayLevelEmphasis:hdhge
        GrayLevelNonUniformity:glnu DependenceNonUniformity:dcnu
        DependenceNonUniformityNormalized:dcnu_norm GrayLevelVariance:gl_var
        DependenceVariance:dc_var DependenceEntropy:dc_entr""",
    ("ngtdm", "ngt_{}_3D"): """Coarseness:coarseness Contrast:contrast Busyness:busyness
        Complexity:complexity Strength:strength""",
}
SAME_DEFINITION = {
    f"original_{kind}_{name}": pattern.format(tag)
    for (kind, pattern), pairs in TAGS.items()
    for name, tag in (pair.split(":") for pair in pairs.split())
}
AXES = {"Major": "maj", "Minor": "min", "Least": "least"}
VOXELS = 74


@pytest.fixture(scope="module")
def phantom(reference_data):
    image, mask = (sitk.ReadImage(reference_data / f"ibsi/{n}.nii.gz") for n in ("phantom", "mask"))
    return extract_features(image, mask, settings(setting={"binWidth": 1}))


@pytest.fixture(scope="module")
def meets(reference_data):
    table = pd.read_csv(reference_data / "ibsi/reference.csv", sep=";", index_col="tag")

    def check(value, tag):
        expected, tolerance = table.loc[tag]
        # The reference has three significant digits, and mostly no tolerance beyond them.
        return abs(float(f"{value:.3g}") - expected) <= tolerance + 1e-12

    return check


def test_features_with_the_same_definition(phantom, meets):
    assert len(SAME_DEFINITION) == 98
    missed = {n: phantom[n] for n, tag in SAME_DEFINITION.items() if not meets(phantom[n], tag)}
    assert missed == {}


def test_the_other_features_differ_only_as_documented(phantom, meets):
    others = {name.split("_")[2] for name in phantom.index.difference(list(SAME_DEFINITION))}
    not_in_ibsi = {"MCC", *(f"Maximum2DDiameter{plane}" for plane in ("Slice", "Row", "Column"))}
    assert others - not_in_ibsi == {"Kurtosis", "TotalEnergy", *(f"{a}AxisLength" for a in AXES)}
    assert meets(phantom["original_firstorder_Kurtosis"] - 3, "stat_kurt")
    assert meets(phantom["original_firstorder_TotalEnergy"] / 2**3, "stat_energy")
    for axis, tag in AXES.items():
        length = phantom[f"original_shape_{axis}AxisLength"]
        assert meets(length * (VOXELS / (VOXELS - 1)) ** 0.5, f"morph_pca_{tag}_axis")
