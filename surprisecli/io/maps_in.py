"""Reading anyone's maps: arrays, a map video, an image, or a folder of images."""

import contextlib
import functools
import itertools
import json
import logging
import math
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.errors import InputError
from surprisecli.io.files import PathLike
from surprisecli.io.images import read_image, read_map
from surprisecli.io.kinds import IMAGE_SUFFIXES
from surprisecli.io.map_colors import values_of_colors
from surprisecli.io.video_in import Clip, Frame

MAX_CELLS = 8192 * 8192
"""In one map of an array."""

_SPARE_SECONDS = 0.1

_log = logging.getLogger(__name__)


class _Entry(NamedTuple):
    stamp: float
    """A time, or a frame number."""
    load: Callable[[], Floats32]


class MapFile:
    """Maps that are read once, in step with a stimulus's frames, inside a `with` block.

    A single map holds for the whole stimulus. Maps with times of their own are matched by time,
    and others by frame number. Maps that do not cover the clip, or outlast it, are refused.
    """

    def __init__(self, path: PathLike, stimulus: str, clip: Clip | None = None) -> None:
        path = Path(path)
        self._path, self._stimulus = path, stimulus
        self._period = float(1 / clip.rate) if clip else 0.0
        self._by_time = False
        with contextlib.ExitStack() as stack, self._faults():
            self._entries = iter(self._open(clip, stack))
            self._next = next(self._entries, None)
            if self._next is None:
                raise InputError(f"{path}: holds no map; give arrays, a video or images")
            self._current, self._step = self._next, self._period
            self._next = next(self._entries, None)
            self._single = not (self._next or self._by_time or path.is_dir())
            self._stack = stack.pop_all()

    def __enter__(self) -> "MapFile":
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def only(self) -> Floats32:
        """The map of a still."""
        if self._next:
            raise InputError(
                f"{self._path}: has several maps, but a still needs one; give an image"
            )
        return self._current.load()

    def seek(self, frame: Frame) -> Callable[[], Floats32]:
        """Move on to the map that is shown with a frame, and give the function that decodes it."""
        slack = self._period / 4 if self._by_time else 0  # Containers round their times.
        place = (frame.time if self._by_time else frame.number) + slack
        with self._faults():
            while self._next and self._next.stamp <= place:
                self._step = self._next.stamp - self._current.stamp
                self._current, self._next = self._next, next(self._entries, None)
        stamp = self._current.stamp
        if stamp > place:
            raise InputError(f"{self._path}: its maps begin at {stamp:g} s; pass --start {stamp:g}")
        lasts = self._step + _SPARE_SECONDS if self._by_time else 0
        if place > stamp + lasts and not (self._next or self._single):
            end = f"{stamp:g} s" if self._by_time else f"frame {stamp:g}"
            raise InputError(
                f"{self._path}: its maps end at {end}, before {self._stimulus} does; "
                "give a map for each frame, or score a part with --end"
            )
        return self._current.load

    def check_end(self) -> None:
        """Refuse maps that go on after the clip's last frame: they belong to something else."""
        reach = self._current.stamp + (self._period + _SPARE_SECONDS if self._by_time else 0)
        with self._faults():
            rest = itertools.chain(filter(None, [self._next]), self._entries)
            if any(entry.stamp > reach for entry in rest):
                raise InputError(
                    f"{self._path}: its maps go on after the end of {self._stimulus}; "
                    "give that clip's own maps, as (frames, rows, columns)"
                )

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"{self._path}: is damaged or no NumPy file ({error}); save it with numpy.savez"
            ) from error

    def _open(self, clip: Clip | None, stack: contextlib.ExitStack) -> Iterable[_Entry]:
        path, suffix = self._path, self._path.suffix.lower()
        if path.is_dir() or suffix in IMAGE_SUFFIXES:
            files = _numbered_images(path) if path.is_dir() else [path]
            loaders = (functools.partial(_read_picture, file) for file in files)
            return itertools.starmap(_entry, enumerate(loaders))
        if suffix == ".npy":
            return _arrays(stack.enter_context(path.open("rb")), path, None)
        if suffix == ".npz":
            return self._archive(stack.enter_context(zipfile.ZipFile(path)), stack)
        video = stack.enter_context(Clip(path))
        # Programs often write their maps at a rate of their own.
        self._by_time = not (
            clip and video.rate != clip.rate and video.frames_between() == clip.frames_between()
        )
        if not self._by_time:
            _log.info("%s: has the clip's frames at another rate; matching them one to one", path)
        decode = functools.partial(decode_map, video)
        return (
            _entry(f.time if self._by_time else f.number, functools.partial(decode, f))
            for f in video.frames()
        )

    def _archive(self, archive: zipfile.ZipFile, stack: contextlib.ExitStack) -> Iterable[_Entry]:
        def small(key: str) -> NDArray[Any] | None:
            return npy.read_array(archive.open(f"{key}.npy")) if key in keys else None

        keys = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
        maps = ["master"] if "master" in keys else [k for k in keys if k not in ("time", "meta")]
        if len(maps) != 1:
            raise InputError(
                f"{self._path}: holds {', '.join(keys) or 'nothing'}; name the maps `master`"
            )
        with contextlib.suppress(ValueError, TypeError, KeyError):  # Only our own files say.
            source = Path(json.loads(str(small("meta")))["source"])
            if source.stem != Path(self._stimulus).stem:
                _log.warning("%s: was made from %s, not %s", self._path, source, self._stimulus)
        times = small("time")
        self._by_time = times is not None
        return _arrays(stack.enter_context(archive.open(f"{maps[0]}.npy")), self._path, times)


