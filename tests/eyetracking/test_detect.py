"""Detection in generated samples, whose events are known by construction."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from surprisecli.errors import InputError
from surprisecli.eyetracking.events.detect import label_samples
from surprisecli.eyetracking.recording import Label
from tests.eyetracking.generated import ONSETS, PLACES, assert_scanpath, points_of, scanpath, table


def onsets(time, labels):
    return time[np.diff((labels == Label.SACCADE).astype(int), prepend=0) > 0]


@pytest.mark.parametrize("rate", [50, 60, 120, 250, 500, 1000, 2000])
@pytest.mark.parametrize("noise", [0, 0.3, 2])
@pytest.mark.parametrize("scale", [None, 30])
def test_saccades_are_found_at_every_rate(tmp_path, rate, noise, scale):
    points = points_of(tmp_path, table("t_s,x,y", *scanpath(rate, noise)), px_per_degree=scale)
    assert_scanpath(points, within=max(0.008, 1.01 / rate), pixels=3 + 4 * noise)


@pytest.mark.parametrize("rate", [60, 500])
def test_pursuit_is_no_saccade_and_hides_none(rate):
    time, x, y = scanpath(rate, 0.3)
    labels = label_samples(time, x + 20 * 30 * time, y, px_per_degree=30)  # 20 degrees a second
    np.testing.assert_allclose(onsets(time, labels), ONSETS, atol=1.01 / min(rate, 125))
    assert np.mean(labels == Label.PURSUIT) > 0.85


@pytest.mark.parametrize("scale", [None, 30])
@pytest.mark.parametrize("noise", [0, 1])
def test_steady_gaze_has_no_saccades(scale, noise):
    time = np.arange(20_000) / 500
    x, y = np.random.default_rng(1).normal(300, noise, (2, len(time)))
    assert not (label_samples(time, x, y, px_per_degree=scale) == Label.SACCADE).any()
    circling = x + 200 * np.sin(time), y + 200 * np.cos(time)
    assert not (label_samples(time, *circling, px_per_degree=scale) == Label.SACCADE).any()


@pytest.mark.parametrize("rows_removed", [False, True])
def test_the_eyelid_makes_no_saccade(rows_removed):
    time, x, y = scanpath(500, 0.3)
    y += np.interp(time, [1.2, 1.23, 1.33, 1.37], [0, 250, 250, 0])
    closed = (time > 1.23) & (time < 1.33)
    x[closed] = np.nan
    if rows_removed:
        time, x, y = time[~closed], x[~closed], y[~closed]
    labels = label_samples(time, x, y)
    np.testing.assert_allclose(onsets(time, labels), ONSETS, atol=0.008)
    assert (labels[(time > 1.21) & (time < 1.36)] == Label.BLINK).all()


def test_wobble_spikes_and_dropouts_are_no_saccades():
    time, x, y = scanpath(500, 0.3)
    since = np.clip(time - 1.04, 0, None)
    x -= 15 * np.sin(2 * np.pi * since / 0.025) * np.exp(-since / 0.015)
    x[100] += 80
    x[[400, 510]] = np.nan
    np.testing.assert_allclose(onsets(time, label_samples(time, x, y)), ONSETS, atol=0.008)


@pytest.mark.parametrize("rate", [60, 250, 1000])
@pytest.mark.parametrize("noise", [0, 1])
def test_a_jump_from_one_sample_to_the_next_is_a_saccade(tmp_path, rate, noise):
    time = scanpath(rate)[0]
    gaze = np.random.default_rng(2).normal(PLACES[np.searchsorted(ONSETS, time)], noise)
    points = points_of(tmp_path, table("t_s,x,y", time, *gaze.T))
    assert_scanpath(points, within=max(0.008, 1.01 / rate), pixels=4)


def test_losing_one_eye_is_no_saccade(tmp_path):
    time, x, y = scanpath(120, 0.3)
    left = np.where((time > 0.7) & (time < 0.85), np.nan, x - 30)
    content = table("t_s,left_x,left_y,right_x,right_y", time, left, y, x + 30, y)
    assert_scanpath(points_of(tmp_path, content), pixels=4)


@given(zoom=st.sampled_from([2.0**-10, 0.25, 8]), turn=st.booleans(), seed=st.integers(0, 99))
def test_labels_do_not_depend_on_unit_or_direction(zoom, turn, seed):
    time, x, y = scanpath(250, 1, seed=seed)
    changed = (-y * zoom, x * zoom) if turn else (x * zoom, y * zoom)
    assert np.mean(label_samples(time, *changed) == label_samples(time, x, y)) > 0.995


@given(arrays(float, st.tuples(st.just(2), st.integers(0, 80))), st.sampled_from([50, 2000]))
def test_any_positions_get_a_label_each(gaze, rate):
    labels = label_samples(np.arange(gaze.shape[1]) / rate, *gaze)
    assert labels.shape == gaze.shape[1:]
    assert set(labels) <= set(Label)


def test_bad_arrays_are_refused():
    with pytest.raises(InputError, match="one length"):
        label_samples([0, 1], [0], [0])
    with pytest.raises(InputError, match="backward"):
        label_samples([1, 0], [0, 0], [0, 0])
