"""The U-Net's forward pass, in PyTorch.

It has four levels, each three times coarser than the last, with two convolutions on the way down
and two on the way up. Every convolution but the first reads channels that were standardised over
the whole volume and passed through a leaky ReLU. Volumes are (x, y, z, channel), in RAS.
"""

import io
from collections.abc import Iterator, Sequence

import h5py
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

INPUT_SHAPE = (189, 162, 162)
OUTPUT_SHAPE = (163, 136, 136)
"""The middle of the input, which is all that the network labels."""

_LEVELS = 4
_POOLING = 3
_LEAK = 0.01
_EPSILON = 1e-7
# Worked on whole, the finest level would take several GB; in slabs, only its results are held.
_SLAB_VOXELS = 200_000

Layer = tuple[Tensor, Tensor]


def liver_probability(volume: np.ndarray, weights: bytes) -> np.ndarray:
    """The probability of liver, in `OUTPUT_SHAPE`, from a prepared volume of `INPUT_SHAPE`."""
    layers = _layers(weights)
    with torch.inference_mode():
        path = torch.from_numpy(volume.astype(np.float32))[..., None]
        skipped: list[Tensor] = []
        for level in range(_LEVELS - 1):
            path = _convolved([_activated(path) if level else path], next(layers))
            # Each step up loses a voxel on every side, so the skip keeps only what will match.
            border = (_POOLING ** (_LEVELS - 1 - level) - 1) // 2
            path = _descended(_activated(path), next(layers), border, skipped)
        for _ in range(2):
            path = _convolved([_activated(path)], next(layers))
        while skipped:
            path = _convolved(
                [_activated(skipped.pop()), _activated(_upsampled(path))], next(layers)
            )
            path = _convolved([_activated(path)], next(layers))
        return _convolved([_activated(path)], next(layers)).sigmoid_()[..., 0].numpy()


def _layers(weights: bytes) -> Iterator[Layer]:
    """Each convolution's kernel and bias, in the order of use."""
    with h5py.File(io.BytesIO(weights)) as file:
        for name in file.attrs["layer_names"]:
            if name.startswith(b"conv3d"):
                layer = file[name]
                kernel, bias = (torch.from_numpy(layer[n][()]) for n in layer.attrs["weight_names"])
                yield kernel.permute(4, 3, 0, 1, 2), bias


def _activated(volume: Tensor) -> Tensor:
    """Standardise each channel, then apply the leaky ReLU, in place."""
    planes = volume.flatten(1, 2)
    volume -= planes.mean(1).mean(0)
    variance = torch.stack([plane.square().mean(0) for plane in planes]).mean(0)
    volume /= variance.sqrt() + _EPSILON
    return functional.leaky_relu_(volume, _LEAK)


def _convolved(parts: Sequence[Tensor], layer: Layer) -> Tensor:
    result = torch.empty(*parts[0].shape[:3], len(layer[1]))
    for start, slab in _slabs(parts, layer):
        result[start : start + len(slab)] = slab
    return result


def _descended(volume: Tensor, layer: Layer, border: int, skipped: list[Tensor]) -> Tensor:
    """The convolution, max-pooled. `skipped` gains it unpooled, without its `border`."""
    skip = torch.empty(*(size - 2 * border for size in volume.shape[:3]), len(layer[1]))
    pooled = []
    for start, slab in _slabs([volume], layer):
        pooled.append(_channels_last(functional.max_pool3d(_batch(slab), _POOLING)))
        for place, plane in enumerate(slab, start - border):
            if 0 <= place < len(skip):
                skip[place] = plane[border:-border, border:-border]
    skipped.append(skip)
    return torch.cat(pooled)


def _slabs(parts: Sequence[Tensor], layer: Layer) -> Iterator[tuple[int, Tensor]]:
    """The convolution of the joined channels of `parts`, padded with zeros to keep their shape.

    It comes in slabs along x that can be pooled, each with the index of its first plane.
    """
    kernel, bias = layer
    length, *plane = parts[0].shape[:3]
    reach, *sides = (size // 2 for size in kernel.shape[2:])
    step = _POOLING * max(_SLAB_VOXELS // (_POOLING * plane[0] * plane[1]), 1)
    for start in range(0, length, step):
        stop = min(start + step, length)
        low, high = max(start - reach, 0), min(stop + reach, length)
        slab = torch.zeros(stop - start + 2 * reach, *plane, kernel.shape[1])
        filled = slab[low - start + reach : high - start + reach]
        torch.cat([part[low:high] for part in parts], dim=-1, out=filled)
        convolved = functional.conv3d(_batch(slab), kernel, bias, padding=(0, *sides))
        yield start, _channels_last(convolved)


def _upsampled(volume: Tensor) -> Tensor:
    """Linear interpolation between the coarse voxels' centres, and not beyond the outer ones."""
    size = [_POOLING * (length - 1) + 1 for length in volume.shape[:3]]
    return _channels_last(
        functional.interpolate(_batch(volume), size, mode="trilinear", align_corners=True)
    )


def _batch(volume: Tensor) -> Tensor:
    return volume[None].permute(0, 4, 1, 2, 3)


def _channels_last(batch: Tensor) -> Tensor:
    return batch[0].permute(1, 2, 3, 0).contiguous()
