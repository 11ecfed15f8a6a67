"""The planes that the readout sees, for a clip and for a still."""

import itertools
import math

import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.models.learned.activity import ACTIVITY_PLANES, Activity, Average, coordinates
from surprisecli.models.learned.appearance import (
    APPEARANCE_PLANES,
    SKIN,
    Appearance,
    View,
    pooled,
    view_of,
)
from surprisecli.models.learned.faces import CORES, FACE_PLANES, face_evidence
from surprisecli.models.learned.figures import FIGURE_PLANES, figure_cues
from surprisecli.models.learned.motion import MotionMeter
from surprisecli.models.pictures import fit_frame
from surprisecli.models.video.cuts import CutDetector
from surprisecli.models.video.features import FeatureExtractor
from surprisecli.models.video.settings import CELL, VideoSettings

f32 = np.float32

_COUNTS = {
    "appearance": APPEARANCE_PLANES,
    "faces": 2 * FACE_PLANES + 2,
    "activity": ACTIVITY_PLANES,
    "figures": FIGURE_PLANES,
    "place": 5,
}
_BOUNDS = itertools.pairwise(itertools.accumulate(_COUNTS.values(), initial=0))
GROUPS = {name: slice(*bounds) for name, bounds in zip(_COUNTS, _BOUNDS, strict=True)}
"""Where each kind of cue lies among the planes. A still has no activity."""
PLANES = sum(_COUNTS.values())
POSITION = slice(PLANES - 5, PLANES - 2)
"""x^2, y^2 and y, each coordinate running from -1 to 1."""
IS_STILL, SHOT_IS_NEW = PLANES - 2, PLANES - 1

_STEP_SECONDS = 0.07  # The least time between two frames that are analysed.
_SLOW_SECONDS = 0.15  # Only frames further apart than this are all analysed.
_SHOT_SECONDS = 1.0
_FACE_SECONDS = 0.7, 4.0
_SEARCH_EVERY, _SEARCH_AFTER_CUT = 12, 6  # Analysed frames since the last search.
_CLIP_PIXELS, _STILL_PIXELS = 110_000, 200_000


def _blank(grid: tuple[int, int]) -> Floats32:
    """Flat planes that hold only each cell's position."""
    x, y = coordinates(grid)
    cues = np.zeros((PLANES, len(x)), f32)
    cues[POSITION] = x**2, y**2, y
    return cues


def _face_cues(recent: Floats32, lasting: Floats32) -> Floats32:
    """The evidence on a logarithmic scale, and each face against the best in the picture."""
    rivals = np.sqrt([recent[CORES], lasting[CORES]])
    rivals /= rivals.max(axis=1, keepdims=True) + f32(0.5)
    return np.concatenate([np.log1p(recent), np.log1p(lasting), np.square(rivals)])


def still_cues(image: Picture) -> Floats32:
    """(PLANES, rows, columns) for a picture of any size, RGB or grey."""
    size = VideoSettings().working_size(image.shape[1], image.shape[0])
    grid = size[1] // CELL, size[0] // CELL
    picture = np.require(fit_frame(image, size), requirements=["C", "W"])
    view, cues = view_of(picture), _blank(grid)
    features = pooled(FeatureExtractor(*size).update(picture, 0))
    cues[GROUPS["appearance"]] = Appearance(grid)(view, features)
    skin, aspect = cues[SKIN].reshape(grid), image.shape[1] / image.shape[0]
    faces = face_evidence(view.grey, skin, aspect=aspect, pixels=_STILL_PIXELS)
    cues[GROUPS["faces"]] = _face_cues(*[faces.reshape(FACE_PLANES, -1)] * 2)
    cues[GROUPS["figures"]] = figure_cues(image, view, grid).reshape(FIGURE_PLANES, -1)
    cues[IS_STILL] = 1
    return cues.reshape(PLANES, *grid)


class ClipCues:
    """Takes a clip's frames at 640x480 or 480x640, and remembers the present shot.

    Only some frames are analysed. Some of those also search for faces and figures, which
    the flow then carries along until the next search.
    """

    def __init__(self, display_size: tuple[int, int]) -> None:
        size = self.size = VideoSettings().working_size(*display_size)
        self._aspect, self._cuts = display_size[0] / display_size[1], CutDetector()
        grid = self._grid = size[1] // CELL, size[0] // CELL
        self._extractor, self._meter = FeatureExtractor(*size), MotionMeter(grid)
        self._appearance, self._blank = Appearance(grid), _blank(grid)
        self._time, self._skipped = -math.inf, False
        self._before: Picture | None = None
        self._searches, self._unsearched = 0, _SEARCH_EVERY

    def wants(self, picture: Picture, time: float) -> bool:
        """Whether to analyse the next frame, shown at this time. Ask once for each frame."""
        if self._cuts.update(picture):
            self._before = None
        wanted = time - self._time >= (_STEP_SECONDS if self._skipped else _SLOW_SECONDS)
        self._skipped = not wanted
        return wanted

    def update(self, picture: Picture, time: float) -> Floats32:
        """(PLANES, rows, columns) for a frame that it `wants`."""
        view, cues = view_of(picture), self._blank.copy()
        features = pooled(self._extractor.update(picture, time))
        luma = np.ascontiguousarray(view.small[:, :, 0])
        if self._before is None:
            self._start_shot(time)
        else:
            motion = self._meter(luma, self._before)
            for average in (*self._faces, self._figures):
                average.follow(motion)
            cues[GROUPS["activity"]] = self._activity.update(features, motion, time)
        self._before, self._time = luma, time
        cues[GROUPS["appearance"]] = self._appearance(view, features)
        self._unsearched += 1
        if self._unsearched >= (_SEARCH_EVERY if self._figures else _SEARCH_AFTER_CUT):
            self._search(picture, view, cues[SKIN].reshape(self._grid), time)
        if self._figures:
            cues[GROUPS["faces"]] = _face_cues(*(average.planes for average in self._faces))
            cues[GROUPS["figures"]] = self._figures.planes
        cues[SHOT_IS_NEW] = math.exp((self._shot_began - time) / _SHOT_SECONDS)
        return cues.reshape(PLANES, *self._grid)

    def _start_shot(self, time: float) -> None:
        self._shot_began = time
        self._faces = [Average(seconds) for seconds in _FACE_SECONDS]
        self._figures = Average(_FACE_SECONDS[0])
        self._activity = Activity(self._grid, self._appearance, time)

    def _search(self, picture: Picture, view: View, skin: Floats32, time: float) -> None:
        faces = face_evidence(
            view.grey,
            skin,
            aspect=self._aspect,
            pixels=_CLIP_PIXELS,
            mirrored=self._searches % 2 == 1,
        )
        for average in self._faces:
            average.add(faces.reshape(FACE_PLANES, -1), time)
        figures = figure_cues(picture, view, self._grid)
        self._figures.add(figures.reshape(FIGURE_PLANES, -1), time)
        self._searches, self._unsearched = self._searches + 1, 0
