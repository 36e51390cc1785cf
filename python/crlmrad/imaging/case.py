"""One patient's scan and masks, paired and checked but not yet read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crlmrad.imaging.acquisition import Acquisition
from crlmrad.imaging.dicom.series import Series
from crlmrad.imaging.refusals import FileError, reading
from crlmrad.imaging.structures import Source
from crlmrad.imaging.volume_files import VolumeScan

Scan = Series | VolumeScan


@dataclass(frozen=True)
class Case:
    """What `load_regions` needs. The result depends only on the content of `files` and `recipe`.

    A case holds paths, which can name the patient: it is not to be written to a result or a log.
    """

    patient: str
    scan: Scan
    sources: tuple[Source, ...]

    @property
    def has_liver(self) -> bool:
        """Whether the headers name a liver; its mask may still prove empty."""
        return any(source.roles.get("liver") for source in self.sources)

    @property
    def files(self) -> tuple[Path, ...]:
        return (*self.scan.files, *(source.file.path for source in self.sources))

    @property
    def recipe(self) -> dict[str, Any]:
        masks = [
            {
                "roles": {role: list(numbers) for role, numbers in source.roles.items()},
                "assumed": source.assumed,
            }
            for source in self.sources
        ]
        return {"frames": self.scan.recipe, "masks": masks}

    @property
    def acquisition(self) -> Acquisition:
        return self.scan.acquisition


def check_fit(scan: Scan, source: Source) -> None:
    """Refuse what the headers show to be wrong with the scan, or with the masks' place on it."""
    refuse_other_frame(source.file.label, source.file.frame_of_reference, scan.frame_of_reference)
    grid = scan.grid
    with reading(source.file.label):
        source.file.check(grid, source.numbers)


def refuse_other_frame(file: str, of_masks: str, of_scan: str) -> None:
    """Coordinates in different frames of reference say nothing about each other."""
    if of_masks and of_scan and of_masks != of_scan:
        raise FileError(
            file,
            "It is in another frame of reference than the CT. "
            "Export the CT that it was drawn on, and anonymise the two together.",
        )
