"""What the default model adds to the paper's. The stimuli say where the map must be high."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surprisecli import InputError, VideoSettings, analyse_video
from surprisecli.models.video.camera import STILL, camera_motion
from tests.models.video import oracle, oracle_default, stimuli
from tests.models.video.stimuli import GRAY
from tests.models.video.test_behavior import maps_of
from tests.models.video.test_equations import clip

GROUND, OTHER = stimuli.texture(0), stimuli.texture(1)
SMALL = {"size": (256, 192)}


def camera(now, before):
    motion = camera_motion(
        *([p.astype(np.float32) for p in levels[2:5]] for levels in (now, before))
    )
    return None if motion is STILL else motion


@pytest.mark.parametrize("kind", ["moving", "still", "noisy"])
@pytest.mark.parametrize(("rate", "lag"), [(12, 1), (30, 2), (50, 3)])
def test_the_master_map_matches_the_oracle(kind, rate, lag):
    frames = clip(kind, count=9)
    for i, frame in enumerate(frames):
        frame[80:110, 60 + 2 * i : 90 + 2 * i] = 250, 60, 40
    expected = oracle_default.master_maps(frames, np.arange(9) / rate, lag, camera=camera)
    assert expected.max() > 0.05
    np.testing.assert_allclose(
        maps_of(frames, rate, settings=VideoSettings(**SMALL)), expected, atol=1e-3
    )


def test_a_cut_matches_the_oracle():
    frames = np.concatenate([clip("moving", count=7), clip("moving", count=6)[:, ::-1]])
    expected = oracle_default.master_maps(frames, np.arange(13) / 30, 2, camera=camera, cuts=[7])
    np.testing.assert_allclose(
        maps_of(frames, settings=VideoSettings(**SMALL)), expected, atol=1e-3
    )


@settings(max_examples=8)
@given(
    st.lists(st.floats(0.01, 5), min_size=2, max_size=10),
    st.floats(0.001, 0.3),
    st.lists(st.floats(0.1, 3), min_size=5, max_size=5),
)
def test_any_settings_match_the_oracle(times, leak, weights):
    frames, names = (
        clip("moving", 128, 96, 6),
        ["intensity", "color", "orientation", "flicker", "motion"],
    )
    chosen = VideoSettings(
        size=(128, 96),
        time_constants=times,
        leak=leak,
        channel_weights=dict(zip(names, weights, strict=True)),
    )
    options = {"time_constants": times, "leak": leak, "weights": weights}
    expected = oracle_default.master_maps(frames, np.arange(6) / 30, 2, camera=camera, **options)
    np.testing.assert_allclose(maps_of(frames, settings=chosen), expected, atol=1e-3)


@pytest.mark.parametrize("speed", [120, 360])
def test_the_hot_spot_keeps_up_with_a_disc(speed):
    highest_cell, centroid = stimuli.lag(maps_of, GROUND, speed=speed)
    assert abs(centroid) < 0.025
    assert abs(highest_cell) * speed < 8  # Half a cell.


@pytest.mark.parametrize("velocity", [(150, 0), (-60, 200)])
def test_what_the_camera_follows_stands_out(velocity):
    assert stimuli.followed_patch(maps_of, GROUND, OTHER, velocity=velocity) > 3


@pytest.mark.parametrize("model", ["surprise", "paper"])
def test_camera_compensation_can_be_set_in_both_models(model):
    def ratio(on):
        options = {"model": model, "settings": VideoSettings(camera_compensation=on)}
        return stimuli.followed_patch(lambda *clip: maps_of(*clip, **options), GROUND, OTHER)

    assert ratio(True) > 2 * ratio(False)


@pytest.mark.parametrize("ground", [GRAY, GROUND], ids=["gray", "texture"])
def test_an_item_that_moves_against_the_others_pops_out(ground):
    assert stimuli.odd_direction(maps_of, ground) > 1.3


@pytest.mark.parametrize(("ground", "hertz"), [(GRAY, 2), (GRAY, 7.5), (GROUND, 3)])
def test_a_steadily_blinking_light_fades(ground, hertz):
    assert stimuli.blinking(maps_of, ground, hertz=hertz) < 0.15


def test_a_cut_is_one_surprising_frame_and_leaves_nothing_behind():
    assert stimuli.frames_after_cut(maps_of, GROUND, OTHER) <= 1
    means = maps_of([GROUND] * 10 + [OTHER] * 5).mean(axis=(1, 2))
    assert means[10] > 5 * np.delete(means, 10).max()


def test_the_mean_is_the_same_at_any_frame_rate():
    frames = [
        stimuli.with_disc(
            stimuli.view(GROUND, i), 100 + 3 * i, 240 + 90 * np.sin(i / 19), 25, (250, 60, 40)
        )
        for i in range(120)
    ]
    means = [maps_of(frames[::step], 60 / step).mean() for step in (1, 2, 4)]
    assert max(means) < 1.15 * min(means)


def test_the_edges_of_black_bars_do_not_light_up_in_a_tilt():
    frames = [stimuli.view(GROUND, 0, 5 * i) for i in range(30)]
    for i, frame in enumerate(frames):
        frame[:] = stimuli.with_disc(frame, 200 + 4 * i, 240, 20, (250, 60, 40))
        frame[:60] = frame[-60:] = 0
    master = maps_of(frames)[-1]
    assert max(master[:6].max(), master[-6:].max()) < 0.2 * master[12:18].max()


def test_the_same_event_is_as_surprising_anywhere():
    def peak(x, y):
        return maps_of([GRAY] * 4 + [stimuli.with_disc(GRAY, x, y, 12, (255, 0, 0))])[-1].max()

    assert [peak(104, 104), peak(536, 376)] == pytest.approx([peak(328, 248)] * 2, rel=0.1)


@given(st.floats(-25, 25), st.floats(-25, 25), st.floats(-0.02, 0.02), st.floats(-0.02, 0.02))
@settings(max_examples=12)
def test_the_cameras_motion_is_found_behind_a_bright_subject(x, y, zoom, roll):
    """Source: the motion that made the second frame."""
    motion = np.array([[1 + zoom, -roll, x], [roll, 1 + zoom, y], [0, 0, 1]])
    before = GROUND.mean(axis=2)
    now = oracle_default.followed(before, OTHER.mean(axis=2), motion, 1)
    for picture in now, before:
        picture[150:330, 250:390] = 255 * (np.indices((180, 140)).sum(axis=0) // 16 % 2)
    found = camera(oracle.pyramid(now), oracle.pyramid(before))
    corners = np.array([[320, -320], [240, 240], [1, 1]])
    np.testing.assert_allclose(
        (STILL if found is None else found) @ corners, motion @ corners, atol=0.7
    )


def test_a_lone_object_on_a_flat_ground_is_not_the_camera():
    frames = (stimuli.with_disc(GRAY, x, 240, 50, (255, 255, 255)) for x in (300, 310))
    assert camera(*(oracle.pyramid(frame.mean(axis=2)) for frame in frames)) is None


@pytest.mark.parametrize(
    ("model", "tolerance"), [("surprise", 1e-3), ("paper", 1e-3), ("gaze", 0.02)]
)
def test_a_late_start_matches_a_whole_run(model, tolerance):
    times = np.arange(500) / 20
    frames = [
        stimuli.with_disc(
            stimuli.view(GROUND, 90 * np.sin(t)),
            320 + 200 * np.sin(2.3 * t),
            200,
            30,
            (250, 60, 40),
        )[::4, ::4]
        for t in times
    ]
    options = {"model": model, "settings": VideoSettings(size=(160, 128))}
    whole, late = (analyse_video(frames, times, start=start, **options) for start in (0, 21.35))
    np.testing.assert_allclose(late.master, whole.master[427:], atol=tolerance)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"stages": 0}, "give 1 to 10"),
        ({"stages": 3, "time_constants": [1, 2]}, "one for each"),
        ({"time_constants": [1, 0]}, "over 0"),
        ({"time_constants": [1] * 11}, "give 1 to 10"),
        ({"leak": np.nan}, "`leak`"),
        ({"channel_weights": {"sound": 1}}, "sound=1"),
        (
            {
                "channel_weights": dict.fromkeys(
                    ["intensity", "color", "orientation", "flicker", "motion"], 0
                )
            },
            "all 0",
        ),
    ],
)
def test_impossible_settings_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        VideoSettings(**options)
