import io

import h5py
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from crlmrad.imaging.liver import network

FLAT, CUBE = (3, 3, 1), (3, 3, 3)
# The published network's kernels, with fewer channels.
KERNELS = [
    *[(*FLAT, 1, 2), (*CUBE, 2, 3)],
    *[(*FLAT, 3, 2), (*CUBE, 2, 3)] * 2,
    *[(*CUBE, 3, 3)] * 2,
    *[(*CUBE, 6, 2), (*FLAT, 2, 3)] * 3,
    (1, 1, 1, 3, 1),
]


def as_keras_defines_it(volume, layers):
    """Layer by layer, whole, in float64: upsampling repeats voxels and then averages them."""
    layers = iter(layers)

    def windows(x, shape):
        return sliding_window_view(x, shape, axis=(0, 1, 2))

    def convolve(x, first=False):
        if not first:
            x = (x - x.mean((0, 1, 2))) / (x.std((0, 1, 2)) + 1e-7)
            x = np.maximum(x, 0.01 * x)
        kernel, bias = next(layers)
        padded = np.pad(x, [(size // 2,) * 2 for size in (*kernel.shape[:3], 0)])
        return np.einsum("xyzcijk,ijkco->xyzo", windows(padded, kernel.shape[:3]), kernel) + bias

    down = [convolve(convolve(volume[..., None], first=True))]
    for _ in range(3):
        down.append(convolve(convolve(windows(down[-1], CUBE)[::3, ::3, ::3].max((4, 5, 6)))))
    x = down.pop()
    for skip in reversed(down):
        x = windows(x.repeat(3, 0).repeat(3, 1).repeat(3, 2), CUBE).mean((4, 5, 6))
        cut = (len(skip) - len(x)) // 2
        x = convolve(convolve(np.concatenate([skip[cut:-cut, cut:-cut, cut:-cut], x], axis=3)))
    return expit(convolve(x))[..., 0]


def test_the_forward_pass_in_slabs_equals_the_plain_definition(monkeypatch):
    random = np.random.default_rng(1)
    layers = [(random.normal(size=shape), random.normal(size=shape[-1])) for shape in KERNELS]
    stored = io.BytesIO()
    with h5py.File(stored, "w") as file:
        names = [f"conv3d_{number + 1}" for number in range(len(layers))]
        file.attrs["layer_names"] = np.array(["input_1", *names], "S")
        for name, (kernel, bias) in zip(names, layers, strict=True):
            file[f"{name}/kernel"], file[f"{name}/bias"] = np.float32(kernel), np.float32(bias)
            file[name].attrs["weight_names"] = np.array(["kernel", "bias"], "S")
    volume = random.uniform(-0.5, 0.5, (81, 54, 54))

    monkeypatch.setattr(network, "_SLAB_VOXELS", 12_000)
    found = network.liver_probability(volume, stored.getvalue())
    expected = as_keras_defines_it(volume, layers)
    assert expected.std() > 0.05
    np.testing.assert_allclose(found, expected, atol=1e-3)
