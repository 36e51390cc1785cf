"""The features of each of one patient's regions."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from crlmrad.errors import InputError
from crlmrad.features.burden import burden
from crlmrad.features.extract import region_extractor
from crlmrad.features.settings import Extraction
from crlmrad.imaging.plausibility import MIN_LESION_VOXELS
from crlmrad.imaging.regions import Regions


@dataclass(frozen=True)
class PatientFeatures:
    """`regions` has the features of each region that could be measured.

    `each_lesion` has `volume_ml` and the features, by the lesion's number, if `lesions` was asked
    for. `refused` says why the engine could not measure a region that is there.
    """

    regions: dict[str, pd.Series]
    each_lesion: pd.DataFrame | None
    refused: dict[str, str]


def patient_features(
    regions: Regions, wanted: Collection[str], extraction: Extraction, engine: str
) -> PatientFeatures:
    """Measure the `wanted` regions. L-MAX is lesion 1, and is extracted once."""
    measure = region_extractor(regions.image, extraction, engine)
    features, refused, each_lesion = {}, {}, None
    for name, mask in regions.masks.items():
        if name in wanted and mask.count:
            try:
                features[name] = measure(mask)
            except InputError as error:
                refused[name] = str(error)
    if "lesions" in wanted and "lmax" in features:
        numbered = {1: features["lmax"]}
        for number, lesion in enumerate(regions.lesions[1:], start=2):
            if lesion.count >= MIN_LESION_VOXELS:
                with suppress(InputError):
                    numbered[number] = measure(lesion)
        each_lesion = pd.concat(numbered, axis=1, sort=False).T
        volumes = [regions.volume_ml(regions.lesions[number - 1]) for number in numbered]
        features["lesions"] = weighted_mean(each_lesion, pd.Series(volumes, each_lesion.index))
        each_lesion.insert(0, "volume_ml", volumes)
    if "burden" in wanted and regions.lesions[0].count:
        features["burden"] = burden(regions)
    return PatientFeatures(features, each_lesion, refused)


def weighted_mean(values: pd.DataFrame, weights: pd.Series) -> pd.Series:
    """Each column's mean over the rows that have a value in it."""
    present = values.notna().mul(weights, axis=0)
    return (values * (present / present.sum())).sum(min_count=1)
