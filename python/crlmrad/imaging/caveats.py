"""The warnings about images that bear on a study's results, in words for its report."""

_BY_PHRASE = {
    "compressed with loss": "Some scans were compressed with loss, which changes their texture.",
    "not Hounsfield units": "Some scans were measured although not in Hounsfield units.",
    "were resampled": "Some outlines were drawn on another grid and resampled to the CT.",
    "which were interpolated": "Some outlines skipped slices and were interpolated between them.",
    "A slice is missing": "Some scans had missing or uneven slices, which were interpolated.",
    "is misplaced": "Some outlines were measured although they seem to be misplaced.",
    "but not used": "Some outlined structures that may be lesions were not counted as lesions.",
}


def caveat_for(warning: str) -> str:
    """The report's sentence for one patient's `warning`; empty if it needs none."""
    return next((words for phrase, words in _BY_PHRASE.items() if phrase in warning), "")
