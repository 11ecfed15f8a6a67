"""Reading back the files that `video` and `image` write."""

import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from surprisecli.errors import InputError, naming
from surprisecli.io.files import PathLike
from surprisecli.io.maps_in import decode_map
from surprisecli.io.npz import FORMAT
from surprisecli.io.video_in import Clip
from surprisecli.models.map_set import MapSet


def read_maps(path: PathLike) -> MapSet:
    """Read the NPZ file of a clip or a still, or a clip's lossless map (.mkv), into memory."""
    with naming(path):
        return _read_npz(path) if Path(path).suffix.lower() == ".npz" else _read_video(path)


def _read_npz(path: PathLike) -> MapSet:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            arrays = dict(archive)
        meta, master = json.loads(str(arrays.pop("meta"))), arrays.pop("master")
        newer = meta["format"] > FORMAT
        size = None if newer else tuple(meta.get("display_size") or meta["source"]["size"])
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError("is damaged, or not written by surprisecli; try numpy.load") from error
    if newer:
        raise InputError(f"has the newer format {meta['format']}; upgrade surprisecli")
    time, fixations = arrays.pop("time", None), arrays.pop("fixations", None)
    return MapSet(master, time, size, arrays, fixations, meta)


def _read_video(path: PathLike) -> MapSet:
    maps, times = [], []
    with Clip(path) as video:
        for frame in video.frames():
            if frame.data.format.name != "gray16le":
                raise InputError("is not a lossless map; give an .npz, or the .mkv of the map view")
            maps.append(decode_map(video, frame))
            times.append(frame.time)
    return MapSet(np.array(maps), np.array(times), None)
