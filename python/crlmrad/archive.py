"""The paper's discovery cohort, fetched from the public Imaging Data Commons and TCIA."""

import logging
import shutil
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from crlmrad.compendium import root
from crlmrad.errors import InputError
from crlmrad.tables.reading import read_table
from crlmrad.tasks.locking import alone
from crlmrad.tasks.progress import progress_bar

COLLECTION = "colorectal_liver_metastases"
COLLECTION_PAGE = "https://doi.org/10.7937/QXK2-QG03"
CLINICAL_URL = (
    "https://www.cancerimagingarchive.net/wp-content/uploads/"
    "Colorectal-Liver-Metastases-Clinical-data-April-2023.xlsx"
)
_PATIENTS_AT_ONCE = 10
_MARKER = ".crlmrad-fetch"


def select_series(patients: int | None = None) -> pd.DataFrame:
    """Each patient's CT and expert SEG in the index that idc-index ships; no network is used.

    The collection's other SEGs are automatic ones, and carry an `analysis_result_id`.
    """
    import idc_index_data

    columns = ["PatientID", "Modality", "SeriesInstanceUID", "instanceCount", "series_size_MB"]
    series = pd.read_parquet(
        str(idc_index_data.IDC_INDEX_PARQUET_FILEPATH),
        columns=[*columns, "analysis_result_id"],
        filters=[("collection_id", "==", COLLECTION), ("Modality", "in", ["CT", "SEG"])],
    )
    series = series.loc[series["analysis_result_id"].isna(), columns].sort_values(columns[:2])
    chosen = series["PatientID"].unique()[:patients]
    return series[series["PatientID"].isin(chosen)].reset_index(drop=True)


def fetch_tcia(
    folder: str | Path, *, patients: int | None = None, clinical: Path | None = None
) -> Path:
    """Download the collection, or its first `patients`, and return the paper's study file for it.

    Running it again fetches only the series that are not whole yet. `clinical` is a copy of the
    spreadsheet to use in place of downloading it. An existing study file is left as it is.
    """
    folder = Path(folder)
    if patients is not None and patients < 1:
        raise InputError(f"The number of patients must be at least 1, not {patients}.")
    if find_spec("idc_index") is None:
        raise InputError("Fetching needs idc-index. Install it with `pip install idc-index`.")
    _claim(folder)
    with alone(folder / ".lock", f"Another download into {folder} is running. Wait for it."):
        study = _write_study(folder)
        if clinical:
            _keep_spreadsheet(clinical, folder)
        failures = _fetch_spreadsheet(folder) + _fetch_images(select_series(patients), folder)
    if failures:
        raise InputError("\n".join(failures))
    return study


def _claim(folder: Path) -> None:
    others = folder.is_dir() and any(path.name != "clinical.xlsx" for path in folder.iterdir())
    if folder.is_file() or (others and not (folder / _MARKER).is_file()):
        raise InputError(f"{folder} holds other files. Choose a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).write_text(f"{COLLECTION_PAGE}, CC BY 4.0\n")


def _write_study(folder: Path) -> Path:
    study = folder / "study.yml"
    if not study.exists():
        shutil.copyfile(root() / "data" / "published.csv", folder / "published.csv")
        shutil.copyfile(root() / "data" / "studies" / "tcia-methods.md", folder / "tcia-methods.md")
        text = (root() / "data" / "studies" / "tcia.yml").read_text(encoding="utf-8")
        study.write_text(text.replace("../../tcia/", "").replace("../", ""), encoding="utf-8")
    return study


def _keep_spreadsheet(source: Path, folder: Path) -> None:
    read_table(source, ["Patient-ID", "vital_status", "progression_or_recurrence"])
    if source.suffix.lower() != ".xlsx":
        raise InputError(f"{source} is not the collection's spreadsheet, an .xlsx file.")
    Path(shutil.copyfile(source, folder / ".copy.xlsx")).replace(folder / "clinical.xlsx")


def _fetch_spreadsheet(folder: Path) -> list[str]:
    """What went wrong, if anything: the images are worth fetching either way."""
    import requests

    if (folder / "clinical.xlsx").is_file():
        return []
    download = folder / ".download.xlsx"
    try:
        response = requests.get(CLINICAL_URL, timeout=60)
        response.raise_for_status()
        download.write_bytes(response.content)
        _keep_spreadsheet(download, folder)
    except (requests.RequestException, InputError) as error:
        return [
            f"The clinical spreadsheet could not be fetched ({error}). Download it from "
            f"{COLLECTION_PAGE} and save it as {folder / 'clinical.xlsx'}."
        ]
    finally:
        download.unlink(missing_ok=True)
    return []


def _fetch_images(series: pd.DataFrame, folder: Path) -> list[str]:
    """A series enters `dicom/` only when whole, so a study never reads part of a scan."""
    homes = [
        folder / "dicom" / row["PatientID"] / row["Modality"] for row in series.to_dict("records")
    ]
    series = series.assign(home=homes)
    series = series[
        [not _is_whole(row["home"], row["instanceCount"]) for row in series.to_dict("records")]
    ]
    if series.empty:
        return []
    needed_gb, free_gb = series["series_size_MB"].sum() / 1e3, shutil.disk_usage(folder).free / 1e9
    if needed_gb > free_gb:
        return [f"The images need {needed_gb:.1f} GB more, and {folder} has {free_gb:.1f} GB free."]
    from idc_index import IDCClient

    client, partial, remaining = IDCClient.client(), folder / ".partial", len(series)
    logging.getLogger("idc_index.index").setLevel(logging.WARNING)
    batches = series.groupby(series["PatientID"].factorize()[0] // _PATIENTS_AT_ONCE)
    with progress_bar("Downloading", series["series_size_MB"].sum()) as bar:
        for _, batch in batches:
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            client.download_from_selection(
                str(partial),
                seriesInstanceUID=list(batch["SeriesInstanceUID"]),
                dirTemplate="%SeriesInstanceUID",
                show_progress_bar=False,
            )
            # idc-index logs a failed transfer and returns as usual, so the files are counted.
            arrived = [
                row
                for row in batch.to_dict("records")
                if _is_whole(partial / row["SeriesInstanceUID"], row["instanceCount"])
            ]
            for row in arrived:
                shutil.rmtree(row["home"], ignore_errors=True)
                row["home"].parent.mkdir(parents=True, exist_ok=True)
                (partial / row["SeriesInstanceUID"]).rename(row["home"])
            remaining -= len(arrived)
            bar.update(batch["series_size_MB"].sum())
            if not arrived:
                break  # The archive is out of reach.
    shutil.rmtree(partial)
    if not remaining:
        return []
    return [
        f"{remaining} series have not arrived whole. Check the connection, "
        "and run the same command again to resume."
    ]


def _is_whole(folder: Path, files: int) -> bool:
    return len(list(folder.glob("*.dcm"))) == files
