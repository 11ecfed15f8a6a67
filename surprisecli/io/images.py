"""Reading a still image as a viewer displays it, and writing PNG and JPEG."""

import contextlib
import ctypes
import logging
import math
import struct
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from surprisecli.arrays import Picture
from surprisecli.errors import InputError
from surprisecli.io.files import PathLike, is_path
from surprisecli.io.kinds import VIDEO_SUFFIXES
from surprisecli.models.pictures import checked_picture

MAX_PIXELS = 300_000_000
"""The largest image that is decoded. The largest phone cameras give 200 million pixels."""
BACKGROUND = (255, 255, 255)
"""What shows through transparent pixels."""

_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "GIF", "TIFF", "WEBP", "JPEG2000", "AVIF")
_MAX_JPEG_SIDE = 65_500
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

ImageSource = PathLike | Picture
"""A file, or a uint8 picture in RGB or gray."""

_log = logging.getLogger(__name__)
_huge_image = threading.Lock()


def read_image(path: PathLike) -> Picture:
    """The image as displayed: upright, opaque, 8-bit RGB of shape (height, width, 3), read-only."""
    return read_reduced(path, pixels=MAX_PIXELS)[0]


def as_picture(image: Any) -> Picture:
    """Read an `ImageSource` if it is a file, and check it if it is an array."""
    return read_image(image) if is_path(image) else checked_picture(image)


def read_reduced(path: PathLike, *, pixels: int) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    """Like `read_image`, but shrunk by a whole factor that leaves at least so many pixels.

    Also gives the displayed (width, height). A JPEG is never decoded at its full size for this.
    """
    with _opened(path) as stored:
        width, height = stored.size
        factor = _spare_factor(stored, pixels)
        stored.draft(None, (width // factor, height // factor))
        stored.load()
        orientation = _orientation(stored)
        image = _opaque(_eight_bit(stored, path))
        if (factor := _spare_factor(image, pixels)) > 1:
            image = image.reduce(factor)
        if orientation in _UPRIGHT:
            image = image.transpose(_UPRIGHT[orientation])
        return np.asarray(image), (height, width) if orientation in range(5, 9) else (width, height)


def read_map(path: Path) -> NDArray[np.float32]:
    """A map that was saved as a picture, as gray from 0 to 1, with all 16 bits if it has them."""
    with _opened(path) as stored:
        if stored.mode.startswith(("I", "F")):
            stored.load()
            turn = _UPRIGHT.get(_orientation(stored))
            values = np.asarray(stored if turn is None else stored.transpose(turn), np.float32)
            return values if stored.mode == "F" else values / np.float32(65535)
    return cv2.cvtColor(read_image(path), cv2.COLOR_RGB2GRAY) / np.float32(255)


def write_image(path: Path, picture: NDArray[np.uint8] | NDArray[np.uint16]) -> None:
    """Write gray or RGB in the format of the path's suffix. Only PNG holds 16 bits."""
    suffix = path.suffix.lower()
    if suffix != ".png" and max(picture.shape[:2]) > _MAX_JPEG_SIDE:
        raise InputError(f"a JPEG holds at most {_MAX_JPEG_SIDE:,} pixels a side; write .png")
    stored = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    encoded, data = cv2.imencode(suffix, stored)
    if not encoded:
        height, width = picture.shape[:2]
        raise InputError(f"{width}x{height} pixels do not fit a {suffix} file; shrink the input")
    path.write_bytes(data.data)


@contextlib.contextmanager
def _opened(path: PathLike) -> Iterator[Image.Image]:
    """Open a still of a bearable size. A fault in decoding it becomes an `InputError`."""
    too_large = f"{path}: more than {MAX_PIXELS // 10**6} megapixels; shrink or crop it first"
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # Pillow remarks on harmless metadata.
            Path(path).open("rb") as file,  # By name, Pillow 11 garbles turned gray TIFFs.
            _within_our_limit(file) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise InputError(too_large)
            if getattr(image, "is_animated", False) and image.format != "MPO":
                if image.format != "TIFF":
                    raise InputError(f"{path}: an animation, not a still; use `surprise video`")
                _log.warning("%s: has several pages; reading the first", path)
            with _quiet_libtiff() if image.format == "TIFF" else contextlib.nullcontext():
                yield image
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        if Path(path).suffix.lower() in VIDEO_SUFFIXES:
            raise InputError(f"{path}: a clip, not a still; use `surprise video`") from None
        raise InputError(
            f"{path}: not a readable image; give a JPEG, PNG, TIFF, WebP, AVIF, BMP, GIF, PNM or "
            "JPEG 2000 file"
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: {error.strerror}; check the path") from error
        raise InputError(f"{path}: damaged or cut short ({error}); get a whole copy") from error


@contextlib.contextmanager
def _within_our_limit(file: IO[bytes]) -> Iterator[Image.Image]:
    """Pillow's limit on size is below ours, and global. It is raised only while a file needs it."""
    with contextlib.ExitStack() as stack:
        try:
            image = Image.open(file, formats=_FORMATS)
        except Image.DecompressionBombError:
            stack.enter_context(_huge_image)
            stack.callback(setattr, Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
            Image.MAX_IMAGE_PIXELS = MAX_PIXELS
            image = Image.open(file, formats=_FORMATS)
        yield stack.enter_context(image)


@contextlib.contextmanager
def _quiet_libtiff() -> Iterator[None]:
    """Pillow reports damage itself, so its libtiff need not print a second line about it."""
    library = ctypes.CDLL(Image.core.__file__)
    with contextlib.ExitStack() as stack:
        if set_handler := getattr(library, "TIFFSetErrorHandler", None):
            set_handler.argtypes, set_handler.restype = [ctypes.c_void_p], ctypes.c_void_p
            stack.callback(set_handler, set_handler(None))
        yield


def _orientation(loaded: Image.Image) -> int:
    """The EXIF turn that is left to do: Pillow turns a TIFF as it loads, and drops the tag."""
    try:
        return loaded.getexif().get(ExifTags.Base.Orientation, 1)
    except (IndexError, SyntaxError, struct.error):  # Viewers ignore damaged metadata too.
        return 1


def _spare_factor(image: Image.Image, pixels: int) -> int:
    """By how much the image can shrink, keeping `pixels` and at least 128 on its short side."""
    return max(1, min(math.isqrt(image.width * image.height // pixels), min(image.size) // 128))


def _eight_bit(image: Image.Image, path: PathLike) -> Image.Image:
    """Scale deep gray to 0-255, where Pillow would clip it. It scales deep color by itself."""
    if not image.mode.startswith(("I", "F")):
        return image
    values, white = np.asarray(image), 1 if image.mode == "F" else 65535
    if not (values.min() >= 0 and values.max() <= white):
        raise InputError(f"{path}: has values outside 0 to {white}; save it with 8 or 16 bits")
    gray = cv2.convertScaleAbs(values.astype(np.float32), alpha=255 / white)
    result = Image.fromarray(gray)
    if "transparency" in image.info:
        result.putalpha(Image.fromarray(values != image.info["transparency"]))
    return result


def _opaque(image: Image.Image) -> Image.Image:
    """RGB, with transparent parts over the background."""
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, BACKGROUND)
        image.paste(layer, mask=layer)
    return image if image.mode == "RGB" else image.convert("RGB")
