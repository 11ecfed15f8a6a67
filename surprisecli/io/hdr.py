"""HDR video to SDR, with reference white (203 cd/m^2, ITU-R BT.2408) just under full white.

FFmpeg's own conversion leaves faces and paper dark, as it keeps room for the brightest highlights.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from surprisecli.jit import kernel

PQ, HLG = 16, 18
"""FFmpeg's numbers for the two transfer curves of ITU-R BT.2100."""

_WHITE = 203
_STEPS = 4096
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_CODES = np.rint(255 * np.linspace(0, 1, _STEPS) ** (2 / 2.4)).astype(np.uint8)  # By root of light.


@functools.cache
def _light(curve: int) -> NDArray[np.float32]:
    """The light of each signal level, in units of reference white."""
    signal = np.linspace(0, 1, _STEPS)
    if curve == PQ:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10_000 * ratio ** (16384 / 2610)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal > 0.5, bright, signal**2 / 3) ** 1.2
    return (nits / _WHITE).astype(np.float32)


@kernel
def _tone_map(
    signal: NDArray[np.uint16], light: NDArray[np.float32], out: NDArray[np.uint8]
) -> None:
    for i in range(0, len(signal), 3):
        r, g, b = light[signal[i] >> 4], light[signal[i + 1] >> 4], light[signal[i + 2] >> 4]
        for c in range(3):
            mix = _BT2020_TO_BT709[c]
            value = max(mix[0] * r + mix[1] * g + mix[2] * b, np.float32(0))
            # Highlights roll off toward 1, from one half on and with no kink.
            value = min(value, np.float32(1) - np.float32(0.25) / max(value, np.float32(0.5)))
            out[i + c] = _CODES[np.uint32(np.sqrt(value) * np.float32(_STEPS - 1))]


def to_sdr(signal: NDArray[np.uint16], curve: int) -> NDArray[np.uint8]:
    """BT.709 RGB from 16-bit BT.2020 RGB that has this transfer curve."""
    out = np.empty(signal.shape, np.uint8)
    _tone_map(signal.ravel(), _light(curve), out.ravel())
    return out
