"""However a table was saved, it gives the cohort of the clean file or a message."""

import io
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.errors import InputError
from crlmrad.tables import files as table_files
from crlmrad.tables import reading as tables
from crlmrad.tables.reading import read_table
from tables.hospital import (
    accepted,
    assert_clean,
    clinical,
    cohort,
    features,
    read,
    refused,
    save,
)


def text(table, **options):
    return table.to_csv(index=False, **options)


def workbook(sheets, **options):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False, **options)
    return content.getvalue()


FORMS = {
    "clean": text,
    "semicolons and decimal commas": lambda t: text(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: text(t, decimal=","),
    "tabs": lambda t: text(t, sep="\t"),
    "byte order mark": lambda t: text(t).encode("utf-8-sig"),
    "windows": lambda t: text(t, lineterminator="\r\n").encode("cp1252"),
    "utf-16": lambda t: text(t, sep="\t").encode("utf-16"),
    "several scripts in utf-8": lambda t: text(t.assign(notes=["岗廊挎钙", "x"] * 12)),
    "title": lambda t: "Liver surgery, 2015 to 2020\n\nExported today\n" + text(t),
    "excel's separator line": lambda t: "sep=;\n" + text(t, sep=";"),
    "empty rows": lambda t: text(t).replace("\nP1", "\n\n,,,\nP1") + "\n\n",
    "header's case and spaces": lambda t: text(
        t.rename(columns={"patient": " Patient ", "fong": "FONG"})
    ),
    "ids' case and spaces": lambda t: text(t.assign(patient=" " + t["patient"].str.lower() + " ")),
    "trailing separator": lambda t: text(t).replace("\n", ",\n"),
    "other order": lambda t: text(t.iloc[::-1, ::-1]),
    "pandas' row numbers": lambda t: t.to_csv(),
    "ids in an unnamed column": lambda t: text(t.rename(columns={"patient": ""})),
    "R's row names": lambda t: t.set_index("patient").to_csv(index_label=False),
    "two exports joined": lambda t: text(t[:10]) + text(t[10:]),
    "joined with their byte order marks": lambda t: f"\ufeff{text(t[:10])}\ufeff{text(t[10:])}",
    "blank last cells left out": lambda t: text(t).replace("\n", ",notes\n", 2),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("name", "table"), [("clinical", clinical), ("features", features)])
def test_text_forms(tmp_path, form, name, table):
    assert_clean(accepted(tmp_path, {f"{name}.csv": FORMS[form](table())}))


def test_the_sheet_is_the_one_that_holds_the_columns(tmp_path):
    dictionary = pd.DataFrame({"name": clinical().columns, "meaning": "text"})
    sheets = {"Dictionary": dictionary, "Empty": pd.DataFrame(), "Data": clinical()}
    files = {"c.xlsx": workbook(sheets, startrow=3, startcol=1)}
    assert_clean(accepted(tmp_path, files, cohorts={"a": cohort(clinical="c.xlsx")}))


def test_rival_sheets_are_named_until_one_is_chosen(tmp_path):
    files = {"c.xlsx": workbook({"Old": clinical(fong=1), "New": clinical()})}
    _, problems = read(tmp_path, files, cohorts={"a": cohort(clinical="c.xlsx")})
    assert any("'Old' was read; the same columns are in 'New'" in str(p) for p in problems)
    assert_clean(accepted(tmp_path, files, cohorts={"a": cohort(clinical="c.xlsx", sheet="new")}))
    assert "Old, New" in refused(tmp_path, cohorts={"a": cohort(clinical="c.xlsx", sheet="x")})


@given(
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Cohort", "Patients of 2019, second export"]),
    seed=st.integers(0, 1000),
)
def test_forms_in_any_combination(
    tmp_path_factory, separator, decimal, encoding, ending, title, seed
):
    def saved(table):
        shuffled = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        body = text(shuffled, sep=separator, decimal=decimal, lineterminator=ending)
        return (title + ending + body).encode(encoding)

    files = {"clinical.csv": saved(clinical()), "features.csv": saved(features())}
    assert_clean(accepted(tmp_path_factory.mktemp("forms"), files))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("patient,recurred\n", "no rows below its header"),
        (text(clinical()).replace("3.75", "3,75"), "row 3: 8 cells under a header of 7"),
        (text(clinical()).replace("Città", '"Città', 1), "row 2: a quotation mark"),
        (text(clinical().rename(columns={"died": "months"})), "2 columns named 'months'"),
        (text(clinical().rename(columns={"months": "month"})), "Did you mean 'month'"),
        (clinical().rename(columns={"patient": "case id"}).to_csv(), "no column 'patient'"),
        (workbook({"Data": clinical()}), "clinical.csv is not"),
        (text(clinical())[:-11], "row 25: 5 cells, where other rows have 7"),
        (text(clinical()).replace(",3.75,", ","), "row 3: 6 cells, where other rows have 7"),
        (text(clinical()[:9]) + text(clinical().iloc[9:, ::-1]), "row 11: a second header"),
    ],
    ids=range(11),
)
def test_a_damaged_table_is_refused_with_its_cause(tmp_path, content, message):
    assert message in refused(tmp_path, {"clinical.csv": content})


def test_absent_and_broken_files(tmp_path):
    assert "does not exist" in refused(tmp_path, cohorts={"a": cohort(clinical="c.xlsx")})
    broken = {"c.xlsx": workbook({"Data": clinical()})[:900]}
    assert "as a workbook" in refused(tmp_path, broken, cohorts={"a": cohort(clinical="c.xlsx")})


@pytest.mark.parametrize(
    "content",
    ["id,x\n" + "a,1\n" * 100_001, ("x," * 50_001 + "x\n") * 2],
    ids=["rows", "columns"],
)
def test_tables_past_the_limits_are_refused(tmp_path, content):
    save(tmp_path, {"t.csv": content})
    with pytest.raises(InputError, match="over the limit of 100,000 rows, 50,000 columns"):
        read_table(tmp_path / "t.csv")


def test_the_limit_on_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 200)
    assert "features.csv is over the limit" in refused(tmp_path)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(1_600_000_000)
    with pytest.raises(InputError, match=r"holds 1,600 MB; the limit .* 1,500 MB"):
        read_table(tmp_path / "t.csv")


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(table_files, "MAX_TABLE_MB", 1)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/worksheets/sheet1.xml", " " * 3_000_000)
    with pytest.raises(InputError, match="unpacks to 3 MB"):
        read_table(tmp_path / "t.xlsx")


def test_invisible_marks_in_pasted_ids(tmp_path):
    table = clinical(patient=clinical()["patient"] + "\N{ZERO WIDTH SPACE}")
    assert_clean(accepted(tmp_path, {"clinical.csv": table}))


def test_features_joined_in_another_order_are_refused(tmp_path):
    second = features().iloc[9:, [0, 2, 1, *range(3, 11)]]
    files = {"features.csv": text(features()[:9]) + text(second)}
    assert "row 11: a second header" in refused(tmp_path, files)
