"""Our NPZ files: arrays and a JSON string `meta`, which open without pickles."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

from surprisecli.version import __version__

FORMAT = 1


def write_npz(path: Path, arrays: Mapping[str, NDArray[Any]], meta: Mapping[str, Any]) -> None:
    """Write whole arrays. `meta` gains the format and the version."""
    text = json.dumps({"format": FORMAT, "version": __version__, **meta})
    with zipfile.ZipFile(path, "w") as archive:
        for key, array in {"meta": np.array(text), **arrays}.items():
            with _member(archive, key) as member:
                npy.write_array(member, array, allow_pickle=False)


def _member(archive: zipfile.ZipFile, key: str) -> IO[bytes]:
    # A bare ZipInfo has a fixed date, so equal results give equal files.
    return archive.open(zipfile.ZipInfo(f"{key}.npy"), "w", force_zip64=True)


class NpzStream:
    """Writes arrays that grow by one frame at a time, without holding them in memory.

    An array's header states its length, so frames wait in nameless files until `finish`.
    """

    def __init__(self, path: Path, meta: Mapping[str, Any]) -> None:
        self._path, self._meta = path, meta
        self._spools: dict[str, tuple[IO[bytes], NDArray[Any]]] = {}
        self._count = 0

    def append(self, frame: Mapping[str, ArrayLike]) -> None:
        """Add one frame to each array."""
        for key, value in frame.items():
            array = np.asarray(value)
            if key not in self._spools:
                self._spools[key] = tempfile.TemporaryFile(dir=self._path.parent), array  # noqa: SIM115
            self._spools[key][0].write(array.tobytes())
        self._count += 1

    def finish(self) -> None:
        """Write the file."""
        write_npz(self._path, {}, self._meta)
        with zipfile.ZipFile(self._path, "a") as archive:
            for key, (spool, first) in self._spools.items():
                shape = (self._count, *first.shape)
                header = {"descr": first.dtype.str, "fortran_order": False, "shape": shape}
                with _member(archive, key) as member:
                    npy.write_array_header_1_0(member, header)
                    spool.seek(0)
                    shutil.copyfileobj(spool, member)

    def close(self) -> None:
        """Release the waiting frames."""
        for spool, _ in self._spools.values():
            spool.close()
