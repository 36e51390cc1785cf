"""What may be printed about a file.

Exports put patients' names in folder names, file names and descriptions, and UIDs lead back to the
archive. So messages name a DICOM file by its kind and series number, and never by those.
"""

import hashlib
import re
from pathlib import Path

from pydicom import Dataset

_PLAIN_FILE_NAME = re.compile(
    r"(?:\d{1,5}(?!\d)|[-_. ]|segmentation|seg|rtstruct|rtss|rs|ct|image|img|im|slice|dcm|i){1,8}",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d+\D\d+\D\d+")
# Phantoms are given such names, and hiding them would hide the structures.
_NOT_NAMES = {"liver", "lesion", "tumor", "tumour"}
_ORDINARY_WORD = re.compile(
    r"ct|gtv|nii|gz|nrrd|mha|dcm|(?:liver|lesion|tumou?r|vessel|mask|label|image|volume|seg)s?"
    r"|segmentation",
    re.IGNORECASE,
)


def listed_name(path: Path) -> str:
    """The name of a file that the user listed, without its folder.

    Converters build such names from headers, so capitalised words and dates become `*`.
    """

    def shown(word: re.Match[str]) -> str:
        return word[0] if word[0].islower() or _ORDINARY_WORD.fullmatch(word[0]) else "*"

    return re.sub(r"[^\W\d_]{2,}|\d{8,}|\d{1,4}[-.]\d\d[-.]\d{2,4}", shown, path.name)


def file_label(description: str, path: Path) -> str:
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
