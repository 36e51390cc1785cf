"""Synthetic livers with several round lesions, whose regions are known by construction."""

from dataclasses import dataclass, replace

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from crlmrad.tasks.runner import Runner

SPACING_MM = (2.0, 1.2, 1.1)
SHAPE = (26, 48, 56)
# Centre (z, y, x) and radius in mm, largest first.
LESIONS = (((24, 24, 20), 8.0), ((30, 36, 42), 5.0), ((18, 18, 44), 3.6))
PARAMETERS = """
imageType: {Original: {}}
featureClass:
  shape: [MeshVolume, Maximum3DDiameter]
  firstorder: [Mean, Median, Variance, 90Percentile]
  glcm: [Idm]
setting: {binWidth: 10}
"""
STUDY = """
title: Synthetic phantoms
synthetic: true
extraction: parameters.yaml
endpoints: {recurrence: {event: recurred}}
cohorts:
  ours: {role: discovery, clinical: clinical.csv, images: images.csv}
"""
WITH_REMNANT = STUDY.replace("images.csv}", "images.csv, structures: {others: {remnant: remnant}}}")


@dataclass(frozen=True)
class Disease:
    hu: np.ndarray
    liver: np.ndarray
    lesions: list[np.ndarray]
    spacing_mm: tuple[float, ...]

    @property
    def tissue(self):
        return self.liver & ~np.any(self.lesions, axis=0)

    @property
    def rim(self):
        return self.tissue & (self.depth_mm(~self.lesions[0]) <= 5)

    @property
    def background(self):
        return self.depth_mm(self.tissue) > 5

    @property
    def remnant(self):
        return self.tissue & (np.arange(self.hu.shape[2]) > self.hu.shape[2] * 0.6)

    def depth_mm(self, voxels):
        return ndimage.distance_transform_edt(voxels, sampling=self.spacing_mm)

    def image(self, voxels):
        image = sitk.GetImageFromArray(voxels.astype(np.uint8) if voxels.dtype == bool else voxels)
        image.SetSpacing(self.spacing_mm[::-1])
        image.SetOrigin((-30.5, -41.0, -120.0))
        return image

    def write(self, folder, patient, liver=True):
        """Write the volumes, and return the patient's row of the images table."""
        volumes = {"ct": self.hu, "lesions": np.any(self.lesions, axis=0), "remnant": self.remnant}
        for name, voxels in (volumes | {"liver": self.liver}).items():
            sitk.WriteImage(self.image(voxels), folder / f"{patient}-{name}.nrrd")
        drawn = f"{patient}-liver.nrrd" if liver else ""
        return f"{patient},{patient}-ct.nrrd,{drawn},{patient}-lesions.nrrd,{patient}-remnant.nrrd"


def disease(seed=0, lesions=LESIONS, shape=SHAPE, spacing_mm=SPACING_MM, smaller_hu=0):
    """A box of liver in fat. `smaller_hu` is added to the smaller lesions."""
    random = np.random.default_rng(seed)
    axes = np.ix_(*(np.arange(size) * mm for size, mm in zip(shape, spacing_mm, strict=True)))
    balls = [
        sum((axis - at) ** 2 for axis, at in zip(axes, centre, strict=True)) <= radius**2
        for centre, radius in lesions
    ]
    liver = np.pad(np.ones(np.subtract(shape, 4), bool), 2)
    hu = np.where(liver, 110.0, -90.0)
    lesion_hu = random.normal(55, 4)
    for number, ball in enumerate(balls):
        hu[ball] = lesion_hu + smaller_hu * (number > 0)
    return Disease(np.rint(random.normal(hu, 12)).astype(np.int16), liver, balls, spacing_mm)


def varied(seed):
    """A patient whose lesions have sizes of their own."""
    scales = np.random.default_rng([seed, 1]).uniform(0.85, 1.15, len(LESIONS))
    sized = [(at, radius * scale) for (at, radius), scale in zip(LESIONS, scales, strict=True)]
    return disease(seed, sized)


def write_cohort(folder, patients, without_liver=()):
    """Write `patients`, a dict of `Disease`, as a study. Every second one has a recurrence."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = [one.write(folder, name, name not in without_liver) for name, one in patients.items()]
    (folder / "images.csv").write_text("\n".join(["patient,image,liver,lesions,remnant", *rows]))
    outcomes = [f"{name},{number % 2}" for number, name in enumerate(patients)]
    (folder / "clinical.csv").write_text("\n".join(["patient,recurred", *outcomes]))
    (folder / "parameters.yaml").write_text(PARAMETERS)
    (folder / "study.yml").write_text(STUDY)
    return folder


def planted_study(folder, patients, extraction="hounsfield"):
    """A study of two unrelated outcomes, each of which shows only as a coarser grain in one place.

    For `in_rim` that is the rim's outer part, since filters see a little past L-MAX. For
    `in_lesions` it is the smaller lesions.
    """
    planted, rows = {}, ["patient,first,second"]
    for seed in range(patients):
        one, random = varied(seed), np.random.default_rng([seed, 2])
        places = one.rim & (one.depth_mm(~one.lesions[0]) > 3), np.any(one.lesions[1:], axis=0)
        events = seed % 2, seed // 2 % 2
        grain = sum(
            place * (random.uniform(0, 12) + 12 * event)
            for place, event in zip(places, events, strict=True)
        )
        planted[f"P{seed}"] = replace(one, hu=np.rint(random.normal(one.hu, grain)).astype("i2"))
        rows.append(f"P{seed},{events[0]},{events[1]}")
    (write_cohort(folder, planted) / "clinical.csv").write_text("\n".join(rows))
    study = STUDY.replace("parameters.yaml", extraction).replace(
        "recurrence: {event: recurred}", "in_rim: {event: first}, in_lesions: {event: second}"
    )
    (folder / "study.yml").write_text(study + "feature_sets: [lmax, rim, lesions]\n")
    return folder / "study.yml"


def without_pictures(patch):
    """Each patient's overlay takes longer than the features of these small phantoms."""
    patch.setattr("crlmrad.imaging.overlay.overlay_jpeg", lambda *_: b"")


class InProcess(Runner):
    """Runs tasks here and uncached, so that a test can stand in for what they call."""

    def map(self, label, function, arguments, **_):
        return [function(*each) for each in arguments]
