"""What the model must do. Sources: the figures and text of Itti and Baldi (2005), and symmetry."""

import numpy as np
import pytest

from scripts.video_figures import GRATING_ON, X, Y, dot_frames, grating_frames, responses
from surprisecli import VideoSettings, VideoStream, video_maps
from tests.models.video.test_equations import clip, scene


@pytest.fixture(params=["surprise", "paper"])
def model(request):
    return request.param


def maps_of(frames, rate=30, **options):
    return video_maps(frames, np.arange(len(frames)) / rate, **options)


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def test_figure_2_adaptation_and_recovery(model):
    temporal, spatial, _ = responses(grating_frames(), "first-frame", model)
    onsets, offsets = np.flatnonzero(np.diff(GRATING_ON)).reshape(3, 2).T + 1
    first, second, third = (temporal[start : start + 3].max() for start in onsets)
    assert second < 0.8 * first
    assert third > 1.5 * second
    assert third > (0.95 if model == "paper" else 0.7) * first  # The default remembers longer.
    rise = 2 if model == "paper" else 1.3  # Its slow stages are still surprised at the offset.
    assert min(temporal[onsets[0]], temporal[offsets[0]]) > rise * temporal[offsets[0] - 1]
    assert spatial[offsets[0] - 1] > 0.5 * spatial.max()
    assert spatial[onsets[2] - 1] < 0.05 * spatial.max()


def test_figure_3_a_lone_dot_pops_out_and_an_array_does_not(model):
    lone, array = (responses(dot_frames(spacing), "black", model) for spacing in (2000, 48))
    for temporal, _, _ in (lone, array):
        assert temporal[-1] < 0.3 * temporal[0]
    assert lone[1][-1] > lone[1][0] or model == "surprise"  # There it is whole from the start.
    assert lone[1][-1] > array[1][-1]
    assert lone[2][-1] > array[2][-1]


def test_a_periodic_flicker_fades_and_a_new_patch_beats_it(model):
    stream, temporal = VideoStream(model, VideoSettings(channels=True)), []
    for i in range(70):
        frame = np.full((480, 640), 60, np.uint8)
        frame[224:256, 144:176] = 220 if i >= 4 and i // 2 % 2 == 0 else 60
        frame[224:256, 464:496] = 220 if i >= 64 else 60
        temporal.append(stream.update(frame, i / 30).channels["temporal"])
    old, new = np.array(temporal)[:, 14, [9, 29]].T
    assert old[56:64].max() < 0.5 * old[4:12].max()
    assert new[64:].max() > 2 * old[64:].max()


def search_array(odd, feature, step):
    """A 5x7 array on black, in which one item differs from the rest."""
    column, row = np.clip((X - 40) // 80, 0, 6), np.clip((Y - 40) // 80, 0, 4)
    is_odd = (row == odd[0]) & (column == odd[1])
    dx, dy = X - (79.5 + 80 * column), Y - (79.5 + 80 * row)
    frame = np.zeros((480, 640, 3), np.uint8)
    if feature == "orientation":
        dx, dy = np.where(is_odd, dy, dx), np.where(is_odd, dx, dy)
        frame[(abs(dx) < 22) & (abs(dy) < 4)] = 220
    elif feature == "color":
        disc = np.hypot(dx, dy) < 14
        frame[disc], frame[disc & is_odd] = (30, 200, 30), (200, 30, 30)
    else:
        frame[np.hypot(dx - np.where(is_odd, -2, 2) * (step - 9), dy) < 12] = 220
    return frame


@pytest.mark.parametrize("feature", ["color", "orientation", "motion"])
@pytest.mark.parametrize("odd", [(1, 4), (3, 2)])
def test_the_odd_item_has_the_highest_peak(feature, odd, model):
    master = maps_of([search_array(odd, feature, step) for step in range(12)], model=model)[-1]
    row, column = np.unravel_index(master.argmax(), master.shape)
    assert ((16 * row + 8 - 40) // 80, (16 * column + 8 - 40) // 80) == odd


@pytest.mark.parametrize(("x", "y"), [(100, 70), (333, 251), (620, 460)])
def test_the_onset_of_a_dot_is_found_within_a_cell(x, y, model):
    blank = np.full((480, 640), 100, np.uint8)
    dot = np.where(np.hypot(X - x, Y - y) < 8, 255, blank).astype(np.uint8)
    master = maps_of([blank] * 3 + [dot] * 2, model=model)[-1]
    row, column = np.unravel_index(master.argmax(), master.shape)
    assert max(abs(16 * row + 7.5 - y), abs(16 * column + 7.5 - x)) <= 16


@pytest.mark.parametrize("axis", [1, 2])
def test_a_mirrored_clip_gives_the_mirrored_map(axis, model):
    frames = clip("moving", 640, 480, 5)
    mirrored = np.flip(maps_of(np.flip(frames, axis), model=model), axis)
    np.testing.assert_allclose(mirrored, maps_of(frames, model=model), atol=1e-4)


def test_the_map_is_the_same_at_30_and_60_frames_a_second(model):
    ground = (scene(640, 480) / 3 + 60).astype(np.uint8)
    frames = [ground.copy() for _ in range(60)]
    for i, frame in enumerate(frames):
        frame[np.hypot(X - 100 - 6 * i, Y - 240 - 90 * np.sin(i / 9)) < 25] = (250, 60, 40)
    assert (
        correlation(maps_of(frames, 60, model=model)[::2], maps_of(frames[::2], 30, model=model))
        > 0.95
    )


@pytest.mark.parametrize("color", [(0, 0, 0), (128, 128, 128), (255, 255, 255), (201, 40, 67)])
def test_a_flat_clip_stays_at_zero_up_to_its_border(color, model):
    assert not maps_of([np.full((480, 640, 3), color, np.uint8)] * 4, model=model).any()


def test_a_still_clip_has_only_spatial_surprise(model):
    stream = VideoStream(model, VideoSettings(channels=True))
    for i, frame in enumerate(clip("still", 640, 480, 3)):
        maps = stream.update(frame, i / 30)
        assert not maps.channels["temporal"].any()
        assert maps.channels["spatial"].max() > 0.1


@pytest.mark.parametrize("rate", [30, 60])
def test_a_clip_that_pans_from_its_first_frame_does_not_open_with_a_flash(rate, model):
    frames = clip("moving", 640, 480, rate, speed=120 // rate)
    means = maps_of(frames, rate, model=model).mean(axis=(1, 2))
    settled = means[rate // 2 :].mean()
    assert means[: rate // 10].max() < settled
    assert means.max() < 1.5 * settled
    flash = maps_of(frames, rate, model=model, settings=VideoSettings(prior="black")).mean(
        axis=(1, 2)
    )
    assert flash.max() > 2 * settled


def test_frames_of_any_size_are_fitted_to_the_working_size():
    frames = clip("moving", 480, 640, 2)
    large = frames.repeat(4, axis=1).repeat(2, axis=2)
    assert maps_of(large).shape == (2, 40, 30)
    np.testing.assert_array_equal(maps_of(large), maps_of(frames))
