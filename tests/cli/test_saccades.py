"""`surprise saccades`. Expected values are those of the generated files."""

import subprocess
import sys

import numpy as np
import pytest

from tests.eyetracking.generated import ONSETS, PLACES, rows_of, save, scanpath, table

SAMPLES = table("t_s,x,y", *scanpath(500, 0.3))


def column(rows, name):
    return [float(row[name]) for row in rows]


def test_saccades_and_their_columns(surprise, tmp_path):
    result = surprise("saccades", save(tmp_path, SAMPLES, "ann.csv"))
    assert result.stdout.startswith("observer,trial,onset,offset,from_x,from_y,x,y\nann,1,")
    rows = rows_of(result)
    np.testing.assert_allclose(column(rows, "onset"), ONSETS, atol=0.005)
    np.testing.assert_allclose(column(rows, "offset"), ONSETS + 0.04, atol=0.005)
    np.testing.assert_allclose(column(rows, "from_x"), PLACES[:-1, 0], atol=2)
    np.testing.assert_allclose(column(rows, "y"), PLACES[1:, 1], atol=2)


def test_both_outputs_read_back_as_the_same_saccades(surprise, tmp_path):
    expected = surprise("saccades", save(tmp_path, SAMPLES)).stdout
    for name, flags in ("samples.csv", ["--samples"]), ("saccades.csv", []):
        assert surprise("saccades", "gaze.csv", *flags, "-o", name).exit_code == 0
        assert surprise("saccades", name).stdout == expected


def test_samples_keep_lost_rows_and_names_stay_text(surprise, tmp_path):
    save(tmp_path, "observer,t_ms,x,y\n007,0,5,6\n007,100,.,.\nNA,0,7,8\n=1+1,0,9,9\n")
    result = surprise("saccades", "gaze.csv", "--samples")
    assert result.stdout.splitlines() == [
        "observer,trial,time,x,y,event",
        "007,1,0,5,6,other",
        "007,1,0.1,,,other",
        "NA,1,0,7,8,other",
        "'=1+1,1,0,9,9,other",
    ]
    assert "slower than 50 Hz" in result.stderr
    assert "1 lost" in result.stderr


def test_own_units_until_the_screen_is_known(surprise, tmp_path):
    save(tmp_path, "t_ms,x,y,duration_ms\n0,0.5,0.5,400\n450,0.25,0.75,400\n")
    result = surprise("saccades", "gaze.csv")
    assert (column(rows_of(result), "x"), "own units" in result.stderr) == ([0.25], True)
    rows = rows_of(
        surprise("saccades", "gaze.csv", "--screen", "800x600", "--origin", "bottom-left")
    )
    assert (column(rows, "x"), column(rows, "y")) == ([199.5], [149.5])


def test_a_folder_goes_on_past_a_bad_file(surprise, tmp_path):
    for name, content in ("a.csv", SAMPLES), ("b.csv", ""), ("c.txt", SAMPLES), ("d.md", ""):
        save(tmp_path, content, f"in/{name}")
    result = surprise("saccades", "in", "--jobs", "1")
    assert [line[0] for line in result.stdout.splitlines()[1:]] == list("aaaacccc")
    assert (result.exit_code, "1 of 3 inputs failed" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("gaze.csv", "", "export or save it again"),
        ("gaze.csv", "t_ms,x,y\n", "export the recording again"),
        ("gaze.csv", "t_ms,x,y\n0,,\n2,.,.\n4,0,0\n", "--columns"),
        ("gaze.csv", "x,y\n1,2\n300,4\n", "--rate"),
        ("gaze.txt", "Dear all,\nthe data will follow.\n", "--columns"),
        ("gaze.edf", b"SR_RESEARCH_1000FILE\nDATE: today\n\0\0\x81\xff", "edf2asc"),
        ("gaze.asc", b"SR_RESEARCH_1000FILE\nDATE: today\n\0\0\x81\xff", "edf2asc"),
        ("gaze.EDF", b"\0\1\2\3", "edf2asc"),
        ("gaze.asc", "** CONVERTED FROM a.edf\nMSG\t5 hello\n", "convert the EDF again"),
        ("gaze.xlsx", b"PK\3\4\x14\0", "as CSV"),
    ],
)
def test_an_unusable_file_gets_one_line(surprise, tmp_path, name, content, remedy):
    save(tmp_path, content, name)
    result = surprise("saccades", name)
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert line.startswith(f"error: {name}: ")
    assert remedy in line


@pytest.mark.parametrize(
    "option",
    [
        "--screen=0x0",
        "--screen=wide",
        "--px-per-degree=nan",
        "--columns=z=3",
        "--rate=0",
        "--units=m",
    ],
)
def test_a_wrong_option_is_a_wrong_call(surprise, tmp_path, option):
    result = surprise("saccades", save(tmp_path, SAMPLES), option)
    assert (result.exit_code, option.partition("=")[0] in result.stderr) == (2, True)


def test_reading_and_detection_load_no_compiler(tmp_path):
    script = (
        "import sys; from surprisecli.cli import saccades; assert 'polars' not in sys.modules;"
        "import surprisecli.pipelines.saccades, surprisecli.eyetracking.placement.points;"
        "assert not {'numba', 'scipy', 'cv2'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
