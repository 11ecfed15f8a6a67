"""Damaged and arbitrary files give a sound result or one `InputError`, never anything else."""

import csv
import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surprisecli.errors import InputError
from surprisecli.eyetracking.options import GazeOptions
from surprisecli.eyetracking.placement.points import gaze_points
from surprisecli.pipelines.saccades import find_saccades, rows
from tests.eyetracking import test_exports, test_eyelink, test_plain_tables
from tests.eyetracking.generated import (
    CLIP,
    STILL,
    asc_block,
    places,
    points_of,
    save,
    scanpath,
    table,
)

pytestmark = pytest.mark.filterwarnings("error")

_TIME, _X, _Y = scanpath(60, 0.3, seconds=1.2)
SEEDS = [
    *(
        "\n".join(lines[:8] + lines[8::8])
        for lines in map(str.splitlines, test_exports.EXPORTS.values())
    ),
    test_plain_tables.FIXATIONS,
    table(
        "observer,trial,eye,time,x,y,valid,event",
        1,
        1,
        ["L", "R"] * 36,
        _TIME,
        _X,
        _Y,
        1,
        "saccade",
    ),
    test_eyelink.TOP + asc_block(1000, _TIME, (_X, _Y), lines=test_eyelink.EVENTS),
    test_eyelink.TOP + asc_block(1000, _TIME, (_X, _Y), (_X, _Y), sides="LEFT\tRIGHT"),
]
CELLS = st.sampled_from(
    [
        "",
        ".",
        "0",
        "-1",
        "1e308",
        "-1e308",
        "inf",
        "nan",
        "9" * 30,
        '"',
        "\0",
        "é",
        "\n",
        "\t",
        ",",
        "1,5",
    ]
)


@st.composite
def damaged(draw):
    lines = draw(st.sampled_from(SEEDS)).split("\n")
    for _ in range(draw(st.integers(1, 3))):
        row, place = draw(st.integers(0, len(lines) - 1)), 2 * draw(st.integers(0, 15))
        harm, cell = draw(st.sampled_from(["cell", "column", "drop", "move", "cut"])), draw(CELLS)
        if harm == "drop":
            lines[row] = ""
        elif harm == "move":
            lines.insert(place, lines[row])
        elif harm == "cut":
            lines = [*lines[:row], lines[row][:place]]
        for number in {"cell": [row], "column": range(1, len(lines))}.get(harm, []):
            cells = re.split(r"([\t,])", lines[number])
            cells[place % (len(cells) + 1)] = cell
            lines[number] = "".join(cells)
    return "\n".join(lines)


def check(path):
    try:
        for samples in False, True:
            table = find_saccades(path, samples=samples)
            text = io.StringIO("".join(rows(path.name, table)), newline="")
            assert all(len(row) == table.width for row in csv.reader(text))
        for stimulus in STILL, CLIP:
            points = gaze_points([path], stimulus, GazeOptions(trials=("all",)))
            assert (np.abs(places(points) - [319.5, 239.5]) <= [320, 240]).all()
        assert ((points.time >= 0.3) & (points.time < 10)).all()
    except InputError as error:
        message = str(error)
    else:
        return
    assert path.name in message
    assert "\n" not in message


@settings(max_examples=120)
@given(damaged())
def test_damaged_exports(tmp_path_factory, content):
    check(save(tmp_path_factory.getbasetemp(), content, "damaged.txt"))


@given(st.one_of(st.binary(), st.text().map(lambda text: f"t_ms,x,y\n{text}")))
def test_arbitrary_content(tmp_path_factory, content):
    check(save(tmp_path_factory.getbasetemp(), content, "arbitrary.txt"))


@given(
    rows=st.lists(st.tuples(st.integers(0, 6390), st.integers(1, 4790)), min_size=1, max_size=9),
    order=st.permutations(range(4)),
    form=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), (" ", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_any_dialect_gives_the_written_points(
    tmp_path_factory, rows, order, form, encoding, line_end
):
    x, y = np.array(rows).T / 10
    titles = np.array(["Subject", "Time[ms]", "X[px]", "Y[px]"])[order]
    columns = ["007", 400 + 100 * np.arange(len(x)), x, y]
    content = table(",".join(titles), *(columns[n] for n in order), separator=form[0])
    content = content.replace(".", form[1]).replace("\n", line_end).encode(encoding)
    points = points_of(tmp_path_factory.getbasetemp(), content)
    np.testing.assert_array_equal(places(points), np.column_stack([x, y]))
    assert set(points.observer) == {"007"}
