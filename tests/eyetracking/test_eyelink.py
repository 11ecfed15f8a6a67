"""EyeLink ASC. Expected values are those of the generated recordings."""

import numpy as np
import pytest

from surprisecli.errors import InputError
from surprisecli.eyetracking.placement.points import Stimulus
from surprisecli.eyetracking.read import read_gaze
from tests.eyetracking.generated import (
    ONSETS,
    PLACES,
    STILL,
    asc_block,
    assert_scanpath,
    places,
    points_of,
    rows_of,
    save,
    scanpath,
)

TOP = """** CONVERTED FROM generated.edf
MSG\t10 DISPLAY_COORDS 0 0 639 479
>>>>>>> CALIBRATION (HV9,P-CR) FOR LEFT: <<<<<<<<<
MSG\t20 !CAL Cal coeff:(X=a+bx+cy+dxx+eyy,Y=f+gx+goaly+ixx+jyy)
  -0  230.1  -9.4  0.8  0.1
5815.4  33.7  196.2  0.2  -0.9
MSG\t30 Prüfung «übung»
"""
TIME, X, Y = scanpath(500, 0.3)


def trial(number, start, lines, x=X):
    return f"MSG\t{start - 5} TRIALID {number}\n" + asc_block(start, TIME, (x, Y), lines=lines)


def test_each_block_is_read_by_its_own_header(tmp_path):
    time, ones, lost = np.arange(3) / 500, np.ones(3), np.array([np.nan, 1, 1])
    content = TOP + asc_block(1000, time, (10 * ones, 20 * ones), tail="\t127.0\t...\t4717.0")
    content += asc_block(11000, [], (ones, ones))
    content += asc_block(
        21000, time, (30 * lost, 40 * lost), (50 * ones, 60 * ones), sides="LEFT\tRIGHT"
    )
    content += asc_block(31000, time, (70 * lost, 80 * lost), sides="RIGHT", tail="")
    for form in content, content.replace("\t", " "), content.replace(".0", ",0"):
        for encoding in "utf-8", "utf-16", "cp1252":
            recording = read_gaze(save(tmp_path, form.replace("\n", "\r\n").encode(encoding)))
            found = [trial.samples.x for trial in recording.trials]
            np.testing.assert_array_equal(found, [[10, 10, 10], [50, 40, 40], [np.nan, 70, 70]])
            assert recording.screen == (640, 480)


def test_both_samples_of_a_repeated_stamp_are_kept(tmp_path):
    time, x, y = scanpath(2000, 0.3)
    content = TOP + asc_block(5000, time, (x, y), lines=["MSG\t5000 SYNCTIME"])
    samples = read_gaze(save(tmp_path, content)).trials[0].samples
    np.testing.assert_allclose(samples.time, time, atol=1e-9)
    np.testing.assert_allclose(samples.x, x, atol=0.051)
    assert_scanpath(points_of(tmp_path, content), pixels=4)


def test_the_trial_that_names_the_clip_is_used_from_its_onset(tmp_path):
    content = TOP + trial(1, 7_000_000, ["MSG\t7000000 SYNCTIME"], x=639 - X)
    content += "MSG\t7009001 !V TRIAL_VAR movie other.mp4\n"
    content += trial(2, 7_020_000, ["MSG\t7020108 8 SYNCTIME"])
    content += "MSG\t7029001 !V TRIAL_VAR movie videos\\clip.xvd\n"
    points = points_of(tmp_path, content)
    assert_scanpath(points, shift=-0.1)
    assert set(points.trial) == {"2"}
    with pytest.raises(InputError, match=r"`trials` from 'other\.mp4', 'clip\.xvd'"):
        points_of(tmp_path, content, Stimulus("third.mp4", (640, 480), 5))


