"""The engine against the equations. Sources: `oracle.py`, SciPy, and closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats

from surprisecli import InputError, VideoSettings, VideoStream, video_maps
from surprisecli.models.video.change import ChangeRecipe
from surprisecli.models.video.front_end import FrontEnd
from tests.models.video import oracle


def scene(width, height, seed=0):
    random = np.random.default_rng(seed)
    layers = [
        ndimage.gaussian_filter(random.normal(size=(height, width, 3)), (s, s, 0)) for s in (2, 9)
    ]
    return 128 + sum(45 * layer / layer.std() for layer in layers)


def clip(kind, width=256, height=192, count=8, speed=3):
    wide = scene(width + speed * count, height)
    frames = np.array([wide[:, speed * i * (kind != "still") :][:, :width] for i in range(count)])
    if kind == "noisy":
        frames = frames[0] + np.random.default_rng(1).normal(0, 12, frames.shape)
    return (frames / (6 if kind == "dark" else 1)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("kind", ["moving", "still", "dark", "noisy"])
def test_master_map_matches_the_oracle(kind):
    frames, times = clip(kind), np.cumsum([0, 33, 33, 40, 66, 30, 33, 200]) / 1000
    found = video_maps(frames, times, model="paper", settings=VideoSettings(size=(256, 192)))
    np.testing.assert_allclose(found, oracle.master_maps(frames, times), atol=1e-3)


def test_master_map_matches_the_oracle_at_the_papers_size_and_prior():
    frames, times = clip("moving", 640, 480, 3), np.arange(3) / 30
    found = video_maps(frames, times, model="paper", settings=VideoSettings(prior="black"))
    np.testing.assert_allclose(found, oracle.master_maps(frames, times, black=True), atol=1e-3)


@pytest.mark.parametrize(("rate", "lag"), [(15, 1), (45, 1), (50, 2), (60, 2), (120, 4)])
def test_before_is_the_frame_nearest_to_33_ms_ago(rate, lag):
    frames, times = clip("moving", 96, 64, 12), np.floor(np.arange(12) / rate * 1000) / 1000
    found = video_maps(frames, times, model="paper", settings=VideoSettings(size=(96, 64)))
    np.testing.assert_allclose(found, oracle.master_maps(frames, times, lag), atol=1e-3)


@given(st.integers(4, 13), st.integers(4, 13), st.integers(0, 99))
def test_features_match_the_oracle_at_any_size(columns, rows, seed):
    before, now = (
        scene(16 * columns, 16 * rows, seed + i).clip(0, 255).astype(np.uint8) for i in (0, 1)
    )
    front_end = FrontEnd((16 * columns, 16 * rows), [ChangeRecipe()])
    front_end.observe(before, 0)
    found = front_end.observe(now, 0.03).features(ChangeRecipe())
    np.testing.assert_allclose(found, oracle.features(now, before), atol=2e-3)


def test_saliency_matches_the_oracle():
    before, now = clip("moving", 640, 480, 2)
    found = video_maps([before, now], [0, 0.03], model="saliency")[1]
    np.testing.assert_allclose(found, oracle.saliency(oracle.features(now, before)), atol=1e-3)


def test_entropy_matches_scipy():
    frame = clip("still", 640, 480, 1)[0]
    tiles = (frame.mean(axis=2) // 4).astype(int).reshape(30, 16, 40, 16).swapaxes(1, 2)
    bits = [stats.entropy(np.bincount(tile), base=2) for tile in tiles.reshape(1200, -1)]
    found = VideoStream("entropy").update(frame, 0).master
    np.testing.assert_allclose(found.ravel(), np.array(bits) / 6, atol=1e-5)


def test_the_stream_names_what_it_rejects():
    stream, frame = VideoStream(), np.zeros((48, 64), np.uint8)
    stream.update(frame, 1)
    with pytest.raises(InputError, match="time is 1 after 1"):
        stream.update(frame, 1)
    with pytest.raises(InputError, match="float64"):
        stream.update(frame / 255, 2)
    with pytest.raises(InputError, match="such as 1920x1088"):
        VideoSettings(size=(1920, 1080))
    with pytest.raises(InputError, match="64 to 4096"):
        VideoSettings(size=(8192, 64))
