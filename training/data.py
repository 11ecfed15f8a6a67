"""Stimuli with gaze, as the cues that the readout sees."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import surprisecli.models
from surprisecli.errors import InputError
from surprisecli.eyetracking.placement.points import Stimulus, gaze_points
from surprisecli.io.images import read_image
from surprisecli.io.kinds import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from surprisecli.io.video_in import Clip
from surprisecli.metrics.gaze import Gaze
from surprisecli.models.learned.cues import ClipCues, still_cues
from surprisecli.models.pictures import fit_frame
from surprisecli.parallel.cores import usable_cores
from surprisecli.parallel.workers import Workers

_SCENE = 40, 30


@dataclass(frozen=True)
class Example:
    """One clip or still."""

    path: Path
    cues: NDArray[np.float16]
    """(analysed frames, planes, rows, columns), mapped from the cache. A still has one frame."""
    flow: NDArray[np.float16]
    """(analysed frames, 2, rows, columns)."""
    scene: NDArray[np.uint8]
    """A thumbnail of the first frame."""
    analysed: NDArray[np.float64]
    """The time of each."""
    frames: NDArray[np.float64]
    """The time of every frame, analysed or not."""
    gaze: Gaze
    """On a still, every time is 0."""

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def kind(self) -> str:
        """Which weights serve it."""
        return "still" if self.is_still else "clip"

    @property
    def is_still(self) -> bool:
        return self.path.suffix.lower() in IMAGE_SUFFIXES


def load_folder(folder: Path, cache: Path) -> list[Example]:
    """Every stimulus in a folder that has gaze in a CSV file of the same stem."""
    suffixes = IMAGE_SUFFIXES | VIDEO_SUFFIXES
    paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in suffixes]
    paths = [path for path in paths if path.with_suffix(".csv").exists()]
    if not paths:
        raise InputError(f"{folder}: has no stimulus with gaze; put NAME.csv beside NAME.mp4")
    with Workers(len(paths), jobs=usable_cores(), scheduler=None) as workers:
        for _, outcome in workers.map(functools.partial(_store, cache=cache), paths, name=str):
            if outcome.error:
                raise outcome.error
    return [_load(path, _place(path, cache)) for path in paths]


def _place(path: Path, cache: Path) -> Path:
    key = hashlib.sha256(_code() + path.read_bytes() + path.with_suffix(".csv").read_bytes())
    return cache / f"{key.hexdigest()}.npz"


@functools.cache
def _code() -> bytes:
    """The source of the models, so that a change to any cue makes the cache stale."""
    folder = Path(surprisecli.models.__file__).parent
    sources = sorted(folder.rglob("*.py"))
    return b"".join(path.read_bytes() for path in sources)


def _load(path: Path, place: Path) -> Example:
    with np.load(place) as facts:
        gaze = Gaze(facts["x"], facts["y"], tuple(facts["size"]), time=facts["time"])
        cues = np.load(place.with_suffix(".npy"), mmap_mode="r")
        times = facts["analysed"], facts["frames"]
        return Example(path, cues, facts["flow"], facts["scene"], *times, gaze)


def _store(path: Path, cache: Path) -> None:
    if (place := _place(path, cache)).exists():
        return
    read = _still if path.suffix.lower() in IMAGE_SUFFIXES else _clip
    stimulus, cues, facts = read(path)
    points = gaze_points([path.with_suffix(".csv")], stimulus)
    time = points.time if stimulus.duration else np.zeros(len(points))
    cache.mkdir(parents=True, exist_ok=True)
    np.save(place.with_suffix(".npy"), np.array(cues, np.float16))
    np.savez(place, x=points.x, y=points.y, time=time, size=stimulus.size, **facts)


_Read = tuple[Stimulus, list, dict[str, Any]]


def _still(path: Path) -> _Read:
    image = read_image(path)
    facts = {"analysed": [0.0], "frames": [0.0], "flow": [], "scene": fit_frame(image, _SCENE)}
    return Stimulus(path.name, (image.shape[1], image.shape[0])), [still_cues(image)], facts


def _clip(path: Path) -> _Read:
    cues, facts = [], {"analysed": [], "frames": [], "flow": []}
    with Clip(path) as clip:
        maker = ClipCues(clip.size)
        for frame in clip.frames():
            facts["frames"].append(frame.time)
            if maker.wants(frame.time):
                picture = clip.picture(frame, maker.size)
                planes, flow = maker.update(picture, frame.time)
                cues.append(planes.astype(np.float16))
                facts["flow"].append(flow.astype(np.float16))
                facts["analysed"].append(frame.time)
                facts.setdefault("scene", fit_frame(picture, _SCENE))
        return Stimulus(path.name, clip.size, frame.time + float(1 / clip.rate)), cues, facts
