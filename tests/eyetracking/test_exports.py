"""One generated scanpath, written in each tracker's layout, must come back as itself.

Source of the layouts: the column names, units and origins that each maker documents.
"""

import gzip
import json

import numpy as np
import pytest

from surprisecli.errors import InputError
from surprisecli.eyetracking.placement.points import gaze_points
from surprisecli.eyetracking.read import read_gaze
from tests.eyetracking.generated import (
    CLIP,
    FLIGHT,
    ONSETS,
    PLACES,
    assert_scanpath,
    points_of,
    save,
    scanpath,
    table,
)

T, X, Y = scanpath(250, 0.2)
MS, US = np.round(T * 1e3).astype(int), np.round(T * 1e6).astype(int)
U, V = (X + 0.5) / 640, (Y + 0.5) / 480
NUMBER = np.searchsorted(ONSETS + FLIGHT, T + 1e-9)
FLYING = np.searchsorted(ONSETS, T + 1e-9) > NUMBER
WORDS = np.where(FLYING, "Saccade", "Fixation")
INDEX = np.where(FLYING, "", NUMBER + 1)
STARTS, ENDS = np.append(0, ONSETS + FLIGHT), np.append(ONSETS, 2.6)
FX, FY = PLACES.T
FU, FV = (FX + 0.5) / 640, (FY + 0.5) / 480


def tabs(*arguments):
    return table(*arguments, separator="\t")


def bare(*columns, separator=" "):
    return table("", *columns, separator=separator)[1:]


def with_row(content, row):
    """Put a row first, below the header."""
    return content.replace("\n", f"\n{row}\n", 1)


PRO_LAB = tabs(
    "Recording timestamp,Sensor,Participant name,Event,Event value,Gaze point X,Gaze point Y,"
    "Gaze point X (MCSnorm),Gaze point Y (MCSnorm),Presented Stimulus name,Presented Media width,"
    "Presented Media height,Presented Media position X (DACSpx),"
    "Presented Media position Y (DACSpx),Eye movement type",
    US + 5_001_000, "Eye Tracker", "P1", "", "", X * 2 + 100.5, Y * 2 + 50.5, 0.5, 0.5, "clip",
    1280, 960, 100, 50, WORDS,
).replace(".", ",")  # fmt: skip

