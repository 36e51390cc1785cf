"""The largest inputs accepted, all checked from headers except a label map's number of labels."""

from crlmrad.errors import InputError

MAX_VOXELS = 1_000_000_000
MAX_SEGMENTS = 1_000
MAX_SEG_FRAMES = 50_000
MAX_PARTS = 2_000
MAX_ZIPPED_BYTES = 4_000_000_000


def refuse_above(count: int, limit: int, what: str) -> None:
    """Raise `InputError` if a file holds more than `limit` of `what`."""
    if count > limit:
        raise InputError(
            f"It holds {count:,} {what}; the limit is {limit:,}. "
            "Export only the part of the body and the structures that you study."
        )
