import re

import pytest

from crlmrad.compendium import root
from crlmrad.errors import InputError
from crlmrad.study.cohort import CohortSettings, Split
from crlmrad.study.endpoint import Endpoint
from crlmrad.study.feature_table import FeatureTable
from crlmrad.study.measurement import Stability
from crlmrad.study.settings import Study, load_study
from crlmrad.study.structures import Structures
from tables.hospital import PREFIXED, cohort, study_file

SHORTEST = """\
endpoints:
  os: {event: died}
cohorts:
  a:
    role: discovery
    clinical: tables/clinical.csv
    images: ..\\dicom
"""
SCANNED = cohort(features=None, images="dicom")
WITH_VESSELS = {"role": "validation", "structures": {"vessels": "Portal"}}
DATED = {"event": "died", "start_date": "surgery", "last_contact_date": "seen"}


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "study.yml").write_text(text, encoding=encoding)
    return load_study(tmp_path / "study.yml")


def test_the_defaults_are_the_safe_ones(tmp_path):
    study = load(tmp_path, SHORTEST)
    assert (study.protocols, study.extraction, study.smote) == (("sound",), "hounsfield", False)
    assert study.discovery == "a"


def test_paths_are_taken_from_the_files_folder(tmp_path):
    settings = load(tmp_path, SHORTEST).cohorts["a"]
    assert settings.clinical == tmp_path / "tables" / "clinical.csv"
    assert settings.images == tmp_path.parent / "dicom"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_editors_encoding(tmp_path, encoding):
    assert load(tmp_path, "title: Città\n" + SHORTEST, encoding).title == "Città"


def test_ids_and_codes_stay_as_typed(tmp_path):
    study = load(tmp_path, SHORTEST + "    exclude: {007: no, 1e3: 2020-01-01}\nmissing: -999\n")
    assert study.cohorts["a"].exclude == {"007": "no", "1e3": "2020-01-01"}
    assert study.missing == ["-999"]


def test_short_forms(tmp_path):
    study = load(tmp_path, SHORTEST + "models: logit\nreduced: true\nstability: true\nsize:\n")
    assert (study.models, study.reduced, study.size) == (["logit"], [True], None)
    assert study.stability.patients == 30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SHORTEST + "protocl: both", "unknown key 'protocl'. Did you mean 'protocol'"),
        (SHORTEST + "    structure: {}", "cohorts.a: unknown key 'structure'.*'structures'"),
        (SHORTEST + "seed: 1\nseed: 2", "line 9: found duplicate key"),
        (SHORTEST + "\tseed: 1", "line 8.*Indent with spaces"),
        (SHORTEST + "    structures: {lesions: *tumor}", "line 8.*quotes"),
        (SHORTEST + "title: !!python/name:os.getcwd", "line 8"),
        ("", "crlmrad init"),
        ("- a list", "not a study file"),
        ("#" * 1_100_000, "limit"),
    ],
    ids=lambda text: text[-24:],
)
def test_bad_text_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"models": ["svm"]}, "models: no model is called 'svm'"),
        ({"extraction": "mine.yaml"}, "nor an existing file"),
        ({"endpoints": {"os": {"time": "t"}}}, "name the column"),
        ({"endpoints": {"os": {"event": "e", "horizon": 24}}}, "`horizon` needs `time`"),
        ({"endpoints": {"os": {"event": "e", "time": "t", "horizon": 0}}}, "greater than 0"),
        ({"endpoints": {"os": DATED | {"time": "t"}}}, "not both"),
        ({"endpoints": {"../os": {"event": "e"}}}, "cannot be a file name"),
        ({"endpoints": {"os": {"event": "e"}, "OS": {"event": "f"}}}, "letter case"),
        ({"clinical_predictors": ["Months"]}, "cannot be a predictor"),
        ({"clinical_predictors": ["os_event"]}, "a column 'os_event' of their own"),
        ({"cohorts": {"NA": cohort()}}, "meaning of its own"),
        ({"cohorts": {"a": SCANNED, "b": SCANNED | WITH_VESSELS}}, "`vessels` in every cohort"),
        ({"cohorts": {"a": cohort(role="validation")}}, "at least one cohort"),
        ({"cohorts": {"a": cohort(images="dicom")}}, "either `images` or `features`"),
        ({"cohorts": {"a": cohort(columns={"Fong score": "fong"})}}, "name in the study: name in"),
        ({"cohorts": {"a": cohort(event_values={"dfs": [1]})}}, "no endpoint 'dfs'"),
        ({"cohorts": {"a": cohort(endpoints={"os": {"event": "e"}})}}, "times in every cohort"),
        ({"cohorts": {"a": cohort(endpoints={"os": DATED | {"horizon": 6}})}}, "all cohorts alike"),
        ({"cohorts": {"a": cohort(features=PREFIXED | {"lesion_prefix": "Liver_"})}}, "differ"),
        (
            {"endpoints": {"os": {"event": "e"}}, "cohorts": {"a": cohort(min_follow_up=24)}},
            "needs an endpoint with times",
        ),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        load_study(study_file(tmp_path, **keys))


def test_mistakes_are_reported_together(tmp_path):
    with pytest.raises(InputError, match=r"(?s)protocol: .*budget: .*seed: "):
        load_study(study_file(tmp_path, protocol="x", budget="y", seed=-1))


@pytest.mark.parametrize("name", ["tcia.yml", "tcia-and-hospital.yml"])
def test_the_shipped_studies_follow_the_paper(name):
    study = load_study(root() / "data" / "studies" / name)
    assert (study.protocols, study.extraction, study.budget) == (("paper", "sound"), *["paper"] * 2)
    assert study.published.is_file()


def test_the_manual_names_every_key_and_its_example_loads(tmp_path):
    manual = (root() / "docs" / "study-file.md").read_text(encoding="utf-8")
    keys = {key for block in (Study, CohortSettings, Endpoint, Split) for key in block.model_fields}
    assert {key for key in keys if f"`{key}`" not in manual} == set()
    pages = "".join(page.read_text(encoding="utf-8") for page in (root() / "docs").glob("*.md"))
    keys = {key for block in (Structures, FeatureTable, Stability) for key in block.model_fields}
    assert {key for key in keys if f"`{key}`" not in pages} == set()
    example = re.search(r"(?s)```yaml\n(.*?)```", manual)[1]
    assert len(load(tmp_path, example).cohorts) == 2


def test_text_pasted_from_a_web_page(tmp_path):
    assert load(tmp_path, SHORTEST.replace(" ", "\N{NO-BREAK SPACE}")) == load(tmp_path, SHORTEST)
