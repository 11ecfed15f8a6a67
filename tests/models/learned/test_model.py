"""What the gaze model promises. The expected places are where the stimuli put things."""

import itertools
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surprisecli import VideoSettings, VideoStream, image_attention, video_maps
from surprisecli.models.learned import network
from surprisecli.pipelines.clips import read_frames
from tests.clips import SAMPLES
from tests.models.learned.scenes import face, pasted, peak, rolling, texture


def rolling_maps(rate, seconds=2, size=(640, 480), working=None):
    times = np.arange(round(seconds * rate) + 1) / rate
    frames = (rolling(time, size)[0] for time in times)
    return video_maps(frames, times, model="gaze", settings=VideoSettings(size=working))


def distance(master, place, size=(640, 480)):
    return np.hypot(*(peak(master, size) - place))


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    root = Path(__file__).parents[3]
    return subprocess.check_output(command, env=os.environ | environment, cwd=root, text=True)


@pytest.mark.parametrize("rate", [4, 10, 15, 24, 60, 120])
def test_a_moving_thing_draws_gaze_at_any_rate(rate):
    last = rolling_maps(rate)[-1]
    assert distance(last, rolling(2)[1]) < 45
    assert np.corrcoef(last.ravel(), rolling_maps(30)[-1].ravel())[0, 1] > 0.8


def test_upright_clips():
    maps = rolling_maps(15, size=(480, 640))
    assert maps.shape[1:] == (40, 30)
    assert distance(maps[-1], rolling(2, (480, 640))[1], (480, 640)) < 45


@pytest.mark.parametrize("size", [(64, 64), (320, 240), (1280, 720)])
def test_other_working_sizes(size):
    maps = rolling_maps(15, working=size)
    assert maps.shape[1:] == (size[1] // 16, size[0] // 16)
    assert distance(maps[-1], rolling(2)[1]) < 45 + 640 / maps.shape[2]


@pytest.mark.parametrize("place", [(130, 130), (500, 330)])
def test_a_face_draws_gaze_in_a_still(place):
    picture = pasted(pasted(texture(0), face(), *place), face()[::-1], 640 - place[0], place[1])
    assert distance(image_attention(picture, model="gaze").grid, place) < 30


def test_a_face_is_followed_between_searches_and_dropped_at_a_cut():
    stream = VideoStream("gaze")
    for frame in range(20):
        place = 150 + 6 * frame, 150
        master = stream.update(pasted(texture(0), face(), *place), frame / 30).master
    assert distance(master, place) < 40
    for frame in range(20, 27):
        master = stream.update(pasted(texture(5), face(), 480, 300), frame / 30).master
    assert distance(master, (480, 300)) < 40


def test_a_map_does_not_depend_on_later_frames():
    np.testing.assert_array_equal(rolling_maps(30, seconds=1)[:16], rolling_maps(30, seconds=0.5))


@settings(max_examples=10)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 255, None]), st.floats(1e-6, 1e4)), min_size=1, max_size=6
    ),
    st.tuples(st.integers(1, 300), st.integers(1, 300)),
)
def test_maps_stay_in_range_and_peak_at_one(frames, shape):
    stream, time = VideoStream("gaze"), 0
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    for level, step in frames:
        picture, time = noise if level is None else np.full(shape, level, np.uint8), time + step
        for master in (
            stream.update(picture, time).master,
            image_attention(picture, model="gaze").grid,
        ):
            assert (master.dtype, master.max()) == (np.float32, 1)
            assert master.min() >= 0


@pytest.mark.parametrize("shape", [(1, 5000), (5000, 1), (40, 9000)])
def test_thin_stills(shape):
    assert image_attention(np.zeros(shape, np.uint8), model="gaze").grid.max() == 1


def test_memory_stays_flat():
    stream, pictures = VideoStream("gaze"), [rolling(k / 10)[0] for k in range(4)]
    tracemalloc.start()
    used = []
    for frame in range(241):
        stream.update(pictures[frame % 4], frame / 30)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[240] - used[60] < 100_000


def test_the_number_of_threads_changes_nothing():
    code = """
import hashlib
from tests.models.learned.test_model import *
still = image_attention(pasted(texture(0), face(), 200, 200), model="gaze").grid
print(hashlib.sha256(rolling_maps(15).tobytes() + still.tobytes()).hexdigest())
"""
    one, four = (run_python(code, OPENBLAS_NUM_THREADS=n, OPENCV_FOR_THREADS_NUM=n) for n in "14")
    assert one == four


def test_other_models_do_not_load_it():
    code = (
        "import sys, surprisecli.pipelines.video, surprisecli.pipelines.image; print(*sys.modules)"
    )
    assert "models.learned" not in run_python(code)


def test_the_weights_are_under_a_megabyte():
    assert 0 < sum(f.stat().st_size for f in Path(network.__file__).parent.glob("*.npz")) < 1e6


def test_the_command_gives_the_maps_of_the_stream(surprise):
    clip = SAMPLES / "ball.mp4"
    assert surprise("video", clip, "--model", "gaze", "--end", 1, "-o", "a.npz").exit_code == 0
    written = np.load("a.npz")["master"]
    frames, times = zip(*itertools.islice(read_frames(clip), len(written)), strict=True)
    np.testing.assert_array_equal(written, video_maps(frames, times, model="gaze"))
