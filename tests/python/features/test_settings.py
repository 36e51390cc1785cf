"""Parameter files: every setting is obeyed, by one engine or the other, or refused."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

from crlmrad import InputError, extract_features
from crlmrad.features import reference
from crlmrad.features.parameters import Settings, VoxelSettings
from crlmrad.features.settings import Extraction, load_extraction
from features.scenes import lesion, needs_pyradiomics, pyradiomics_extractor, settings

TEXTURE = {"featureClass": {"firstorder": None, "glcm": None}}
BEYOND_FAST = {
    "force2D": {"setting": {"force2D": True, "force2Ddimension": 1}},
    "distances": {"setting": {"distances": [1, 2]}},
    "weightingNorm": {"setting": {"weightingNorm": "euclidean"}},
    "symmetricalGLCM": {"imageType": {"Original": {"symmetricalGLCM": False}}},
    "level": {"imageType": {"Wavelet": {"level": 2}}},
    "start_level": {"imageType": {"Wavelet": {}}, "setting": {"start_level": 1}},
    "Square": {"imageType": {"Original": {}, "Square": {"binCount": 8}}},
    "gradientUseSpacing": {"imageType": {"Gradient": {"gradientUseSpacing": False}}},
    "StandardDeviation": {"featureClass": {"firstorder": ["Mean", "StandardDeviation"]}},
    "Compactness1": {"featureClass": {"shape": ["Compactness1"]}},
}


def write(folder, sections):
    path = folder / "parameters.yaml"
    YAML().dump(sections, path)
    return path


def plain_pyradiomics(path, image, mask):
    """PyRadiomics reading the file itself: its features, and the settings that it records."""
    result = pyradiomics_extractor(path).execute(image, mask)
    values = {k: float(v.real) for k, v in result.items() if not k.startswith("diagnostics")}
    recorded = str(result["diagnostics_Configuration_Settings"])
    return pd.Series(values).rename_axis("feature"), recorded


@needs_pyradiomics
@pytest.mark.parametrize("asked", BEYOND_FAST)
def test_what_the_fast_engine_lacks_is_run_by_pyradiomics(tmp_path, asked):
    path = write(tmp_path, TEXTURE | BEYOND_FAST[asked])
    extraction = load_extraction(path)
    assert asked in extraction.beyond_fast_engine()
    assert extraction.engine_for("fast") == "pyradiomics"
    expected, _ = plain_pyradiomics(path, *lesion())
    pd.testing.assert_series_equal(extract_features(*lesion(), path), expected, check_exact=True)


@needs_pyradiomics
@pytest.mark.parametrize(
    "sections",
    [
        {"setting": {"binWidth": 10}},
        {"imageType": {"LoG": {"sigma": [1, 2.5]}}, "featureClass": {"glszm": ["ZoneEntropy"]}},
        {"featureClass": {"ngtdm": None, "shape": ["Sphericity", "Elongation"]}},
    ],
)
def test_defaults_names_and_order_are_those_of_pyradiomics(tmp_path, sections):
    path = write(tmp_path, sections)
    assert load_extraction(path).engine_for("fast") == "fast"
    expected, _ = plain_pyradiomics(path, *lesion())
    pd.testing.assert_series_equal(extract_features(*lesion(), path), expected, rtol=1e-6)


@needs_pyradiomics
def test_every_setting_in_the_schema_of_pyradiomics_is_known():
    import radiomics

    schema = YAML(typ="safe").load(Path(radiomics.getParameterValidationFiles()[0]))
    assert set(schema["mapping"]["setting"]["mapping"]) == set(Settings.model_fields)
    assert set(schema["mapping"]["voxelSetting"]["mapping"]) == set(VoxelSettings.model_fields)


def test_paper_settings_are_the_published_file(reference_data):
    published = load_extraction(reference_data / "liver/paper.yaml")
    assert load_extraction("paper").parameters == published.parameters


def test_missing_pyradiomics_is_named_with_the_setting_that_needs_it(monkeypatch):
    monkeypatch.setattr(reference, "is_installed", lambda: False)
    with pytest.raises(InputError, match=r"force2D needs PyRadiomics.*fetch pyradiomics"):
        extract_features(*lesion(), settings(setting={"force2D": True}))
    assert len(extract_features(*lesion())) == 1246


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("setting: {binwidth: 10}", "binwidth is not a known setting.*binWidth"),
        ("setting: {binWidth: 0}", "binWidth.*greater than 0"),
        ("binWidth: 10", "move it under `setting`"),
        ("imageType: {Original: {normalize: true}}", "move it under `setting`"),
        ("imageType: {LoG: {}}", "LoG needs its widths"),
        ("imageType: {Wavelet: {wavelet: coif99}}", "coif99"),
        ("featureClass: {glcm: [Contrats]}", "glcm has no feature Contrats"),
        ("setting: {kernelRadius: 2}", "move it under `voxelSetting`"),
        ("voxelSetting: {kernelRadius: 16}", "kernelRadius.*less than or equal to 15"),
        ("voxelSetting: {kernelradius: 2}", "kernelradius is not a known setting.*kernelRadius"),
        ("setting: [", "not a PyRadiomics parameter file"),
        ("", "cannot be used"),
    ],
)
def test_bad_parameter_files_are_refused(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_extraction(tmp_path / "bad.yaml")


def test_unknown_names_are_refused():
    with pytest.raises(InputError, match="hounsfield, paper or"):
        load_extraction("hounsfeld")
    with pytest.raises(InputError, match="no engine 'quick'"):
        extract_features(*lesion(), engine="quick")


@pytest.mark.parametrize("name", ["hounsfield", "paper"])
def test_settings_survive_json_and_pickle(name):
    extraction = load_extraction(name)
    assert Extraction.from_dict(json.loads(json.dumps(extraction.as_dict()))) == extraction
    assert pickle.loads(pickle.dumps(extraction)) == extraction


@needs_pyradiomics
def test_conflicts_with_the_settings_that_pyradiomics_recorded(tmp_path):
    paper = load_extraction("paper")
    path = write(tmp_path, TEXTURE | {"setting": paper.as_dict()["setting"]})
    _, recorded = plain_pyradiomics(path, *lesion())
    assert paper.conflicts(recorded) == []
    assert "normalize is True, not False" in load_extraction("hounsfield").conflicts(recorded)
    assert paper.conflicts("not settings") == []
