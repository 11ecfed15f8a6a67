"""Plain tables of gaze. Expected values are those that each test writes, converted by hand."""

import numpy as np
import pytest

from surprisecli.errors import InputError, describe
from surprisecli.eyetracking.options import GazeOptions, Place
from surprisecli.eyetracking.placement.points import Stimulus, gaze_points
from tests.eyetracking.generated import (
    CLIP,
    ONSETS,
    PLACES,
    STILL,
    assert_scanpath,
    places,
    points_of,
    save,
    scanpath,
    table,
)

STARTS = np.array([0, 540, 1040, 1640, 2140])
LENGTHS = np.array([500, 460, 560, 460, 400])
X, Y = PLACES.T
FIXATIONS = table("observer,t_ms,x,y,duration_ms,message", "Zoë", STARTS, X, Y, LENGTHS, "größer→")
EXACT = {"within": 1e-9, "pixels": 1e-6}


@pytest.mark.parametrize(
    "content",
    [
        FIXATIONS,
        FIXATIONS.replace(",", "\t"),
        FIXATIONS.replace(",", ";").replace(".", ","),
        FIXATIONS.encode("utf-8-sig"),
        FIXATIONS.replace(",", "\t").encode("utf-16"),
        "# t [ms] x [px] y [px] duration [ms] observer\n"
        + table("", STARTS, X, Y, LENGTHS, "Zoë", separator=" "),
        table("observer,t_ms,x_deg,y_deg,x,y,dur", "Zoë", STARTS, 1, 2, X, Y, LENGTHS),
        "Study 4, day 2\n\n" + FIXATIONS.replace("t_ms,x,y", "T ms,X,Y"),
        "\n".join([FIXATIONS.splitlines()[0], *FIXATIONS.splitlines()[:0:-1]]),
    ],
)
def test_saved_forms_give_the_same_points(tmp_path, content):
    points = points_of(tmp_path, content)
    assert_scanpath(points, **EXACT)
    np.testing.assert_array_equal(np.column_stack([points.from_x, points.from_y]), PLACES[:-1])
    assert (set(points.observer), points.kind) == ({"Zoë"}, "saccades")


@pytest.mark.parametrize(
    ("header", "per_ms"),
    [
        ("Time [ms],X [px],Y [px],Duration [ms]", 1),
        ("time [μs],x,y,duration [µs]", 1000),
        ("onset (s),gaze_x,gaze_y,dur (s)", 0.001),
        ("timeNs,FixationX,FixationY,durationNs", 1e6),
        ("time,x,y,duration", 1),
        ("time,x,y,duration", 0.001),
    ],
)
def test_units_of_time(tmp_path, header, per_ms):
    content = table(header, STARTS * per_ms, X, Y, LENGTHS * per_ms)
    assert_scanpath(points_of(tmp_path, content), **EXACT)


def test_a_micro_sign_in_a_windows_code_page(tmp_path):
    content = table("t [µs],x,y,end [µs]", STARTS * 1000, X, Y, (STARTS + LENGTHS) * 1000)
    assert_scanpath(points_of(tmp_path, content.encode("cp1252")), **EXACT)


@pytest.mark.parametrize(("titles", "scale"), [("x,y", 1), ("x_norm,y_norm", 1), ("x %,y %", 100)])
def test_fractions_span_the_picture_from_edge_to_edge(tmp_path, titles, scale):
    x, y = (X + 0.5) / 640 * scale, (Y + 0.5) / 480 * scale
    content = table(f"t_ms,{titles},duration_ms", STARTS, x, y, LENGTHS)
    assert_scanpath(points_of(tmp_path, content), **EXACT)


