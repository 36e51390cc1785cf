"""Users' text files, whichever program saved them."""

import gzip
import math
import re
import unicodedata
import zlib
from pathlib import Path

import charset_normalizer

from crlmrad.errors import InputError

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


def folded(text: str) -> str:
    """`text` for comparing: without case, extra space, invisible marks or two forms of accent."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold().split())


def check_file(path: Path, max_mb: int) -> None:
    """Refuse, before reading it, a file that is absent or larger than `max_mb`."""
    if not path.is_file():
        state = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {state}. Correct the path.")
    size_mb = path.stat().st_size / 1e6
    if size_mb > max_mb:
        raise InputError(
            f"{path} holds {size_mb:,.0f} MB; the limit for such a file is {max_mb:,} MB. "
            "Check that it is the right file, and remove what the study does not use."
        )


def read_text(path: Path, max_mb: int) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, perhaps packed as `.gz`."""
    check_file(path, max_mb)
    limit = max_mb * 10**6
    try:
        if path.suffix.lower() == ".gz":
            with gzip.open(path) as stream:
                content = stream.read(limit + 1)
        else:
            content = path.read_bytes()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from error
    if len(content) > limit:
        raise InputError(f"{path} unpacks to over {max_mb:,} MB, the limit for such a file.")
    readings = charset_normalizer.from_bytes(
        content, cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"], threshold=math.inf
    )
    # The library ranks readings by how much they resemble prose, which a table does not.
    decoded = max(readings, key=lambda reading: reading.multi_byte_usage, default=None)
    if decoded is None:
        raise InputError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return str(decoded)