def _entry(stamp: float, load: Callable[[], Floats32]) -> _Entry:
    return _Entry(stamp, functools.cache(load))


def _arrays(file: IO[bytes], path: Path, times: NDArray[Any] | None) -> Iterator[_Entry]:
    """The maps in an NPY stream, of which one at a time is in memory."""
    old = npy.read_magic(file) == (1, 0)
    whole, fortran, kind = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
    shape = whole
    if (len(whole) == 4 and 1 in (whole[1], whole[3])) or whole[2:] == (1,):  # A lone channel.
        shape = whole[:-1] if whole[-1] == 1 else whole[:1] + whole[2:]
    cells = math.prod(shape[-2:])
    if len(shape) not in (2, 3) or kind.kind not in "biuf" or not 0 < cells <= MAX_CELLS:
        raise InputError(
            f"{path}: its maps are {kind} {whole}; give numbers as (rows, columns) or "
            f"(frames, rows, columns), with at most {MAX_CELLS:,} cells in a map"
        )
    count = math.prod(shape[:-2])
    if times is not None and (times.shape != (count,) or not _rising(times.astype(float))):
        raise InputError(f"{path}: `time` does not fit its {count} maps; give rising seconds")
    if fortran:  # The frames are interleaved in the file.
        maps: Iterable[NDArray[Any]] = (
            np.frombuffer(file.read(), kind).reshape(shape, order="F").reshape(-1, *shape[-2:])
        )
    else:
        chunks = (file.read(cells * kind.itemsize) for _ in range(count))
        maps = (np.frombuffer(chunk, kind).reshape(shape[-2:]) for chunk in chunks)
    for number, values in enumerate(maps):
        stamp = number if times is None else float(times[number])
        yield _entry(stamp, functools.partial(_single_precision, values))


def _rising(times: NDArray[np.float64]) -> bool:
    return bool(np.isfinite(times).all() and (np.diff(times) > 0).all())


def _single_precision(values: NDArray[Any]) -> Floats32:
    with np.errstate(over="ignore"):  # Infinity is refused when it is scored.
        return values.astype(np.float32, order="C")


def _numbered_images(folder: Path) -> list[Path]:
    """A folder's images in the order of their numbers, with or without leading zeros."""
    images = (path for path in folder.glob("[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES)
    return sorted(images, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name))


def _read_picture(path: Path) -> Floats32:
    gray = read_map(path)
    if not 0 <= gray.min() <= gray.max() <= 1:  # Such floats are a map, but no picture.
        return gray
    picture = read_image(path)
    return values_of_colors(picture, str(path)) if np.diff(picture).any() else gray


def decode_map(video: Clip, frame: Frame) -> Floats32:
    """The values, from 0 to 1, in a frame of a map video."""
    layout = frame.data.format
    if layout.name.startswith("gray") and layout.components[0].bits > 8:
        return np.divide(frame.data.to_ndarray(format="gray16le"), 65535, dtype=np.float32)
    return values_of_colors(video.picture(frame), video.name)
