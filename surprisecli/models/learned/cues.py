"""The planes that the readout sees, for a clip and for a still."""

import itertools
import math

import cv2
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
from surprisecli.models.learned.faces import (
    CORES,
    FACE_PLANES,
    ON_SKIN,
    SURROUNDINGS,
    face_evidence,
)
from surprisecli.models.learned.figures import FIGURE_PLANES, figure_cues
from surprisecli.models.learned.motion import MotionMeter
from surprisecli.models.pictures import fit_frame
from surprisecli.models.video.features import StaticFeatures
from surprisecli.models.video.front_end import FrontEnd
from surprisecli.models.video.settings import VideoSettings, grid_of
from surprisecli.models.video.surprise import SurpriseModel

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

_STEP_SECONDS = 0.08  # The first frame in each such stretch of the clip's clock is analysed.
_SEARCH_STEPS = 12  # The same for searches, in steps.
_STAMP_SLACK = (
    0.002  # Seconds, so that a frame on a boundary falls behind it however it is rounded.
)
_SHOT_SECONDS = 1.0
_FACE_SECONDS = 0.7, 3.0
WARM_UP = 6 * _FACE_SECONDS[1]
_ON_FACE = 0.3  # The evidence at the rim of a face.
_SURE_FACE = 2.2, 1.5  # Textures seldom give more evidence than this, and faces so much more.
_TOE = 24  # Gray levels. Below them, the scale of tones is about linear.
_TONES = np.rint(255 * np.log1p(np.arange(256) / _TOE) / np.log1p(255 / _TOE)).astype(np.uint8)
_CLIP_PIXELS, _STILL_PIXELS = 110_000, 200_000


def _blank(grid: tuple[int, int]) -> Floats32:
    """Flat planes that hold only each cell's position."""
    x, y = coordinates(grid)
    cues = np.zeros((PLANES, len(x)), f32)
    cues[POSITION] = x**2, y**2, y
    return cues


def _toned(picture: Picture) -> Picture:
    """On a nearly logarithmic scale, on which a dark face has the contrast of a light one."""
    return np.asarray(cv2.LUT(picture, _TONES), np.uint8)


def _face_cues(recent: Floats32, lasting: Floats32) -> Floats32:
    """The evidence on a logarithmic scale, and each face against the best in the picture."""
    rivals = np.sqrt([recent[CORES], lasting[CORES]])
    rivals /= rivals.max(axis=1, keepdims=True) + f32(0.5)
    return np.concatenate([np.log1p(recent), np.log1p(lasting), np.square(rivals)])


def on_faces(cues: Floats32) -> Floats32:
    """How surely each cell lies on a face, from 0 to 1."""
    lasting = np.expm1(cues[GROUPS["faces"]][FACE_PLANES:])
    sure = np.clip((lasting[SURROUNDINGS] - f32(_SURE_FACE[0])) / f32(_SURE_FACE[1]), 0, 1)
    return sure * np.minimum(lasting[ON_SKIN] / f32(_ON_FACE), 1)


def _hide_looks(cues: Floats32) -> None:
    """Give every face the same color and contrast, so that its tone cannot decide its share."""
    hidden = on_faces(cues)
    for planes in cues[GROUPS["appearance"]], cues[GROUPS["figures"]]:
        planes += hidden * ((planes.mean(axis=1) + planes.std(axis=1))[:, None] - planes)


def still_cues(image: Picture) -> Floats32:
    """(PLANES, rows, columns) for a picture of any size, RGB or grey."""
    size = VideoSettings().working_size(image.shape[1], image.shape[0])
    grid = grid_of(size)
    picture = np.require(fit_frame(image, size), requirements=["C", "W", "E"])
    view, cues = view_of(picture), _blank(grid)
    features = pooled(StaticFeatures(size).update(_toned(picture)))
    cues[GROUPS["appearance"]] = Appearance(grid)(view, features)
    skin, aspect = cues[SKIN].reshape(grid), image.shape[1] / image.shape[0]
    faces = face_evidence(view.grey, skin, aspect=aspect, pixels=_STILL_PIXELS)
    cues[GROUPS["faces"]] = _face_cues(*[faces.reshape(FACE_PLANES, -1)] * 2)
    cues[GROUPS["figures"]] = figure_cues(image, view, grid).reshape(FIGURE_PLANES, -1)
    _hide_looks(cues)
    cues[IS_STILL] = 1
    return cues.reshape(PLANES, *grid)


