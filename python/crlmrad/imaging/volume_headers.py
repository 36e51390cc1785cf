"""Where the voxels of a volume file lie, and what they hold.

NIfTI and Analyze are read by nibabel, which follows their standards; NRRD and MetaImage by ITK.
"""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.imaging.geometry import Grid, same_box
from crlmrad.imaging.limits import MAX_VOXELS, refuse_above
from crlmrad.imaging.remedies import doubt, setting

_NIBABEL = (".nii", ".nii.gz", ".hdr", ".hdr.gz", ".img", ".img.gz")
_ITK = (".nrrd", ".nhdr", ".mha", ".mhd")
SUFFIXES = _NIBABEL + _ITK
_DATA_FILE = re.compile(rb"^(?:ElementDataFile\s*=|data ?file:)\s*(.+?)\s*$", re.MULTILINE)
_MM_PER_UNIT = {1: 1000, 3: 0.001}  # NIfTI's codes for metres and microns
WHICH_FORM = f"Convert it again, or choose with {setting('trust', 'sform')} or `qform`."


@dataclass(frozen=True)
class Volume:
    """The header of a volume. `files` are the header's and, if it has one, the data's.

    `bare` marks the geometry that programs write when they know none. `rival` is where a NIfTI
    file's qform puts the voxels, if that is not where its sform does. `segments` holds 3D Slicer's
    fields; the others are dropped, since converters copy the patient's name into them.
    """

    files: tuple[Path, ...]
    grid: Grid
    channels: int
    bare: bool
    rival: Grid | None = None
    segments: dict[str, str] = field(default_factory=dict)
    recipe = None

    def image(self) -> sitk.Image:
        """The volume on `grid`, with none of the header's other fields."""
        if not self.files[0].name.lower().endswith(_ITK):
            return self.grid.image(self.voxels())
        image = sitk.ReadImage(self.files[0])
        for key in image.GetMetaDataKeys():
            image.EraseMetaData(key)
        return self.grid.locate(image)

    def voxels(self) -> np.ndarray:
        """The values by slice, row, column and, if there are several, channel."""
        path = self.files[0]
        if path.name.lower().endswith(_ITK):
            return np.asarray(_View(sitk.ReadImage(path)))
        stored = _load(path).dataobj
        values = stored.get_unscaled().T.reshape(self.grid.shape)
        if (stored.slope, stored.inter) != (1, 0):
            return values * np.float32(stored.slope) + np.float32(stored.inter)
        return values.astype(values.dtype.newbyteorder("="), copy=False)


class _View:
    """Lets NumPy use an image's memory without a copy, and keeps the image alive meanwhile."""

    def __init__(self, image: sitk.Image) -> None:
        self.image = image
        self.__array_interface__ = sitk.GetArrayViewFromImage(image).__array_interface__


def read_volume_header(path: Path, trust: Collection[str]) -> Volume:
    return _itk_header(path) if path.name.lower().endswith(_ITK) else _nifti_header(path, trust)


def _itk_header(path: Path) -> Volume:
    files = (path, *_data_files(path))
    header = sitk.ImageFileReader()
    header.SetFileName(str(path))
    header.ReadImageInformation()
    refuse_above(math.prod(header.GetSize()) * header.GetNumberOfComponents(), MAX_VOXELS, "voxels")
    grid = _squared(Grid.of(header))
    keys = [key for key in header.GetMetaDataKeys() if re.match(r"Segment\d+_", key)]
    segments = {key: header.GetMetaData(key) for key in keys}
    return Volume(files, grid, header.GetNumberOfComponents(), _is_bare(grid), segments=segments)


def _data_files(path: Path) -> list[Path]:
    """The file that a header names for its voxels, whose content decides the result too."""
    with path.open("rb") as stream:
        named = _DATA_FILE.search(stream.read(1_000_000).partition(b"\n\n")[0])
    if not named or named[1].upper() == b"LOCAL":
        return []
    data = path.parent / named[1].decode()
    if not data.is_file():
        raise InputError(
            "Its voxels are not in one file beside it. Copy that file too, or save it as NIfTI."
        )
    return [data]


def _load(path: Path) -> Any:
    import nibabel

    return nibabel.load(path, mmap=False)


def _nifti_header(path: Path, trust: Collection[str]) -> Volume:
    image = _load(path)
    header, shape = image.header, tuple(map(int, image.shape))
    if len(shape) < 3 or math.prod(shape[3:4]) > 1:
        raise InputError(f"It has {len(shape)} dimensions. Save one three-dimensional volume.")
    channels = math.prod(shape[4:]) * (1 if header.get_data_dtype().kind in "iuf" else 2)
    holders = [image.file_map.get(part) for part in ("header", "image")]
    files = tuple(Path(holder.filename) for holder in holders if holder)
    if not all(file.is_file() for file in files):
        raise InputError("Its .img file is missing. Copy it beside the .hdr file.")
    if "sform_code" not in header:  # Analyze, which has voxel sizes and one fixed orientation
        grid = _grid(shape, image.affine)
        return Volume(files, grid, channels, bool(np.allclose(grid.spacing_mm, 1)))
    scale = _MM_PER_UNIT.get(int(header["xyzt_units"]) % 8, 1)
    has_sform, has_qform = header["sform_code"] > 0, header["qform_code"] > 0
    if not has_sform and not has_qform:
        cause = "Its header has no orientation, so left cannot be told from right."
        doubt(cause, "Convert it again from the original files", "geometry", trust)
    affine = header.get_qform() if has_qform and "qform" in trust else image.affine
    grid, rival = _grid(shape, affine * scale), None
    if has_sform and has_qform and not {"sform", "qform"} & set(trust):
        rival = _rival(grid, _grid(shape, header.get_qform() * scale))
    return Volume(files, grid, channels, _is_bare(grid), rival)


def _rival(sform: Grid, qform: Grid) -> Grid | None:
    """The qform takes its voxel size from pixdim, which programs often leave stale."""
    if np.linalg.det(sform.steps) * np.linalg.det(qform.steps) < 0:
        raise InputError(f"Its sform and qform are mirror images of each other. {WHICH_FORM}")
    steps = qform.steps * (sform.spacing_mm / qform.spacing_mm)[:, None]
    return None if same_box(Grid(qform.shape, qform.origin, steps), sform) else qform


def _grid(shape: tuple[int, ...], affine: np.ndarray) -> Grid:
    lps = affine[:3] * [[-1], [-1], [1]] + 0.0
    return _squared(Grid(shape[2::-1], lps[:, 3], lps[:, :3].T[::-1]))


def _squared(grid: Grid) -> Grid:
    """Axes that rounding has left slightly off square, made square about the volume's centre."""
    directions = grid.steps / grid.spacing_mm[:, None]
    if np.allclose(directions @ directions.T, np.eye(3), atol=1e-6):
        return grid
    left, _, right = np.linalg.svd(directions)
    steps = left @ right * grid.spacing_mm[:, None]
    return Grid(grid.shape, grid.centre - (np.array(grid.shape) - 1) / 2 @ steps, steps)


def _is_bare(grid: Grid) -> bool:
    return bool(np.allclose(np.abs(grid.steps[::-1]), np.eye(3)) and np.allclose(grid.origin, 0))
