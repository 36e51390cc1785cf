"""Features' names: PyRadiomics' own, what R makes of them, and how two tables are matched."""

import re
from collections.abc import Iterable

import pandas as pd

from crlmrad.tables.reading import name_key

RADIOMIC = re.compile(r"[_.](shape(2d)?|firstorder|n?g[lt][a-z]{1,3}m)[_.]", re.IGNORECASE)
_VOLUMES = ("original_shape_MeshVolume", "original_shape_VoxelVolume", "original_shape_Volume")


def unmangled(name: str) -> str:
    """`wavelet.HHH_glcm_Idm`, as R's `read.csv` spells it, back to `wavelet-HHH_glcm_Idm`."""
    return re.sub(r"^(wavelet|log|lbp)[^_]*(?=_)", lambda image: image[0].replace(".", "-"), name)


def find_name(name: str, among: Iterable[str]) -> str | None:
    return next((other for other in among if name_key(other) == name_key(name)), None)


def volume_feature(names: pd.Index) -> str | None:
    """The feature that is the lesion's volume, if there is one."""
    return next(filter(None, (find_name(volume, names) for volume in _VOLUMES)), None)


def select_features(features: pd.DataFrame, names: Iterable[str]) -> tuple[pd.DataFrame, list[str]]:
    """The columns `names`, in that order and spelling; and those of `names` that are absent."""
    names = list(names)
    present = {name_key(column): column for column in features.columns}
    found = [name for name in names if name_key(name) in present]
    selected = features[[present[name_key(name)] for name in found]].set_axis(found, axis=1)
    return selected, [name for name in names if name_key(name) not in present]
