"""`crlmrad fetch tcia`. Transfers use the real idc-index and s5cmd, and a stand-in on loopback."""

import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from filelock import FileLock

from crlmrad import archive
from crlmrad.archive import fetch_tcia, select_series
from crlmrad.errors import InputError
from crlmrad.study.settings import load_study

idc_index = pytest.importorskip("idc_index")


class Archive(BaseHTTPRequestHandler):
    """As much of S3 as a download needs. Each file holds its own key."""

    def do_GET(self):
        url, state = urlsplit(self.path), self.server.state
        key = url.path.split("/", 2)[-1]
        if url.path == "/clinical.xlsx":
            self.reply(200, state.spreadsheet)
        elif prefix := parse_qs(url.query).get("prefix"):
            keys = [f"{prefix[0]}{n}.dcm" for n in range(state.files[prefix[0].strip("/")])]
            entries = "".join(
                f"<Contents><Key>{key}</Key><Size>{len(key)}</Size>"
                "<LastModified>2020-01-01T00:00:00Z</LastModified></Contents>"
                for key in keys
            )
            self.reply(200, f"<ListBucketResult>{entries}</ListBucketResult>".encode())
        elif key in state.withheld:
            self.reply(403, b"<Error><Code>AccessDenied</Code></Error>")
        else:
            state.served.append(key)
            self.reply(200, key.encode(), promised=len(key) + 9 * (key in state.cut_short))

    def reply(self, status, body, promised=None):
        self.send_response(status)
        self.send_header("Content-Length", str(promised or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def stand_in(monkeypatch):
    client = idc_index.IDCClient.client()
    # Searching every collection would take seconds for each transfer.
    client.index = index = client.index[client.index["collection_id"] == archive.COLLECTION]
    series = index[index["SeriesInstanceUID"].isin(select_series(2)["SeriesInstanceUID"])]
    sheet = io.BytesIO()
    columns = ["Patient-ID", "vital_status", "progression_or_recurrence"]
    pd.DataFrame([["SYNTHETIC", 0, 1]], columns=columns).to_excel(sheet, index=False)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Archive, bind_and_activate=False)
    server.request_queue_size = 512
    server.server_bind()
    server.server_activate()
    server.state = SimpleNamespace(
        files=dict(zip(series["crdc_series_uuid"], series["instanceCount"], strict=True)),
        series=series.set_index(["PatientID", "Modality"])["crdc_series_uuid"].to_dict(),
        spreadsheet=sheet.getvalue(),
        withheld=set(),
        cut_short=set(),
        served=[],
    )
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(idc_index.index, "aws_endpoint_url", address)
    monkeypatch.setattr(archive, "CLINICAL_URL", f"{address}/clinical.xlsx")
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server.state
    server.shutdown()
    server.server_close()


def assert_whole(folder, stand_in, series):
    for patient, modality in series:
        key = stand_in.series[patient, modality]
        found = {file.read_text() for file in (folder / "dicom" / patient / modality).iterdir()}
        assert found == {f"{key}/{n}.dcm" for n in range(stand_in.files[key])}
    assert len(list(folder.glob("dicom/*/*"))) == len(series)


def test_each_patient_has_one_ct_and_one_expert_seg():
    series = select_series()
    counts = pd.crosstab(series["PatientID"], series["Modality"])
    assert counts.shape == (197, 2)
    assert (counts == 1).all(axis=None)
    assert series["series_size_MB"].sum() == pytest.approx(11_000, rel=0.05)


def test_the_selection_is_the_collections_own(reference_data):
    listed = pd.read_csv(reference_data / "tcia" / "series.csv")
    own = listed[listed["source_DOI"] == "10.7937/qxk2-qg03"]
    assert len(own) < len(listed)
    assert set(select_series()["SeriesInstanceUID"]) == set(own["SeriesInstanceUID"])


def test_a_download_gives_the_papers_study(tmp_path, stand_in):
    folder = tmp_path / "Anna's data"
    study = load_study(fetch_tcia(folder, patients=2))
    assert_whole(folder, stand_in, stand_in.series)
    assert study.cohorts["tcia"].images == folder / "dicom"
    assert study.cohorts["tcia"].clinical.read_bytes() == stand_in.spreadsheet
    assert study.published.is_file()


def test_a_broken_download_resumes_with_what_is_not_whole(tmp_path, stand_in):
    first, second = (stand_in.series[f"CRLM-CT-100{n}", "CT"] for n in (1, 2))
    stand_in.withheld.add(f"{first}/3.dcm")
    stand_in.cut_short.add(f"{second}/5.dcm")
    with pytest.raises(InputError, match="2 series have not arrived whole"):
        fetch_tcia(tmp_path, patients=2)
    assert_whole(tmp_path, stand_in, [key for key in stand_in.series if key[1] == "SEG"])

    (tmp_path / "study.yml").write_text("edited")
    (tmp_path / ".partial" / "left by a kill").mkdir(parents=True)
    stand_in.withheld, stand_in.cut_short, stand_in.served = set(), set(), []
    assert fetch_tcia(tmp_path, patients=2).read_text() == "edited"
    assert_whole(tmp_path, stand_in, stand_in.series)
    assert {key.split("/")[0] for key in stand_in.served} == {first, second}

    stand_in.served.clear()
    fetch_tcia(tmp_path, patients=2)
    assert not stand_in.served


def test_a_web_page_is_not_taken_for_the_spreadsheet(tmp_path, stand_in):
    (tmp_path / "mine.xlsx").write_bytes(stand_in.spreadsheet)
    stand_in.spreadsheet, folder = b"<html>Moved</html>", tmp_path / "tcia"
    with pytest.raises(InputError, match=r"Download it from https://doi.org/10.7937/QXK2-QG03"):
        fetch_tcia(folder, patients=1)
    assert not list(folder.glob("*.xlsx"))
    assert len(list(folder.glob("dicom/*/*"))) == 2
    fetch_tcia(folder, patients=1, clinical=tmp_path / "mine.xlsx")
    assert (folder / "clinical.xlsx").read_bytes() == (tmp_path / "mine.xlsx").read_bytes()


def test_no_transfer_starts_without_room_or_beside_another(tmp_path, stand_in, monkeypatch):
    monkeypatch.setattr(archive.shutil, "disk_usage", lambda _: SimpleNamespace(free=2e9))
    with pytest.raises(InputError, match=r"has 2\.0 GB free"):
        fetch_tcia(tmp_path)
    with FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="Another download"):
        fetch_tcia(tmp_path)
    assert not stand_in.served


def test_a_users_folder_is_left_alone(tmp_path, stand_in):
    (tmp_path / "thesis.docx").touch()
    with pytest.raises(InputError, match="holds other files"):
        fetch_tcia(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.docx"]
