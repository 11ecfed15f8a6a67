"""`surprise evaluate` on clips: its outputs, folders, and faults."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from surprisecli.io.csv_out import write_csv
from tests.clips import assert_refused, decode, rows
from tests.metrics.generated import FRAMES, GAZE_HEADER, N_SACCADES, following, scored, values

CENTER = "--model", "center"


def test_by_default_it_prints_a_row_for_each_of_five_models(surprise, study):
    result = surprise("evaluate", study / "a.mp4", study / "a.csv")
    header, *lines = (line.split() for line in result.stdout.splitlines())
    assert header == ["model", "KL", "p", "AUC", "sAUC", "NSS"]
    assert [line[0] for line in lines] == ["surprise", "paper", "saliency", "entropy", "center"]
    assert "a tenth of the width" in result.stderr
    assert "36 saccades of 4 observers" in result.stderr


@pytest.mark.parametrize(("by", "count"), [("stimulus", 2), ("observer", 8), ("pair", 4)])
def test_other_tables(surprise, study, by, count):
    result = surprise("evaluate", study / "a.mp4", "--model", "entropy", "--by", by, "-q")
    assert (len(result.stdout.splitlines()), result.stderr) == (1 + count, "")


def test_one_pass_writes_every_output(surprise, study):
    outputs = [f"-oout/r.{suffix}" for suffix in ("json", "csv", "png", "svg", "mp4", "JPG")]
    result = scored(surprise, study / "a.mp4", "--model", "surprise", *outputs)
    assert json.loads(Path("out/r.json").read_text()) == result
    assert (result["n_stimuli"], result["n_saccades"], result["dropped"]) == (1, N_SACCADES, {})
    assert result["stimuli"][0]["frames_without_gaze"] == FRAMES - 9
    assert result["models"]["surprise"]["sauc"]["value"] > 0.9
    for metrics in result["models"].values():
        assert all(m["low"] <= m["value"] <= m["high"] for m in metrics.values())
    table = pd.read_csv("out/r.csv", dtype={"observer": str}, keep_default_na=False)
    assert list(table.observer.unique()) == ["007", "NA", "c", "d"]
    assert table.frame.tolist() == list(range(3, 30, 3)) * 4
    for name in "auc", "sauc", "nss":
        expected = result["models"]["surprise"][name]["value"]
        assert table[f"surprise_{name}"].mean() == pytest.approx(expected, abs=1e-5)
    counts = np.histogram(table.center_disc, 10, (0, 1))[0]
    assert counts.tolist() == result["histograms"]["center"]["human"]
    assert Image.open("out/r.png").width > 800
    assert Image.open("out/r.JPG").size == (160, 120)


def test_the_video_shows_gaze_when_and_where_it_was(surprise, study):
    write_csv(study / "a.csv", GAZE_HEADER, [[1, 0, 150, 10, 1020], [1, 1040, 12, 108, 500]])
    surprise("evaluate", study / "a.mp4", *CENTER, "-o", "check.mp4")
    frames, _ = decode("check.mp4")
    assert len(frames) == FRAMES
    assert np.flatnonzero(frames[:, 108, 12].min(axis=1) > 200).tolist() == [10, 11, 12, 13]


def test_the_seed_fixes_the_result(surprise, study):
    first, again, other = (
        scored(surprise, study / "a.mp4", *CENTER, "--seed", n) for n in (0, 0, 1)
    )
    assert first == again
    assert first["models"] != other["models"]


def test_geometry_sets_the_disc_and_gaze_past_the_end_is_dropped(surprise, study):
    late = [["e", 3000 + 300 * n, 20 + 100 * (n % 2), 60, 280] for n in range(21)]
    doubled = [[o, t, 2 * x + 0.5, 2 * y + 0.5, d] for o, t, x, y, d in following() + late]
    write_csv(Path("screen.csv"), GAZE_HEADER, doubled)
    geometry = "--screen", "320x240", "--px-per-degree", 10
    result = scored(surprise, study / "a.mp4", "screen.csv", *CENTER, *geometry)
    assert result["stimuli"][0]["disc_radius"] == 2.8 * 5
    assert (result["n_saccades"], result["dropped"]) == (N_SACCADES, {"past_end": 20})
    assert any("past its end" in note["text"] and note["doubtful"] for note in result["notes"])
    plain = scored(surprise, study / "a.mp4", *CENTER)
    for name in "nss", "sauc":
        assert result["models"]["center"][name] == pytest.approx(plain["models"]["center"][name])


def test_bad_files_in_a_folder_cost_only_their_own_results(surprise, study):
    clean = scored(surprise, study, *CENTER, "-j", 1)
    for name in "text.mp4", "empty.csv":
        (study / name).write_text("" if "empty" in name else "not a clip")
    for source, name in ("a.csv", "text.csv"), ("a.mp4", "empty.mp4"), ("a.mp4", "lonely.mp4"):
        shutil.copy(study / source, study / name)
    result = surprise("evaluate", study, *CENTER, "-j", 2, "-o", "r.json", "-o", "{stem}.mp4")
    assert result.exit_code == 1
    assert all(name in result.stderr for name in ("text.mp4", "empty.csv", "lonely.mp4"))
    found = json.loads(Path("r.json").read_text())
    assert [failure["name"] for failure in found["failed"]] == ["empty.mp4", "text.mp4"]
    assert found["models"] == clean["models"]
    assert sorted(path.name for path in Path().glob("*.mp4")) == ["a.mp4", "b.mp4"]
    alone = scored(surprise, study / "b.mp4", *CENTER)["models"]["center"]
    assert all(found["stimuli"][1]["models"]["center"][m] == alone[m] for m in ("kl", "auc", "nss"))


def test_a_clip_that_is_cut_short_fails_after_its_gaze_was_read(surprise, study):
    (study / "a.mp4").write_bytes((study / "a.mp4").read_bytes()[:-900])
    result = scored(surprise, study, *CENTER, "-j", 1, status=1)
    assert [stimulus["name"] for stimulus in result["stimuli"]] == ["b.mp4"]
    assert "cut short" in result["failed"][0]["error"]


def test_other_layouts_of_a_study_give_the_same_scores(surprise, study):
    expected = values(scored(surprise, study, *CENTER, "-j", 1)["models"]["center"])
    Path("gaze").mkdir()
    for observer in "007", "NA", "c", "d":
        trials = [[f"{n}.mp4", *row] for n, p in [("a", 0), ("b", 2)] for row in following(p)]
        own = [row for row in trials if row[1] == observer]
        write_csv(Path(f"gaze/{observer}.csv"), ["stimulus", *GAZE_HEADER], own)
    write_csv(Path("gaze/stray.csv"), GAZE_HEADER, following(1))
    Path("gaze/bad.csv").touch()
    sessions = scored(surprise, study, "gaze", *CENTER, "-j", 1, status=1)
    assert values(sessions["models"]["center"]) == pytest.approx(expected, abs=0.01)
    assert sessions["n_saccades"] == 2 * N_SACCADES
    assert any("stray.csv is left out" in note["text"] for note in sessions["notes"])
    (study / "A").mkdir()
    (study / "a.csv").rename(study / "A" / "people.tsv")
    shutil.copy(study / "b.mp4", study / "b.png")  # A clip's thumbnail is no stimulus.
    assert values(scored(surprise, study, *CENTER, "-j", 1)["models"]["center"]) == expected


def test_a_cluster_gives_the_same_result(surprise, study):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "host": "127.0.0.1"}
    with distributed.LocalCluster(**options, protocol="tcp", dashboard_address=None) as cluster:
        there = scored(surprise, "study/a.mp4", *CENTER, "--scheduler", cluster.scheduler_address)
    assert there == scored(surprise, "study/a.mp4", *CENTER)


def test_names_stay_text_in_the_csv(surprise, study):
    names = "=1+1", 'a,"b"', "Zoë", "@x"
    pd.DataFrame(following(observers=names), columns=GAZE_HEADER).to_csv("g.csv", index=False)
    (study / "a.mp4").rename("+a.mp4")
    surprise("evaluate", "+a.mp4", "g.csv", *CENTER, "-o", "r.csv")
    table = rows(Path("r.csv").read_text())
    assert {row["observer"] for row in table} == {"'=1+1", 'a,"b"', "Zoë", "'@x"}
    assert table[0]["stimulus"] == "'+a.mp4"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("study/a.mp4 -o study/a.csv --overwrite", 2, "is an input"),
        ("study -o study/b.csv --overwrite", 2, "is an input"),
        ("study/a.mp4 -o study/b.csv", 2, "--overwrite"),
        ("study -o check.mp4", 2, "{stem}"),
        ("study -o {stem}.json", 2, "all the stimuli"),
        ("study -o r.xlsx", 2, ".html"),
        ("study --maps study/a.mp4", 2, "{stem}"),
        ("study --maps center=study", 2, "NAME=PATH"),
        ("study/a.mp4 study/b.mp4", 2, "where gaze is expected"),
        ("study/a.csv", 2, "give a stimulus"),
        ("pipe: study/a.csv", 2, "read twice"),
        ("study/a.mp4 --size 100x100", 2, "multiples of 16"),
        ("study/a.mp4 --resample stimuli", 1, "two or more"),
        ("study/a.mp4 --time-offset -100", 1, "--time-offset"),
        ("study/a.mp4 --start 10", 1, "--start"),
        ("study/a.mp4 none.csv", 1, "none.csv"),
        ("none", 1, "no such file"),
    ],
)
def test_wrong_calls_get_one_line(surprise, study, arguments, status, words):
    assert_refused(surprise("evaluate", *arguments.split(), *CENTER, "-q"), status, words)


@pytest.mark.parametrize("gaze", [[], ["study"]])
def test_two_clips_of_one_name_are_not_guessed(surprise, study, gaze):
    shutil.copy(study / "a.mp4", study / "a.mkv")
    result = scored(surprise, study, *gaze, *CENTER, "-j", 1, status=1)
    assert (result["n_stimuli"], len(result["failed"])) == (1, 2)
    assert "share a name" in result["failed"][0]["error"]


HEVC = Path(__file__).parents[4] / "shared/data/video_gaze/hevc"


@pytest.mark.skipif(not HEVC.exists(), reason="needs the HEVC eye-tracking set")
def test_on_real_gaze_surprise_beats_the_center_once_that_bias_is_removed(surprise):
    models = scored(surprise, HEVC / "RaceHorsesD.avi", "--model", "surprise")["models"]
    assert models["center"]["auc"]["value"] > 0.7
    assert models["center"]["sauc"]["value"] == pytest.approx(0.5, abs=0.03)
    assert models["surprise"]["sauc"]["value"] > models["center"]["sauc"]["value"]
