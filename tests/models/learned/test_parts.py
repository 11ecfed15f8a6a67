"""The parts of the gaze model, each against another program or a known motion."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data, morphology

from surprisecli.errors import InputError
from surprisecli.models.learned import figures
from surprisecli.models.learned.activity import Average
from surprisecli.models.learned.haar import STEP, installed_cascade, stages_passed
from surprisecli.models.learned.motion import MotionMeter
from tests.models.learned.scenes import pasted, texture

seeds = st.integers(0, 2**32 - 1)


def small(picture):
    return cv2.resize(picture[:, :, 0], (160, 120), interpolation=cv2.INTER_AREA)


def portrait(side):
    grey = cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)


def plain_stages(window, cascade):
    """Viola and Jones's test of one window, summing pixels with no integral image."""
    contrast = window[1:-1, 1:-1].std()
    if contrast <= 10:
        return 0
    for stage, stumps in enumerate(np.split(np.arange(cascade.ends[-1]), cascade.ends[:-1])):
        votes = 0
        for x, y, stump in zip(*(part[stumps] for part in cascade[2:]), strict=True):
            sums = [window[y[k] : y[k + 3], x[k] : x[k + 3]].sum() for k in (0, 4, 8)]
            votes += stump[4] if stump[:3] @ sums < stump[3] * contrast * 18**2 else stump[5]
        if votes < cascade.bars[stage]:
            return stage
    return len(cascade.ends)


def test_full_hits_are_opencvs():
    """Source: cv2.CascadeClassifier at one scale, without grouping."""
    name, found = "frontalface_alt", 0
    theirs = cv2.CascadeClassifier(f"{cv2.data.haarcascades}haarcascade_{name}.xml")
    cascade = installed_cascade(name)
    for side in range(88, 124, 3):
        grey = portrait(side)
        boxes = theirs.detectMultiScale(grey, 2, 0, minSize=(20, 20), maxSize=(20, 20))
        ours = np.argwhere(stages_passed(grey, [cascade])[0] == len(cascade.ends)) * STEP
        assert {(y, x) for x, y, *_ in boxes} == set(map(tuple, ours))
        found += len(ours)
    assert found > 10


@given(seeds, st.integers(20, 90), st.integers(20, 90), st.booleans())
def test_stage_counts_match_the_plain_test(seed, width, height, profile):
    random = np.random.default_rng(seed)
    grey = np.ascontiguousarray(portrait(110)[:height, 10 : 10 + width])
    cascade = installed_cascade("profileface" if profile else "frontalface_alt")
    passed = stages_passed(grey, [cascade])[0]
    for index in (passed.argmax(), passed.size - 1, *random.integers(passed.size, size=4)):
        y, x = np.unravel_index(index, passed.shape)
        window = grey[STEP * y :, STEP * x :][:20, :20].astype(float)
        assert passed[y, x] == plain_stages(window, cascade)


def test_a_mirrored_cascade_finds_the_mirror_image():
    grey, cascade = portrait(110), installed_cascade("profileface")
    mirrored = stages_passed(grey[:, ::-1].copy(), [cascade.mirrored()])
    np.testing.assert_array_equal(mirrored[:, :, ::-1], stages_passed(grey, [cascade]))


def test_a_missing_cascade_names_the_package():
    with pytest.raises(InputError, match="install opencv-contrib-python-headless"):
        installed_cascade("absent")


def test_enclosure_is_the_height_above_the_reconstruction():
    """Source: skimage.morphology.reconstruction from the border. Our sweeps may stop early."""
    heights = small(texture(3)).astype(np.float32)
    seed = heights.copy()
    seed[1:-1, 1:-1] = heights.min()
    exact = heights - morphology.reconstruction(seed, heights, footprint=morphology.diamond(1))
    ours = figures._above_passes(heights, heights.min())
    assert (ours >= exact).all()
    assert np.corrcoef(ours.ravel(), exact.ravel())[0, 1] > 0.95


@given(st.integers(-16, 16), st.integers(-16, 16))
def test_a_pan_is_the_cameras(right, down):
    """Source: the shift itself, in cells of 16 pixels."""
    world = texture(2, (704, 544))
    before, now = world[32:, 32:][:480, :640], world[32 + down :, 32 + right :][:480, :640]
    motion = MotionMeter((30, 40))(
        small(now), small(before), np.array([[1, 0, right], [0, 1, down], [0, 0, 1]])
    )
    np.testing.assert_allclose(motion.camera.mean(axis=1), [right / 16, down / 16], atol=0.1)
    assert np.median(np.hypot(*motion.own)) < 0.1


def test_what_moves_alone_is_not_the_camera():
    before, now = (pasted(texture(0), texture(1)[:128, :128], x, 240) for x in (312, 320))
    motion = MotionMeter((30, 40))(small(now), small(before), np.eye(3))
    assert motion.own[0].reshape(30, 40)[15, 20] == pytest.approx(-0.5, abs=0.15)


@given(st.lists(st.floats(0.01, 3), min_size=1, max_size=12))
def test_the_average_weighs_by_age(steps):
    """Source: the definition, with weights exp(-age / seconds)."""
    times, average = np.cumsum(steps), Average(1.5)
    for value, time in enumerate(times.tolist()):
        average.add(np.full((1, 1), value, np.float32), time)
    expected = np.average(np.arange(len(times)), weights=np.exp((times - times[-1]) / 1.5))
    assert average.planes.item() == pytest.approx(expected, abs=1e-4)
