"""How a scan was acquired: the only DICOM headers, besides the patient id, that reach a result."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Acquisition:
    """Unknown text is empty and an unknown number is NaN."""

    scanner: str = ""
    kvp: float = math.nan
    slice_thickness_mm: float = math.nan
    kernel: str = ""
