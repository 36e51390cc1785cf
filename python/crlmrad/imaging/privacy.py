"""What may be printed about a file.

Exports put patients' names in folder names, file names and descriptions, and UIDs lead back to the
archive. So messages name a DICOM file by its kind and series number, and never by those.
"""

import hashlib
import re
from pathlib import Path

from pydicom import Dataset

from crlmrad.imaging.folders import Stored

_PLAIN_FILE_NAME = re.compile(
    r"(?:\d{1,5}(?!\d)|[-_. ]|segmentation|seg|rtstruct|rtss|rs|ct|image|img|im|slice|dcm|i){1,8}",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d+\D\d+\D\d+")
# Phantoms are given such names, and hiding them would hide the structures.
_NOT_NAMES = {"liver", "lesion", "tumor", "tumour"}
_ORDINARY_WORD = re.compile(
    r"ct|gtv|ctv|ptv|nii|gz|n?hdr|nrrd|mh[ad]|img|z?raw|dcm|dicom|zip|rar|tar|tgz|mm|portal|venous"
    r"|(?:liver|lesion|tumou?r|met|vessel|mask|label|image|volume|scan|seg|roi|margin)s?"
    r"|segmentation|rtstruct|livertumor|arterial|remnant|spleen",
    re.IGNORECASE,
)


def listed_name(path: Path | Stored) -> str:
    """The name of a file that the user listed, without its folder.

    Such names are often built from the patient's, so dates, long numbers and all but a few
    ordinary words become `*`.
    """

    def shown(word: re.Match[str]) -> str:
        return word[0] if _ORDINARY_WORD.fullmatch(word[0]) else "*"

    return re.sub(
        r"[^\W\d_]{2,}|[^\x00-\x7f]|\d{6,}|\d{1,4}[-._]\d\d?[-._]\d{2,4}", shown, path.name
    )


def file_label(description: str, path: Stored) -> str:
    """`description`, with the file's name if that is plainly a counter such as `IM0012.dcm`."""
    plain = _PLAIN_FILE_NAME.fullmatch(path.name) and not _DATE.search(path.name)
    return f"{description} ({path.name})" if plain else description


def pseudonym(uid: str) -> str:
    """A stand-in for `uid` that can be compared but not looked up; empty for no UID."""
    return hashlib.sha256(uid.encode()).hexdigest()[:16] if uid else ""


def without_identity(text: str, dataset: Dataset) -> str:
    """`text` with `*` for each part of the patient's name and for the birth date."""
    words = set(re.findall(r"[^\W\d_]{2,}", str(dataset.get("PatientName", "")).lower()))
    for word in words - _NOT_NAMES:
        # A short name is hidden only as a word of its own: "Li" must not spoil "Liver".
        pattern = word if len(word) > 4 else rf"(?<![^\W\d_]){word}(?![^\W\d_])"
        text = re.sub(pattern, "*", text, flags=re.IGNORECASE)
    born = str(dataset.get("PatientBirthDate") or "")
    return text.replace(born, "*") if born else text
