"""One patient's scan and masks, paired and checked but not yet read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crlmrad.imaging.acquisition import Acquisition
from crlmrad.imaging.dicom.series import Series
from crlmrad.imaging.sources import Source, names_in
from crlmrad.imaging.volume_files import VolumeScan
from crlmrad.study.structures import Structures

Scan = Series | VolumeScan


@dataclass(frozen=True)
class Case:
    """What `load_segmented` needs. The result depends only on the content of `files` and `recipe`.

    A case holds paths, which can name the patient: it is not to be written to a result or a log.
    """

    patient: str
    scan: Scan
    sources: tuple[Source, ...]
    structures: Structures

    @property
    def has_liver(self) -> bool:
        """Whether the headers name a liver; its mask may still prove empty."""
        return any("liver" in source.roles for source in self.sources)

    @property
    def names(self) -> str:
        """The names of the patient's structures, for a message."""
        return names_in(self.sources)

    @property
    def files(self) -> tuple[Path, ...]:
        return (*self.scan.files, *(file for source in self.sources for file in source.file.files))

    @property
    def recipe(self) -> dict[str, Any]:
        return {
            "frames": self.scan.recipe,
            "masks": [source.recipe for source in self.sources],
            **self.structures.model_dump(include={"contours", "trust", "ignore"}),
        }

    @property
    def acquisition(self) -> Acquisition:
        return self.scan.acquisition
