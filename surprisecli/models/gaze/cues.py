"""The planes that the readout sees, for a clip and for a still."""

import math

import cv2
import numpy as np

from surprisecli.jit import kernel
from surprisecli.models.gaze.appearance import (
    APPEARANCE_PLANES,
    SKIN,
    Appearance,
    Bytes,
    View,
    excess_surprise,
    pooled,
    view_of,
)
from surprisecli.models.gaze.faces import CORES, FACE_PLANES, face_evidence
from surprisecli.models.gaze.motion import Motion, MotionMeter, carried
from surprisecli.models.still.surprise import spatial_surprise
from surprisecli.models.video.features import FeatureExtractor
from surprisecli.models.video.maps import Floats
from surprisecli.models.video.settings import CELL, VideoSettings
from surprisecli.models.video.stream import fit_frame

f32 = np.float32

_ACTIVITIES, _RARITIES = 6, 4
_COUNTS = {
    "appearance": APPEARANCE_PLANES,
    "faces": 2 * FACE_PLANES + 2,
    "activity": 3 * _ACTIVITIES + 8,
    "rarity": _RARITIES,
    "place": 5,
}
GROUPS = {
    name: slice(end - count, end)
    for (name, count), end in zip(_COUNTS.items(), np.cumsum([*_COUNTS.values()]), strict=True)
}
"""Where each kind of cue lies among the planes. A still has no activity."""
PLANES = sum(_COUNTS.values())
POSITION = slice(PLANES - 5, PLANES - 2)
"""x^2, y^2 and y, each coordinate running from -1 to 1."""
IS_STILL, SHOT_IS_NEW = PLANES - 2, PLANES - 1

_GLANCE_SECONDS = 0.055  # The least time between two frames that are analysed.
_SLOW_SECONDS = 0.15  # Only frames further apart than this are all analysed.
_NOMINAL_SECONDS = 1 / 15  # Motion is scaled to this interval.
_ACTIVITY_SECONDS = 0.3, 1.5
_BELIEF_SECONDS = _SHOT_SECONDS = 1.0
_FACE_SECONDS = 0.7, 4.0
_LEAD = 4  # Intervals by which moving things are extrapolated.
_SEARCH_EVERY, _SEARCH_AFTER_CUT = 12, 6  # Glances since the last search.
_CLIP_PIXELS, _STILL_PIXELS = 110_000, 200_000
# The working picture is stretched to 4:3, so searches take turns to guess its true shape.
_ASPECTS = 1.7, 1.4, 1.55


def _coordinates(grid: tuple[int, int]) -> Floats:
    """(2, cells): x and y, from -1 to 1."""
    shares = (np.indices(grid).reshape(2, -1) + 0.5) / np.array(grid)[:, None]
    return (2 * shares[::-1] - 1).astype(f32)


def _blank(grid: tuple[int, int]) -> Floats:
    """Flat planes that hold only each cell's position."""
    x, y = _coordinates(grid)
    cues = np.zeros((PLANES, len(x)), f32)
    cues[POSITION] = x**2, y**2, y
    return cues


def _face_cues(recent: Floats, lasting: Floats) -> Floats:
    """The evidence on a logarithmic scale, and each face against the best in the picture."""
    rivals = np.sqrt([recent[CORES], lasting[CORES]])
    rivals /= rivals.max(axis=1, keepdims=True) + f32(0.5)
    return np.concatenate([np.log1p(recent), np.log1p(lasting), np.square(rivals)])


def _rarity(image: Bytes, grid: tuple[int, int]) -> Floats:
    """The master map and the channels of the model for stills."""
    master, channels = spatial_surprise(image)
    maps = master, *channels.values()
    return np.array([cv2.resize(m, grid[::-1], interpolation=cv2.INTER_AREA) for m in maps])


def still_cues(image: Bytes) -> Floats:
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
    cues[GROUPS["rarity"]] = _rarity(image, grid).reshape(_RARITIES, -1)
    cues[IS_STILL] = 1
    return cues.reshape(PLANES, *grid)


