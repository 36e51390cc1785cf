"""A PyRadiomics parameter file as people type it."""

import pytest

from crlmrad.errors import InputError
from crlmrad.features.settings import load_extraction


def load(folder, text):
    (folder / "params.yaml").write_text(text, encoding="utf-8")
    return load_extraction(folder / "params.yaml").parameters


def test_text_pasted_from_a_web_page(tmp_path):
    text = "setting:\n  binWidth: 12.5\n".replace(" ", "\N{NO-BREAK SPACE}")
    assert load(tmp_path, text).setting.binWidth == 12.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("setting:\n\tbinWidth: 5", "line 2.*Indent with spaces"),
        ("setting:\n  binWidth: 5\n  binWidth: 6", "line 3: found duplicate key"),
        ("setting:\n  binWidth: 12,5", "setting.binWidth: .*not '12,5'$"),
        ("setting:\n  interpolator: linear", "setting.interpolator: .*sitkLinear.*not 'linear'$"),
        ("setting:\n  interpolator:\n  resampledPixelSpacing: [1, 1, 1]", "resampling off"),
        ("setting:\n  label: 2020-13-45", "not a PyRadiomics parameter file"),
        ("", "expected `key: value` pairs"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)
