import pytest
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.cohorts.ids import match_ids, read_id_list
from tables.hospital import (
    IDS,
    PREFIXED,
    N,
    accepted,
    assert_clean,
    clinical,
    cohort,
    errors,
    features,
    read,
    refused,
    two_hospitals,
    with_cell,
)

PADDED = [f"{number:03d}" for number in range(1, N + 1)]


@pytest.mark.parametrize("spelling", ["{:03d}", "{}", "{}.0"])
def test_ids_that_a_spreadsheet_changed_still_join(tmp_path, spelling):
    table = clinical(patient=[spelling.format(number) for number in range(1, N + 1)])
    measured = features(ids=PADDED)
    found = accepted(tmp_path, {"clinical.csv": table, "features.csv": measured[::-1]})
    assert list(found.table.index) == PADDED
    assert list(found.table["recurrence_time"]) == list(table["months"])
    assert list(found.size) == list(measured["tumor_original_shape_MeshVolume"])


def test_an_id_that_could_be_two_patients_joins_neither():
    assert match_ids(["7", "8"], ["07", "007", "008"]) == {"8": "008"}
    assert match_ids(["7", "007"], ["007"]) == {"007": "007"}


@given(*[st.lists(st.text("07.aA ", min_size=1, max_size=4), max_size=30)] * 2)
def test_matching_is_one_to_one_and_the_same_both_ways(ours, theirs):
    pairs = match_ids(ours, theirs)
    assert {other: one for one, other in pairs.items()} == match_ids(theirs, ours)
    assert len(set(pairs.values())) == len(pairs)
    assert all(pairs[one] == one for one in set(ours) & set(theirs))


def test_ids_that_do_not_join_are_shown_from_both_sides(tmp_path):
    message = refused(tmp_path, {"features.csv": features(ids=[f"CT-{one}" for one in IDS])})
    assert "have no features: P01, P02" in message
    assert "not in the cohort: CT-P01, CT-P02" in message


def test_one_misspelt_id_is_counted_and_shown_from_both_sides(tmp_path):
    (found,), problems = read(
        tmp_path, {"features.csv": with_cell(features(), 4, "patient", "PO5")}
    )
    assert found.flow.to_numpy().tolist()[1] == ["all", "No features", N - 1, 1]
    assert [p.patient for p in problems if p.severity == "excluded"] == ["P05"]
    assert any("P05" in p.problem and "PO5" in p.problem for p in problems)


@pytest.mark.parametrize(("name", "table"), [("clinical", clinical), ("features", features)])
def test_a_repeated_id_is_refused(tmp_path, name, table):
    message = refused(tmp_path, {f"{name}.csv": with_cell(table(), 4, "patient", "p02")})
    assert f"P02, {name}.csv: This id is repeated, in rows 3, 6" in message


def test_two_hospitals_may_both_count_from_one(tmp_path):
    ids = list(range(1, N + 1))
    files = dict.fromkeys(["clinical.csv", "b.csv"], clinical(patient=ids))
    files |= {"features.csv": features(0, ids), "b-features.csv": features(1, ids)}
    found = accepted(tmp_path, files, cohorts=two_hospitals())
    assert list(found.size) == list(features(1)["tumor_original_shape_MeshVolume"])


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(IDS[:22]),
        ("Patient\r\n" + " \r\n".join(IDS[:22]).lower() + "\r\n\r\n").encode("utf-16"),
        "# the first scanner\n" + ", ".join(IDS[:22]),
    ],
    ids=["plain", "windows", "one line"],
)
def test_a_list_of_patients(tmp_path, content):
    found = accepted(tmp_path, {"ids.txt": content}, cohorts={"a": cohort(patients="ids.txt")})
    assert list(found.table.index) == IDS[:22]


@pytest.mark.parametrize(
    ("content", "message"), [("P01\nP99", "not in clinical.csv: P99"), ("\n", "lists no patient")]
)
def test_a_wrong_list_is_refused(tmp_path, content, message):
    cohorts = {"a": cohort(patients="ids.txt")}
    assert message in refused(tmp_path, {"ids.txt": content}, cohorts=cohorts)


@pytest.mark.parametrize(
    "content",
    [
        "patient,scanner\n5,1\n7,2\n",
        '"","Patient"\n"1",5\n"2",7\n',
        "First scanner\n\nID\n5\n7\n",
        "sep=;\nnote;Patient-ID\nseen;5\n;7\n",
        "patient,5,7",
        "# chosen\npatient\n5\n# later\n7\n",
    ],
    ids=["another column", "R's row numbers", "title", "second column", "one line", "comments"],
)
def test_only_the_column_of_ids_is_the_list(tmp_path, content):
    (tmp_path / "ids.csv").write_text(content, encoding="utf-8")
    assert read_id_list(tmp_path / "ids.csv", "patient") == ["5", "7"]


def test_a_list_with_unnamed_columns_is_refused(tmp_path):
    files, cohorts = {"ids.txt": "5,1\n7,2\n"}, {"a": cohort(patients="ids.txt")}
    assert "more than one column" in refused(tmp_path, files, cohorts=cohorts)


def test_a_row_of_totals_is_no_patient(tmp_path):
    files = {"clinical.csv": clinical().to_csv(index=False) + "Total,12,720,8,870,46,\n"}
    cohorts, problems = read(tmp_path, files)
    assert not errors(problems)
    assert_clean(cohorts[0])
    assert cohorts[0].flow["n"][0] == len(IDS)
    assert any("skipped: Total" in str(problem) for problem in problems)


def test_a_list_may_head_its_ids_as_the_cohort_does(tmp_path):
    table = clinical().rename(columns={"patient": "case"})
    files = {"clinical.csv": table, "ids.csv": table[["case"]][:22].to_csv(index_label="ID")}
    source = PREFIXED | {"id": "patient"}
    settings = cohort(patients="ids.csv", columns={"patient": "case"}, features=source)
    assert list(accepted(tmp_path, files, cohorts={"a": settings}).table.index) == IDS[:22]
