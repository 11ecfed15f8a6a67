"""Checking and resizing the pictures and frames that models are given."""

import functools
import math
from typing import Any

import numpy as np

from surprisecli.arrays import Picture
from surprisecli.errors import InputError


class WorkingFrame(np.ndarray):
    """A frame at the working size that remembers the (width, height) at which it is displayed.

    Arrays that are cut or computed from it do not.
    """

    display_size: tuple[int, int] | None = None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array


@functools.cache
def reuse_freed_memory() -> None:
    """Allocate and free one large block, as any large array would.

    After that, glibc keeps smaller blocks for reuse. Otherwise it hands each picture's arrays back
    to the system, and the page faults add a fifth to the time.
    """
    bytes(16 << 20)


def display_size_of(frame: Picture) -> tuple[int, int]:
    """The (width, height) at which a frame is displayed."""
    return getattr(frame, "display_size", None) or checked_picture(frame).shape[1::-1]


def checked_picture(image: Picture) -> Picture:
    """The picture as a contiguous array. Its range is never guessed: it must be uint8."""
    reuse_freed_memory()
    image = np.ascontiguousarray(image)
    gray_or_rgb = image.ndim >= 2 and image.shape[2:] in ((), (3,))
    if image.dtype != np.uint8 or not gray_or_rgb or not image.size:
        raise InputError(
            f"the picture is {image.dtype} {image.shape}; "
            "give uint8, (height, width, 3) for RGB or (height, width) for gray"
        )
    return image


def checked_time(time: float, *, after: float) -> float:
    """A frame's time in seconds, which must be later than that of the frame before."""
    if not after < time < math.inf:
        raise InputError(f"the time is {time} after {after}; give rising times in seconds")
    return float(time)


def fit_frame(frame: Picture, size: tuple[int, int]) -> Picture:
    """An RGB or gray frame as RGB at this (width, height)."""
    if frame.shape == (size[1], size[0], 3):
        return frame
    import cv2  # Clips from files arrive at the working size, and need not wait for this import.

    # Bilinear steps of a half at most miss no pixel, and beat OpenCV's averaging on speed.
    fitted = frame
    while (now := fitted.shape[1::-1]) != size:
        step = [max(side // 2, goal) for side, goal in zip(now, size, strict=True)]
        fitted = np.asarray(cv2.resize(fitted, step, interpolation=cv2.INTER_LINEAR), np.uint8)
    return np.asarray(fitted if fitted.ndim == 3 else cv2.cvtColor(fitted, cv2.COLOR_GRAY2RGB))
