"""Public recordings, if they lie beside the repository. They are not part of it."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from surprisecli.eyetracking.read import read_gaze
from tests.eyetracking.generated import rows_of

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are absent")

EXPORTS = [
    pytest.param(facts.parent / name, expected, id=name)
    for facts in sorted(DATA.glob("tracker_files/*/expected.json"))
    for name, expected in json.loads(facts.read_text()).items()
]


@pytest.mark.parametrize(("path", "expected"), EXPORTS)
def test_tracker_export(surprise, path, expected):
    """Source: the `expected.json` beside each file."""
    rows = rows_of(surprise("saccades", path, "--samples"))
    assert len(rows) == expected["n_rows"]
    valid, counts = [row for row in rows if row["x"]], expected["n_valid"]
    eyes = ["combined"] if "combined" in counts else list(counts)
    assert max(counts[e] for e in eyes) <= len(valid) <= sum(counts[e] for e in eyes)
    for axis in "xy":
        first = np.mean([expected["first_valid"][eye][axis] for eye in eyes])
        assert float(valid[0][axis]) == pytest.approx(first, rel=1e-5)
    recording = read_gaze(path)
    assert list(recording.screen or []) == (expected["screen_px"] or [])
    if expected["rows_are"] == "samples":
        longest = max((trial.samples for trial in recording.trials), key=len)
        assert longest.rate == pytest.approx(expected["measured_rate_hz"], rel=0.02)
    if marked := expected["saccades"]:
        marked = next(iter(marked.values())) if isinstance(marked, dict) else marked
        found = sum(len(trial.saccades or ()) for trial in recording.trials)
        assert found == pytest.approx(marked, rel=0.02)


def test_agreement_with_the_coders(surprise):
    """Source: the labels of the two coders in Andersson et al. 2017."""
    ours, theirs = [], []
    for path in sorted(DATA.glob("saccade_labels/*.csv")):
        ours += [row["event"] for row in rows_of(surprise("saccades", path, "--samples"))]
        theirs += csv.DictReader(path.read_text().splitlines())
    for coder in "label_mn", "label_ra":
        labels = np.array([row[coder] for row in theirs])
        pair = (np.array([labels, ours]) == "saccade")[:, labels != ""]
        assert cohen_kappa_score(*pair) >= 0.82
