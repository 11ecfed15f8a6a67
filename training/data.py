"""Stimuli with gaze, as the cues that the readout sees."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path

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


@dataclass(frozen=True)
class Example:
    """One clip or still."""

    path: Path
    cues: NDArray[np.float16]
    """(analysed frames, planes, rows, columns), mapped from the cache. A still has one."""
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
    return [_load(path, cache) for path in paths]


def _load(path: Path, cache: Path) -> Example:
    key = hashlib.sha256(_code() + path.read_bytes() + path.with_suffix(".csv").read_bytes())
    cues_file = cache / f"{key.hexdigest()}.npy"
    facts_file = cues_file.with_suffix(".npz")
    if not facts_file.exists():
        read = _still if path.suffix.lower() in IMAGE_SUFFIXES else _clip
        stimulus, cues, analysed, frames = read(path)
        points = gaze_points([path.with_suffix(".csv")], stimulus)
        time = points.time if stimulus.duration else np.zeros(len(points))
        cache.mkdir(parents=True, exist_ok=True)
        np.save(cues_file, np.array(cues, np.float16))
        gaze = {"x": points.x, "y": points.y, "time": time, "size": stimulus.size}
        np.savez(facts_file, analysed=analysed, frames=frames, **gaze)
    with np.load(facts_file) as facts:
        gaze = Gaze(facts["x"], facts["y"], tuple(facts["size"]), time=facts["time"])
        cues = np.load(cues_file, mmap_mode="r")
        return Example(path, cues, facts["analysed"], facts["frames"], gaze)


@functools.cache
def _code() -> bytes:
    """The source of the models, so that a change to any cue makes the cache stale."""
    folder = Path(surprisecli.models.__file__).parent
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))


_Read = tuple[Stimulus, list[NDArray], list[float], list[float]]


def _still(path: Path) -> _Read:
    image = read_image(path)
    return Stimulus(path.name, (image.shape[1], image.shape[0])), [still_cues(image)], [0.0], [0.0]


def _clip(path: Path) -> _Read:
    cues, analysed, frames = [], [], []
    with Clip(path) as clip:
        maker = ClipCues(clip.size)
        for frame in clip.frames():
            frames.append(frame.time)
            picture = clip.picture(frame, maker.size)
            if maker.wants(picture, frame.time):
                analysed.append(frame.time)
                cues.append(maker.update(picture, frame.time).astype(np.float16))
        duration = frames[-1] + float(1 / clip.rate)
        return Stimulus(path.name, clip.size, duration), cues, analysed, frames