# fmt: off
EXPORTS = {
    "Tobii": with_row(PRO_LAB, "4000000\tEye Tracker\tP1\t\t\t5\t5\t\t\tEyetracker Calibration\n"
                      "5001000\t\tP1\tVideoStimulusStart\tclip\n5001000\tMouse\tP1"),
    "Tobii, on the medium": tabs(
        "Recording timestamp [ms],Gaze point X [MCS norm],Gaze point Y [MCS norm],"
        "Presented Media name", MS + 900, U, V, "clip.mp4"),
    "Tobii, fixation points": tabs(
        "Recording timestamp [μs],Eye movement type,Fixation point X [DACS px],"
        "Fixation point Y [DACS px]", US, WORDS, np.where(FLYING, "", FX[NUMBER]),
        np.where(FLYING, "", FY[NUMBER])),
    "Tobii Studio": tabs(
        "StudioVersionRec,MediaName,RecordingTimestamp,StudioEvent,FixationIndex,GazeEventType,"
        "GazePointLeftX (ADCSpx),GazePointLeftY (ADCSpx),GazePointRightX (ADCSpx),"
        "GazePointRightY (ADCSpx),ValidityLeft,ValidityRight",
        "3.4.8", "clip.avi", MS + 700, "", INDEX, WORDS, -1280, -1024, X, Y, 4, 0),
    "Tobii Studio fixations": "Data properties:\n\nScreen resolution: 1280 x 960\n\n" + tabs(
        "FixationIndex,Timestamp,FixationDuration,MappedFixationPointX,MappedFixationPointY,",
        range(5), STARTS * 1e3, (ENDS - STARTS) * 1e3, FX * 2 + 0.5, FY * 2 + 0.5, ""),
    "EyeLink Data Viewer fixations": tabs(
        "RECORDING_SESSION_LABEL,TRIAL_INDEX,CURRENT_FIX_START,CURRENT_FIX_END,CURRENT_FIX_X,"
        "CURRENT_FIX_Y,Trial_Index_", "s1", 1, STARTS * 1e3, ENDS * 1e3, FX, FY, 9),
    "EyeLink Data Viewer saccades": tabs(
        "CURRENT_SAC_START_TIME,CURRENT_SAC_END_TIME,CURRENT_SAC_END_X,CURRENT_SAC_END_Y,"
        "CURRENT_SAC_CONTAINS_BLINK", [*ONSETS * 1e3, 2400], [*STARTS[1:] * 1e3, 2500],
        [*FX[1:], 9], [*FY[1:], 9], ["false"] * 4 + ["true"]),
    "EyeLink Data Viewer samples": tabs(
        "RECORDING_SESSION_LABEL,TIMESTAMP,LEFT_GAZE_X,LEFT_GAZE_Y,RIGHT_GAZE_X,RIGHT_GAZE_Y,"
        "LEFT_IN_SACCADE,RIGHT_IN_SACCADE,SAMPLE_MESSAGE", "s1", MS + 88_000, ".", ".", X, Y, ".",
        FLYING * 1, np.where(MS == 0, "SYNCTIME", ".")),
    "SMI samples": "## [iView]\n## Calibration Area:\t640\t480\n## \n" + with_row(tabs(
        "Time,Type,Trial,L POR X [px],L POR Y [px],R POR X [px],R POR Y [px]",
        US + 10**9, "SMP", 1, X - 4, Y, X + 4, Y), "1000000000\tMSG\t1\t# Message: clip.avi"),
    "SMI BeGaze samples": tabs(
        "RecordingTime [ms],Trial,Stimulus,Participant,Category Group,Category Right,"
        "Point of Regard Right X [px],Point of Regard Right Y [px]",
        MS + 0.5, "Trial001", "clip.avi", "P1", "Eye", WORDS, X, Y),
    "SMI BeGaze fixations": tabs(
        "Trial,Category,Event Start Trial Time [ms],Event Duration [ms],Fixation Position X [px],"
        "Fixation Position Y [px]", "Trial001", "Fixation", STARTS * 1e3, (ENDS - STARTS) * 1e3,
        FX, FY),
    "SMI events": "[BeGaze]\nTable Header for Fixations:\n" + with_row(tabs(
        "Event Type,Trial,Number,Start,End,Duration,Location X,Location Y", "Fixation B", 1,
        range(5), STARTS * 1e6 + 1e9, ENDS * 1e6 + 1e9, 0, FX, FY), ""),
    "Gazepoint samples": table(
        "MEDIA_NAME,TIME(2024/01/02 10:00:00.000),FPOGX,FPOGY,FPOGS,FPOGID,FPOGV,BPOGX,BPOGY,BPOGV",
        "clip", T, FU[NUMBER], FV[NUMBER], STARTS[NUMBER], NUMBER, 1 - FLYING, U, V, 1),
    "Gazepoint fixations": table(
        "TIME(2024/01/02 10:00:00.000),FPOGX,FPOGY,FPOGS,FPOGD,FPOGID,FPOGV,BPOGX,BPOGY,BPOGV",
        ENDS, FU, FV, STARTS, ENDS - STARTS, range(5), 1, 0.5, 0.5, 1),
    "Pupil Core": table(
        "world_timestamp,gaze_timestamp,x_norm,y_norm,on_surf,confidence",
        7, T + 1216.2, U, 1 - V, True, 0.9),
    "Pupil Core fixations": table(
        "fixation_id,start_timestamp,duration,norm_pos_x,norm_pos_y", *(
            np.repeat(column, 3)
            for column in (range(5), STARTS + 55, (ENDS - STARTS) * 1e3, FU, 1 - FV))),
    "Pupil Cloud": table(
        "section id,recording id,timestamp [ns],gaze x [px],gaze y [px],worn,fixation id,blink id",
        "a", "b", US * 1000 + 1754690230077095946, X, Y, 1.0, INDEX, ""),
    "Pupil Cloud fixations": table(
        "section id,fixation id,start timestamp [ns],end timestamp [ns],duration [ms],"
        "fixation x [normalized],fixation y [normalized]",
        "a", range(5), STARTS * 1e9 + 1.7e18, ENDS * 1e9 + 1.7e18, (ENDS - STARTS) * 1e3, FU, FV),
    "GazeCom": "# comment\ngaze 1280 960\ngeometry distance 0.45 width 0.4 height 0.3\n"
    + bare(US, X * 2 + 0.5, Y * 2 + 0.5, 1),
    "iLab": "period = 250Hz\nppd = 23\ntrash = 2\ncols = x y pd status\n1 1 0 1\n1 1 0 0\n"
    + bare(X, Y, 0.0, FLYING * 1),
}
# fmt: on


@pytest.mark.parametrize("name", EXPORTS)
def test_layout(tmp_path, name):
    assert read_gaze(save(tmp_path, EXPORTS[name])).format == name
    assert_scanpath(points_of(tmp_path, EXPORTS[name]), pixels=4)


def test_a_raw_filters_fixations_are_no_events(tmp_path):
    titles = "Recording timestamp,Gaze point X,Gaze point Y,Eye movement type"
    content = tabs(f"{titles},Eye movement type index", US, X, Y, "Fixation", range(len(T)))
    assert_scanpath(points_of(tmp_path, content), pixels=4)


def test_fixations_without_durations_last_until_the_next(tmp_path):
    content = tabs("CURRENT_FIX_START,CURRENT_FIX_X,CURRENT_FIX_Y", STARTS * 1e3, FX, FY)
    assert_scanpath(points_of(tmp_path, content), shift=FLIGHT, within=1e-9)