class ClipCues:
    """Takes a clip's frames at 640x480 or 480x640, and remembers the present shot.

    Only some frames are analysed. Some of those also search for faces and figures, which the flow
    then carries along until the next search. Both follow the clip's clock, and not a count of
    frames, so it does not matter at which frame a run began.
    """

    def __init__(self, display_size: tuple[int, int]) -> None:
        self._surprise = SurpriseModel(display_size, VideoSettings())
        self.size, self.grid = self._surprise.size, self._surprise.grid
        self._aspect = display_size[0] / display_size[1]
        self._front_end = FrontEnd(self.size, [self._surprise.change])
        self._meter = MotionMeter(self.grid)
        self._appearance, self._blank = Appearance(self.grid), _blank(self.grid)
        self._time = self._searched = -math.inf
        self._before: Picture

    def wants(self, time: float) -> bool:
        """Whether to analyse the next frame, which is shown at this time."""
        return self._time == -math.inf or _step(time) > _step(self._time)

    def update(self, picture: Picture, time: float) -> tuple[Floats32, Floats32]:
        """For a frame that it `wants`: (PLANES, rows, columns), and the flow's x and y in cells a
        second."""
        view, cues, flow = view_of(picture), self._blank.copy(), np.zeros_like(self._blank[:2])
        observation = self._front_end.observe(_toned(picture), time)
        change, surprise = (
            observation.changes[self._surprise.change],
            self._surprise.update(observation),
        )
        features = pooled(observation.features(self._surprise.change))
        luma = _toned(view.small[:, :, 0])
        if change.cut or self._time == -math.inf:
            self._start_shot(time)
        elif change.maps is not None:
            motion = self._meter(luma, self._before, change.camera)
            for average in (*self._faces, self._figures):
                average.follow(motion)
            cues[GROUPS["activity"]] = self._activity.update(features, surprise, motion, time)
            flow = (motion.camera + motion.own) / f32(self._time - time)
        self._before, self._time = luma, time
        cues[GROUPS["appearance"]] = self._appearance(view, features)
        if (turn := _step(time) // _SEARCH_STEPS) > self._searched:
            self._search(picture, view, cues[SKIN].reshape(self.grid), turn)
        cues[GROUPS["faces"]] = _face_cues(*(average.planes for average in self._faces))
        cues[GROUPS["figures"]] = self._figures.planes
        _hide_looks(cues)
        cues[SHOT_IS_NEW] = math.exp((self._shot_began - time) / _SHOT_SECONDS)
        return cues.reshape(PLANES, *self.grid), flow.reshape(2, *self.grid)

    def _start_shot(self, time: float) -> None:
        self._shot_began, self._searched = time, -math.inf
        self._faces = [Average(seconds) for seconds in _FACE_SECONDS]
        self._figures = Average(_FACE_SECONDS[0])
        self._activity = Activity(self.grid, self._appearance, time)

    def _search(self, picture: Picture, view: View, skin: Floats32, turn: int) -> None:
        faces = face_evidence(
            view.grey, skin, aspect=self._aspect, pixels=_CLIP_PIXELS, mirrored=turn % 2 == 1
        )
        for average in self._faces:
            average.add(faces.reshape(FACE_PLANES, -1), self._time)
        figures = figure_cues(picture, view, self.grid)
        self._figures.add(figures.reshape(FIGURE_PLANES, -1), self._time)
        self._searched = turn


def _step(time: float) -> int:
    return math.floor((time + _STAMP_SLACK) / _STEP_SECONDS)
