import sys
from types import SimpleNamespace

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

from crlmrad import load_study
from crlmrad.extraction import livers
from crlmrad.pipeline import extract as extract_command
from crlmrad.pipeline.inputs import load_inputs
from extraction.disease import STUDY, InProcess, without_pictures


@pytest.fixture
def extract(monkeypatch):
    """`crlmrad extract` on a folder that `write_cohort` filled; gives the results' folder."""
    monkeypatch.setattr(extract_command, "Runner", InProcess)

    def run(folder, out="out", **options):
        options = {"extraction": str(folder / "parameters.yaml")} | options
        extract_command.extract_tables(folder / "images.csv", folder / out, **options)
        return folder / out

    return run


@pytest.fixture
def measured(tmp_path_factory, monkeypatch):
    """A study's inputs, and the folder of the files that describe them."""
    without_pictures(monkeypatch)

    def run(folder, lines="", study=STUDY):
        (folder / "study.yml").write_text(study + lines)
        out = tmp_path_factory.mktemp("out")
        return load_inputs(load_study(folder / "study.yml"), InProcess(out / "cache"), out), out

    return run


@pytest.fixture
def network(monkeypatch):
    """Stands in for the U-Net: the phantom's liver less its outer voxels. Lists what it drew."""
    drawn = []

    def segment_liver(image, weights=None):
        soft = ndimage.uniform_filter(sitk.GetArrayFromImage(image).astype(float), 3) > 20
        liver = sitk.GetImageFromArray(ndimage.binary_erosion(soft).astype(np.uint8))
        liver.CopyInformation(image)
        drawn.append(liver)
        return liver

    module = SimpleNamespace(segment_liver=segment_liver)
    monkeypatch.setitem(sys.modules, "crlmrad.imaging.liver.segment", module)
    monkeypatch.setattr(livers, "find_weights", lambda folder: folder)
    return drawn