@pytest.mark.parametrize(
    ("content", "option"),
    [
        (table("time,x,y", range(100), 5, 5), "--time-unit"),
        (table("frame,x,y", range(100), 5, 5), "--rate"),
        (table("t_ms,x,y,gaze_x,gaze_y", STARTS, X, Y, Y, X), "--columns x="),
        (table("onset_ms,time_ms,x,y", 0, STARTS, X, Y), "--columns time="),
        (table("t_ms,across,down", STARTS, X, Y), "--columns"),
        (table("0,0,0", STARTS, X, Y), "--columns time=1"),
        (table("t_ms,x [mm],y [mm]", STARTS, X, Y), "--units"),
        (table("t_ms,x_deg,y_deg", STARTS, X, Y), "--px-per-degree"),
        (table("t_ms,x,y", range(0, 4000, 100), range(-20, 20), range(20, -20, -1)), "--origin"),
        (table("x,y", X, Y), "--columns time="),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_option(tmp_path, content, option):
    with pytest.raises(InputError) as refusal:
        points_of(tmp_path, content)
    assert option in describe(refusal.value)
    assert "--" not in str(refusal.value)


def test_options_name_the_columns(tmp_path):
    content = table("clock,across,down,lasts", STARTS, X, Y, LENGTHS)
    roles = ["time", "x", "y", "duration"]
    named = dict(zip(roles, ["Clock", "across", "down", "4"], strict=True))
    assert_scanpath(points_of(tmp_path, content, columns=named, time_unit="ms"), **EXACT)
    numbered = dict(zip(roles, "1234", strict=True))
    assert_scanpath(points_of(tmp_path, content.partition("\n")[2], columns=numbered), **EXACT)
    with pytest.raises(InputError, match="no column 'klock'"):
        points_of(tmp_path, content, columns=named | {"time": "klock"})


@pytest.mark.parametrize(
    ("flag", "good", "lost"),
    [
        ("valid", "1", ".,.,1"),
        ("valid", "1", ",,1"),
        ("valid", "1", "NaN,NaN,1"),
        ("valid", "1", "0,0,1"),
        ("valid", "1", "50,50,0"),
        ("Validity", "Valid", "50,50,Invalid"),
        ("validity", "0", "50,50,4"),
        ("confidence", "0.9", "50,50,0.2"),
        ("blink", "False", "50,50,True"),
    ],
)
def test_blinks_are_dropped_and_counted(tmp_path, flag, good, lost):
    content = f"t_ms,x,y,{flag}\n400,110,20,{good}\n500,{lost}\n600,130,40,{good}\n"
    points = points_of(tmp_path, content)
    assert places(points).tolist() == [[110, 20], [130, 40]]
    assert (points.dropped, points.kind) == ({"lost": 1}, "samples")
    assert any("as they are" in note.text for note in points.notes)


@pytest.mark.parametrize(
    "content",
    [
        "t_ms,left_x,left_y,right_x,right_y\n400,10,20,30,40\n500,,,50,60\n600,70,80,.,.\n700,,,,\n",
        "t_ms,lx,ly,rx,ry,left_valid,right_valid\n400,10,20,30,40,1,1\n500,9,9,50,60,0,1\n"
        "600,70,80,9,9,1,0\n700,9,9,9,9,0,0\n",
        "t_ms,eye,x,y\n400,L,10,20\n500,L,,\n600,L,70,80\n700,L,,\n400,R,30,40\n500,R,50,60\n",
    ],
)
def test_each_sample_uses_its_valid_eyes(tmp_path, content):
    points = points_of(tmp_path, content)
    assert places(points).tolist() == [[20, 30], [50, 60], [70, 80]]
    assert points.dropped == {"lost": 1}


def test_the_protocol_for_fixations(tmp_path):
    """Source: the rule itself. A step must exceed 640/40 px, within 200 ms, from 300 ms on."""
    content = table(
        "t_ms,x,y,duration_ms",
        [0, 320, 700, 1000, 1601, 1900, 2300],
        [100, 200, 216, 233, 300, 400, 500],
        50,
        [299, 280, 100, 400, 200, "", 100],
    )
    points = points_of(tmp_path, content)
    assert (points.time.tolist(), points.x.tolist()) == ([0.8, 1.801], [233, 400])
    assert points.dropped == {"first_300_ms": 1, "small_step": 1, "long_gap": 1, "no_time": 1}


def test_no_saccade_joins_two_observers(tmp_path):
    content = table(
        "subject,t_ms,x,y,duration_ms", ["007", "NA", "007", "NA", "7"], STARTS, X, Y, 900
    )
    points = points_of(tmp_path, content)
    assert points.observer.tolist() == ["007", "NA"]
    np.testing.assert_array_equal(places(points), PLACES[2:4])


def test_a_still_gets_every_fixation(tmp_path):
    points = points_of(tmp_path, FIXATIONS, STILL)
    np.testing.assert_array_equal(places(points), PLACES)
    assert (points.order.tolist(), points.kind) == ([0, 1, 2, 3, 4], "fixations")
    pooled = points_of(tmp_path, "x,y\n0,0\n639,479\n", STILL)
    assert (places(pooled).tolist(), pooled.order.tolist()) == ([[0, 0], [639, 479]], [-1, -1])
    sampled = points_of(tmp_path, table("t_s,x,y", *scanpath(250, 0.5)), STILL)
    np.testing.assert_allclose(places(sampled), PLACES, atol=0.5)


@pytest.mark.parametrize(
    ("x", "y", "options"),
    [
        # 640x480 fitted to 1920x1080 is 2.25 times as large, after a bar of 240 px.
        ((X + 0.5) * 2.25 + 239.5, (Y + 0.5) * 2.25 - 0.5, {"screen": (1920, 1080)}),
        (X + 640, Y + 300, {"screen": (1920, 1080), "picture": "center"}),
        (X * 3 + 1, Y * 2 + 0.5, {"screen": (1920, 960), "picture": "stretch"}),
        (X * 2 + 10.5, Y * 2 + 20.5, {"picture": Place(10, 20, (1280, 960))}),
        (X + 1, Y + 1, {"one_based": True}),
        (X, 479 - Y, {"origin": "bottom-left"}),
        (X + 1, 600 - (Y + 60), {"origin": "bottom-left", "one_based": True, "screen": (640, 600)}),
        (X - 319.5, 239.5 - Y, {"origin": "center"}),
        (
            (X - 319.5) / 20,
            (Y - 239.5) / 20,
            {"origin": "center-down", "units": "deg", "px_per_degree": 20},
        ),
    ],
)
def test_stated_geometry_gives_picture_pixels(tmp_path, x, y, options):
    content = table("t_ms,x,y,duration_ms", STARTS, x, y, LENGTHS)
    assert_scanpath(points_of(tmp_path, content, **options), **EXACT)


def test_an_assumed_place_is_said_and_scales_degrees(tmp_path):
    points = points_of(tmp_path, FIXATIONS, screen=(1280, 1024), px_per_degree=40)
    assert points.px_per_degree == 20
    assert any("1280x960+0+32" in text for text, doubtful in points.notes if doubtful)


def test_points_outside_are_dropped_and_never_moved(tmp_path):
    times, x = [400, 500, 600, 700, 800, 9999, 10000], [-0.6, 0, 639.4, 640, 9000, 5, 5]
    points = points_of(tmp_path, table("t_ms,x,y", times, x, 7))
    assert points.x.tolist() == [0, 639.4, 5]
    assert points.dropped == {"off_picture": 3, "past_end": 1}
    with pytest.raises(InputError, match=r"5 off picture.*`screen`"):
        points_of(tmp_path, table("t_ms,x,y", STARTS + 400, X + 640, Y))
    with pytest.raises(InputError, match=r"5 past end.*`time_offset`"):
        points_of(tmp_path, table("t_ms,x,y", STARTS + 10**6, X, Y))


def test_a_tracker_clock_takes_an_offset_or_the_first_row(tmp_path):
    content = table("t_ms,x,y,duration_ms", STARTS + 86_400_000, X, Y, LENGTHS)
    assert_scanpath(points_of(tmp_path, content, time_offset=86_399.9), shift=0.1, within=1e-7)
    assert_scanpath(points_of(tmp_path, content, start_at_first_sample=True), within=1e-7)


@pytest.mark.parametrize("mark", ["trial_start_ms", "other"])
def test_each_trial_on_a_running_clock_has_its_own_onset(tmp_path, mark):
    onsets, names = np.repeat([50_000, 70_000], 5), np.repeat(["other.mp4", "Clips/CLIP.avi"], 5)
    x, y, lengths = [*X[::-1], *X], np.tile(Y, 2), np.tile(LENGTHS, 2)
    header = f"video,{mark},t_ms,x,y,duration_ms"
    content = table(header, names, onsets, onsets + np.tile(STARTS, 2), x, y, lengths)
    points = points_of(tmp_path, content)
    assert_scanpath(points, **EXACT)
    assert any(doubtful for _, doubtful in points.notes) == (mark == "other")


def test_trials_that_name_no_stimulus_must_be_chosen(tmp_path):
    rows = np.tile(STARTS, 2), [*X[::-1], *X], np.tile(Y, 2), np.tile(LENGTHS, 2)
    numbered = table("trial,t_ms,x,y,duration_ms", np.repeat([1, 2], 5), *rows)
    for content in numbered, table("t_ms,x,y,duration_ms", *rows):
        with pytest.raises(InputError, match="`trials` from '1', '2'"):
            points_of(tmp_path, content, Stimulus("1.mp4", (640, 480), 10))
        assert_scanpath(points_of(tmp_path, content, trials=("2",)), **EXACT)
        assert len(points_of(tmp_path, content, trials=("all",))) == 8
    with pytest.raises(InputError, match="has no trial '3'"):
        points_of(tmp_path, numbered, trials=("3",))


def test_a_message_in_a_table_marks_the_onset(tmp_path):
    time, x, y = scanpath(250, 0.3)
    content = table("t_s,x,y,event", time + 900, x, y, "") + "900.1,,,video_start\n"
    assert_scanpath(points_of(tmp_path, content), shift=-0.1)


def test_frame_numbers_take_a_rate(tmp_path):
    points = points_of(tmp_path, table("frame,x,y", [10, 11, 25], 5, 6), rate=25)
    assert points.time.tolist() == [0.4, 0.44, 1.0]


def test_several_files(tmp_path):
    content = table("t_ms,x,y,duration_ms", STARTS, X, Y, LENGTHS)
    paths = [save(tmp_path, content, name) for name in ("ann/gaze.csv", "ben/gaze.csv", "cy.csv")]
    wrong = save(tmp_path, table("clip,t_ms,x,y", "other", STARTS, X, Y), "dee.csv")
    right = save(tmp_path, table("clip,t_ms,x,y,dur", "clip", STARTS, X, Y, LENGTHS), "eve.csv")
    points = gaze_points([*paths, wrong, right], CLIP, GazeOptions())
    assert len(set(points.observer)) == 4
    assert "dee" not in points.observer
    np.testing.assert_allclose(points.time, np.tile(ONSETS, 4))