class ClipCues:
    """Takes a clip's frames at 640x480 or 480x640, and remembers the present shot."""

    def __init__(self, size: tuple[int, int]) -> None:
        grid = self._grid = size[1] // CELL, size[0] // CELL
        self._extractor, self._meter = FeatureExtractor(*size), MotionMeter(grid)
        self._appearance, self._blank = Appearance(grid), _blank(grid)
        self._coordinates = _coordinates(grid)
        self._time, self._skipped = -math.inf, False
        self._before: Bytes | None = None
        self._searches, self._unsearched = 0, _SEARCH_EVERY
        self._start_shot(0)

    def _start_shot(self, time: float) -> None:
        self._shot_began = time
        self._faces = [_Average(seconds) for seconds in _FACE_SECONDS]
        self._activities = [_Average(seconds) for seconds in _ACTIVITY_SECONDS]
        self._beliefs, self._rarity = _Average(_BELIEF_SECONDS), _Average(_FACE_SECONDS[0])

    def wants(self, time: float) -> bool:
        """Whether to analyse the next frame, shown at this time. Ask once for each frame."""
        wanted = time - self._time >= (_GLANCE_SECONDS if self._skipped else _SLOW_SECONDS)
        self._skipped = not wanted
        return wanted

    def update(self, picture: Bytes, time: float) -> Floats:
        """(PLANES, rows, columns) for a frame that it `wants`."""
        view, cues = view_of(picture), self._blank.copy()
        features = pooled(self._extractor.update(picture, time))
        luma = np.ascontiguousarray(view.small[:, :, 0])
        motion = None if self._before is None else self._meter(luma, self._before)
        if motion is None or motion.cut:
            self._start_shot(time)
        else:
            for average in (*self._faces, *self._activities, self._rarity):
                average.carry(motion.origins)
            cues[GROUPS["activity"]] = self._activity(motion, features, time)
        self._before, self._time = luma, time
        cues[GROUPS["appearance"]] = self._appearance(view, features)
        if self._search(view, cues[SKIN].reshape(self._grid), time):
            self._rarity.add(_rarity(picture, self._grid), time)
        if self._faces[0].value is not None:
            cues[GROUPS["faces"]] = _face_cues(*(average.flat() for average in self._faces))
            cues[GROUPS["rarity"]] = self._rarity.flat()
        cues[SHOT_IS_NEW] = math.exp((self._shot_began - time) / _SHOT_SECONDS)
        return cues.reshape(PLANES, *self._grid)

    def _activity(self, motion: Motion, features: Floats, time: float) -> Floats:
        """Measures of change as they are now and on average, and how they stand out."""
        pace = f32(_NOMINAL_SECONDS / min(time - self._time, 0.5))
        static = np.array([features[0, 0], features[1:3, 0].sum(0), features[3:7, 0].sum(0)])
        own, camera = motion.own * pace, motion.camera * pace
        moving = np.array([40 * _lengths(own), 2 * pace * motion.flicker])
        seen = np.concatenate([static, moving])
        beliefs = seen if self._beliefs.value is None else self._beliefs.flat()
        novelty = excess_surprise(beliefs, seen)
        self._beliefs.add(seen.reshape(-1, *self._grid), time)
        others = 4 * motion.unexplained, features[8:, 0].sum(0) * pace
        now = np.log1p([*moving, *others, 4 * novelty[:3].sum(0), novelty[3:].sum(0)])
        for average in self._activities:
            average.add(now.reshape(-1, *self._grid), time)
        recent, lasting = (average.flat() for average in self._activities)
        rivals = np.expm1(np.concatenate([recent[:2], lasting[:2]]))
        standing_out = self._appearance.spatial_surprise(rivals) + f32(3)
        # Gaze runs ahead of moving things, and toward the side where a pan brings new ones.
        headings = [np.tanh(3 * (flow * self._coordinates).sum(0)) for flow in (own, camera)]
        ahead = _extrapolated(moving[0].reshape(self._grid), -_LEAD * own.reshape(2, *self._grid))
        extras = np.log1p(10 * _lengths(camera)), np.log1p(ahead).ravel(), *headings
        return np.concatenate([now, recent, lasting, standing_out, extras])

    def _search(self, view: View, skin: Floats, time: float) -> bool:
        """Look for faces now and then, and sooner in a new shot."""
        self._unsearched += 1
        unknown = self._faces[0].value is None
        if self._unsearched < (_SEARCH_AFTER_CUT if unknown else _SEARCH_EVERY):
            return False
        aspect = _ASPECTS[self._searches % len(_ASPECTS)]
        faces = face_evidence(
            view.grey,
            skin,
            aspect=aspect if self._grid[1] > self._grid[0] else 1 / aspect,
            pixels=_CLIP_PIXELS,
            mirrored=self._searches % 2 == 1,
        )
        for average in self._faces:
            average.add(faces, time)
        self._searches, self._unsearched = self._searches + 1, 0
        return True


def _lengths(flow: Floats) -> Floats:
    return np.sqrt(np.square(flow).sum(axis=0))


@kernel
def _extrapolated(values: Floats, steps: Floats) -> Floats:
    """Each cell's value, moved by its (x, y) step. What leaves the grid is lost."""
    out = np.zeros_like(values)
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            row, column = round(y + steps[1, y, x]), round(x + steps[0, y, x])
            if 0 <= row < values.shape[0] and 0 <= column < values.shape[1]:
                out[row, column] += values[y, x]
    return out


class _Average:
    """A mean of planes whose weights decay with age, and which can follow the flow."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._weight, self._time = seconds, 0.0, -math.inf
        self.value: Floats | None = None

    def add(self, planes: Floats, time: float) -> None:
        self._weight = 1 + self._weight * math.exp((self._time - time) / self._seconds)
        self._time = time
        old = planes if self.value is None else self.value
        self.value = old + (planes - old) * f32(1 / self._weight)

    def carry(self, origins: Floats) -> None:
        if self.value is not None:
            self.value = np.array([carried(plane, origins) for plane in self.value])

    def flat(self) -> Floats:
        assert self.value is not None
        return self.value.reshape(len(self.value), -1)
