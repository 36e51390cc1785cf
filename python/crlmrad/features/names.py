"""The features that the fast engine computes, under PyRadiomics' names."""

# The three size matrices share their formulas. Each maps its own names to the shared ones.
SIZE_MATRIX_NAMES = {
    "glrlm": {
        "GrayLevelNonUniformity": "level_non_uniformity",
        "GrayLevelNonUniformityNormalized": "level_non_uniformity_normalised",
        "GrayLevelVariance": "level_variance",
        "HighGrayLevelRunEmphasis": "high",
        "LongRunEmphasis": "large",
        "LongRunHighGrayLevelEmphasis": "large_high",
        "LongRunLowGrayLevelEmphasis": "large_low",
        "LowGrayLevelRunEmphasis": "low",
        "RunEntropy": "entropy",
        "RunLengthNonUniformity": "size_non_uniformity",
        "RunLengthNonUniformityNormalized": "size_non_uniformity_normalised",
        "RunPercentage": "percentage",
        "RunVariance": "size_variance",
        "ShortRunEmphasis": "small",
        "ShortRunHighGrayLevelEmphasis": "small_high",
        "ShortRunLowGrayLevelEmphasis": "small_low",
    },
    "glszm": {
        "GrayLevelNonUniformity": "level_non_uniformity",
        "GrayLevelNonUniformityNormalized": "level_non_uniformity_normalised",
        "GrayLevelVariance": "level_variance",
        "HighGrayLevelZoneEmphasis": "high",
        "LargeAreaEmphasis": "large",
        "LargeAreaHighGrayLevelEmphasis": "large_high",
        "LargeAreaLowGrayLevelEmphasis": "large_low",
        "LowGrayLevelZoneEmphasis": "low",
        "SizeZoneNonUniformity": "size_non_uniformity",
        "SizeZoneNonUniformityNormalized": "size_non_uniformity_normalised",
        "SmallAreaEmphasis": "small",
        "SmallAreaHighGrayLevelEmphasis": "small_high",
        "SmallAreaLowGrayLevelEmphasis": "small_low",
        "ZoneEntropy": "entropy",
        "ZonePercentage": "percentage",
        "ZoneVariance": "size_variance",
    },
    "gldm": {
        "DependenceEntropy": "entropy",
        "DependenceNonUniformity": "size_non_uniformity",
        "DependenceNonUniformityNormalized": "size_non_uniformity_normalised",
        "DependenceVariance": "size_variance",
        "GrayLevelNonUniformity": "level_non_uniformity",
        "GrayLevelVariance": "level_variance",
        "HighGrayLevelEmphasis": "high",
        "LargeDependenceEmphasis": "large",
        "LargeDependenceHighGrayLevelEmphasis": "large_high",
        "LargeDependenceLowGrayLevelEmphasis": "large_low",
        "LowGrayLevelEmphasis": "low",
        "SmallDependenceEmphasis": "small",
        "SmallDependenceHighGrayLevelEmphasis": "small_high",
        "SmallDependenceLowGrayLevelEmphasis": "small_low",
    },
}

_NAMES = {
    "shape": """Elongation Flatness LeastAxisLength MajorAxisLength Maximum2DDiameterColumn
        Maximum2DDiameterRow Maximum2DDiameterSlice Maximum3DDiameter MeshVolume MinorAxisLength
        Sphericity SurfaceArea SurfaceVolumeRatio VoxelVolume""",
    "firstorder": """10Percentile 90Percentile Energy Entropy InterquartileRange Kurtosis Maximum
        MeanAbsoluteDeviation Mean Median Minimum Range RobustMeanAbsoluteDeviation RootMeanSquared
        Skewness TotalEnergy Uniformity Variance""",
    "glcm": """Autocorrelation ClusterProminence ClusterShade ClusterTendency Contrast Correlation
        DifferenceAverage DifferenceEntropy DifferenceVariance Id Idm Idmn Idn Imc1 Imc2
        InverseVariance JointAverage JointEnergy JointEntropy MCC MaximumProbability SumAverage
        SumEntropy SumSquares""",
    "ngtdm": "Busyness Coarseness Complexity Contrast Strength",
}

FAST_FEATURES = {kind: tuple(names.split()) for kind, names in _NAMES.items()} | {
    kind: tuple(names) for kind, names in SIZE_MATRIX_NAMES.items()
}

# PyRadiomics deprecates these, but computes them for a parameter file that names them.
DEPRECATED_FEATURES = {
    "shape": ("Compactness1", "Compactness2", "SphericalDisproportion"),
    "firstorder": ("StandardDeviation",),
}

# By their filter along x, y and z, in PyRadiomics' order.
WAVELET_BANDS = ("LLH", "LHL", "LHH", "HLL", "HLH", "HHL", "HHH", "LLL")


def laplacian_name(sigma_mm: float) -> str:
    """What begins the names of the features of a LoG image."""
    return f"log-sigma-{str(sigma_mm).replace('.', '-')}-mm-3D"