def test_an_unknown_start_message_must_be_named(tmp_path):
    content = TOP + trial(
        1, 9000, ["MSG\t9050 Trigger-10", "MSG\t9100 Trigger-1", "MSG\t11000 done"]
    )
    with pytest.raises(InputError, match=r"`start_message` one of .*'Trigger-1'"):
        points_of(tmp_path, content)
    with pytest.raises(InputError, match="no message 'go'"):
        points_of(tmp_path, content, start_message="go")
    assert_scanpath(points_of(tmp_path, content, start_message="trigger-1"), shift=-0.1)
    assert_scanpath(points_of(tmp_path, content, start_at_first_sample=True))
    ended = points_of(tmp_path, content, start_message="Trigger-1", end_message="done")
    assert (len(ended), ended.dropped["past_end"]) == (3, 1)


@pytest.mark.parametrize("ahead", [True, False])
def test_one_long_block_is_cut_at_each_onset(tmp_path, ahead):
    time, x, y = np.append(TIME, TIME + 2.6), np.append(X[::-1], X), np.append(Y[::-1], Y)
    lines = []
    for start, name in (9000, "other.mp4"), (11600, "clip.mp4"):
        lines += [f"MSG\t{start} video_onset", f"MSG\t{start + (-20 if ahead else 20)} file {name}"]
    assert_scanpath(points_of(tmp_path, TOP + asc_block(9000, time, (x, y), lines=lines)))


def test_frame_messages_give_the_onset_and_the_place(tmp_path):
    lines = [f"MSG\t{9100 + 40 * n} 0 !V VFRAME {n + 1} 192 144 ../clip.xvd" for n in range(50)]
    content = TOP.replace("639 479", "1023 767") + asc_block(
        9000, TIME, (X + 192, Y + 144), lines=lines
    )
    assert_scanpath(points_of(tmp_path, content), shift=-0.1)


EVENTS = [
    "MSG\t1000 SYNCTIME",
    "EFIX L   1000\t1498\t500\t  320.0\t  240.0\t  900",
    "ESACC L  1500\t1540\t42\t  320.0\t  240.0\t  111.0\t  121.0\t  7.5\t  400",
    "ESACC R  1502\t1540\t40\t  330.0\t  240.0\t  121.0\t  131.0\t  7.5\t  400",
    "EFIX L   1542\t1698\t158\t  100.0\t  120.0\t  900",
    "EBLINK L 1720\t1800\t82",
    "ESACC L  1700\t1830\t132\t  100.0\t  120.0\t  100.0\t  130.0\t  0.3\t  900",
    "ESACC R  2000\t2040\t42\t  100.0\t  120.0\t  500.0\t  300.0\t  9.5\t  400",
]


def test_the_trackers_events_are_used_without_its_blinks(tmp_path):
    content = TOP + asc_block(1000, TIME, (X, Y), (X, Y), sides="LEFT\tRIGHT", lines=EVENTS)
    points = points_of(tmp_path, content)
    assert (points.time.tolist(), places(points).tolist()) == ([0.5, 1], [[116, 126], [500, 300]])
    assert points.dropped == {"blink": 1}
    np.testing.assert_array_equal(places(points_of(tmp_path, content, STILL)), PLACES[:2])
    np.testing.assert_allclose(points_of(tmp_path, content, detect=True).time, ONSETS, atol=0.01)


def test_samples_carry_the_trackers_events(surprise, tmp_path):
    path = save(tmp_path, TOP + asc_block(1000, TIME, (X, Y), lines=EVENTS[:3] + EVENTS[4:7]))
    events = {row["time"]: row["event"] for row in rows_of(surprise("saccades", path, "--samples"))}
    found = [events[time] for time in ("0.498", "0.5", "0.54", "0.542", "0.7", "0.9")]
    assert found == ["fixation", "saccade", "saccade", "fixation", "blink", "other"]


def test_head_referenced_data_is_refused(tmp_path):
    with pytest.raises(InputError, match="edf2asc -sg"):
        read_gaze(save(tmp_path, (TOP + asc_block(1000, TIME, (X, Y))).replace("GAZE", "HREF")))