def test_gazepoint_numbers_fixations_afresh_for_each_medium(tmp_path):
    columns = (np.tile(column, 3) for column in (FU, FV, STARTS, ENDS - STARTS, range(5), ENDS))
    titles = "MEDIA_NAME,FPOGX,FPOGY,FPOGS,FPOGD,FPOGID,TIME,BPOGX,BPOGY"
    content = table(titles, np.repeat(["a", "clip", "b"], 5), *columns, 0.5, 0.5)
    assert_scanpath(points_of(tmp_path, content), within=1e-9)


def test_common_titles_are_not_taken_for_a_trackers(tmp_path):
    content = table("timestamp,x_norm,y_norm,confidence,recording_id", MS, U, V, 1, "a")
    assert read_gaze(save(tmp_path, content)).format == "plain table"
    assert_scanpath(points_of(tmp_path, content), pixels=4)


def test_arff_labels_and_geometry(tmp_path):
    """Source of the scale: 400 mm at 450 mm span 2 atan(4/9) = 47.925 degrees."""
    sizes = {"distance_mm": 450, "width_mm": 400, "width_px": 640, "height_px": 480}
    top = [f"%@METADATA {name} {value}.0\n" for name, value in sizes.items()]
    top += [f"@ATTRIBUTE {name} NUMERIC\n" for name in ("time", "x", "y", "handlabeller_final")]
    content = "".join(top) + "@DATA\n" + bare(US, X, Y, 1.0 + FLYING, separator=",") + "%\n"
    points = points_of(tmp_path, content)
    assert_scanpath(points, within=1e-9)
    assert points.px_per_degree == pytest.approx(640 / 47.925, rel=1e-4)


@pytest.mark.parametrize("separator", "\t,; ")
def test_diem_frames_count_from_one_on_a_centered_clip(tmp_path, separator):
    flags = [1] * 15 + [2, 1, 0, 1]
    x = [400.0] * 15 + [500.0, 620.0, 0.0, 3270.0]
    content = bare(range(1, 20), x, 340.0, 900.0, flags, 0.0, 0.0, 0.0, -1, separator=separator)
    points = points_of(tmp_path, content.replace("\n", "\n\n", 1))
    assert (points.time.tolist(), points.x.tolist(), points.y.tolist()) == ([0.5], [300], [100])
    assert points.dropped == {"lost": 2}


def bids_run(folder, eye, x):
    stem = f"sub-01/sub-01_task-film_recording-eye{eye}_physio"
    columns = {"Columns": ["timestamp", "x_coordinate", "y_coordinate"], "SamplingFrequency": 250}
    save(folder, json.dumps(columns | {"StartTime": -0.1}), f"{stem}.json")
    rows = bare(MS + 7_000_000, x, 479 - Y, separator="\t")
    return save(folder, gzip.compress(rows.encode()), f"{stem}.tsv.gz")


def test_bids_joins_the_eyes_and_reads_the_task(tmp_path):
    paths = [bids_run(tmp_path, 1, X - 9), bids_run(tmp_path, 2, X + 9)]
    screen = {"ScreenResolution": [640, 480], "ScreenOrigin": ["bottom", "left"]}
    save(tmp_path, json.dumps({"StimulusPresentation": screen}), "task-film_events.json")
    events = "onset\tduration\tstim_file\n0\t5\tfilms/clip.mp4\n"
    save(tmp_path, events, "sub-01/sub-01_task-film_events.tsv")
    points = gaze_points(paths, CLIP)
    assert_scanpath(points, shift=-0.1, pixels=4)
    assert set(points.observer) == {"sub-01"}


def test_bids_events_and_a_missing_sidecar(tmp_path):
    path = bids_run(tmp_path, 1, X)
    stem = str(path).removesuffix(".tsv.gz")
    sidecar = {"Columns": ["onset", "duration", "trial_type", "blink"], "OnsetSource": "timestamp"}
    save(tmp_path, json.dumps(sidecar), f"{stem}events.json")
    rows = b"7000500\t0.04\tsaccade\t0\n7000700\t0.1\tsaccade\t1\n"
    save(tmp_path, gzip.compress(rows), f"{stem}events.tsv.gz")
    points = gaze_points([path], CLIP)
    assert (points.time.tolist(), points.dropped) == ([0.5], {"blink": 1})
    assert points.x == pytest.approx([100], abs=1)
    (tmp_path / f"{stem}events.json").unlink()
    points = gaze_points([path], CLIP)
    assert len(points) == 4
    assert any("events are not used" in text for text, doubtful in points.notes if doubtful)
    (tmp_path / f"{stem}.json").unlink()
    with pytest.raises(InputError, match=r"needs the \.json"):
        read_gaze(path)
