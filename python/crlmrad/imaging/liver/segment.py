"""Draw the liver on a CT."""

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from crlmrad.errors import InputError
from crlmrad.imaging.liver import view
from crlmrad.imaging.liver.anatomy import can_hold_liver, is_liver
from crlmrad.imaging.liver.network import OUTPUT_SHAPE, liver_probability
from crlmrad.imaging.liver.weights import Folder, read_weights

_NEIGHBOURS = ndimage.generate_binary_structure(3, 2)


def segment_liver(image: sitk.Image, weights: Folder = None) -> sitk.Image:
    """The liver with its lesions, as zeros and ones on the grid of a CT in Hounsfield units.

    The mask is empty if the scan shows no liver, or under 300 ml of one. `weights` is a folder that
    `crlmrad fetch liver` filled; the installation's own is the default. The network is that of
    Tang et al. (2020), doi:10.1007/s00259-020-04800-3.
    """
    if not isinstance(image, sitk.Image) or (
        (image.GetDimension(), image.GetNumberOfComponentsPerPixel()) != (3, 1)
    ):
        raise InputError("`image` must be a 3D SimpleITK image of a CT, as `read_image` returns.")
    network, whole = read_weights(weights), view.overview(image)
    slices = view.abdomen(sitk.GetArrayViewFromImage(whole))
    liver = _liver_in(image, whole, slices, network)
    if liver is not None and (better := _recentred(liver, slices, whole.GetDepth())) != slices:
        liver = _liver_in(image, whole, better, network)
    if liver is None:
        empty = sitk.Image(image.GetSize(), sitk.sitkUInt8)
        empty.CopyInformation(image)
        return empty
    # The overview drops what is left of a last 3 mm, where a liver may still go on.
    padded = sitk.ZeroFluxNeumannPad(liver, [1] * 3, [1] * 3)
    # In bytes: a thin-slice scan of the whole body would take gigabytes as floats.
    return sitk.Resample(padded * 255, image, outputPixelType=sitk.sitkUInt8) > 127


def _liver_in(
    image: sitk.Image, whole: sitk.Image, slices: range, network: bytes
) -> sitk.Image | None:
    """The probability of the one piece that is the liver, if `slices` of the overview hold it."""
    slab = sitk.GetArrayViewFromImage(whole)[slices.start : slices.stop]
    if not can_hold_liver(slab, body := view.body_in(slab)):
        return None
    trunk = view.trunk_view(image, whole, slices, body)
    hu = sitk.GetArrayFromImage(trunk)
    probability = view.from_network(liver_probability(view.to_network(hu), network), hu.shape)
    # An opening, to cut thin bridges to the heart or the stomach.
    core = view.largest_part(ndimage.binary_erosion(probability > 0.5, _NEIGHBOURS, border_value=1))
    liver = ndimage.binary_dilation(core, _NEIGHBOURS)
    if not is_liver(liver, hu):
        return None
    probability = np.where(liver | (probability <= 0.5), probability, 0)
    probability[ndimage.binary_fill_holes(liver) & ~liver] = 1
    found = sitk.GetImageFromArray(probability)
    found.CopyInformation(trunk)
    return found


def _recentred(liver: sitk.Image, slices: range, count: int) -> range:
    """`slices`, or if they cut the liver where the scan goes on, as many as fit around it."""
    filled = slices.start + np.flatnonzero(sitk.GetArrayViewFromImage(liver).max((1, 2)) > 0.5)
    if not (0 < slices.start == filled[0] or filled[-1] + 1 == slices.stop < count):
        return slices
    most = OUTPUT_SHAPE[2]
    start = int(np.clip((filled[0] + filled[-1] - most) // 2, 0, count - most))
    return range(start, start + most)
