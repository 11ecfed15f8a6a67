"""`surprise ssim-weight`. Sources: scikit-image and SciPy on the files that each test writes."""

import json
from pathlib import Path
from unittest import mock

import av
import numpy as np
import pytest
from PIL import Image
from scipy import stats

from surprisecli import score_pairs
from surprisecli.models.ssim import score as ssim_score
from surprisecli.models.video.stream import VideoStream
from tests.cli.test_image import rows
from tests.models.ssim.pictures import compressed, gray, shrunk, skimage_map
from tests.models.still.stimuli import clouds

REFERENCE = clouds(0, 500, 400)


def plain(reference, distorted, factor=1):
    return skimage_map(shrunk(gray(reference), factor), shrunk(gray(distorted), factor)).mean()


@pytest.fixture
def stills(tmp_path):
    Image.fromarray(REFERENCE).save(tmp_path / "a.png")
    Image.fromarray(REFERENCE).save(tmp_path / "b.jpg", quality=10)


@pytest.fixture
def table(tmp_path):
    """Three references with four copies each, in a folder of their own; gives their SSIM."""
    (tmp_path / "set" / "copies").mkdir(parents=True)
    lines, scores = ["reference,distorted,dmos,kind"], []
    for quality in (5, 12, 30, 70):
        for seed in range(3):
            picture, name = clouds(seed, 64, 48), f"copies/{seed}_{quality}.jpg"
            Image.fromarray(picture).save(tmp_path / "set" / f"{seed}.png")
            Image.fromarray(picture).save(tmp_path / "set" / name, quality=quality)
            kind = "$\\low$" if quality < 20 else "high"
            lines.append(f"{seed}.png,{name},{90.5 - quality + 9 * seed},{kind}")
            scores.append(plain(picture, compressed(picture, quality)))
    (tmp_path / "set" / "pairs.csv").write_text("\n".join(lines))
    return scores


def write_clip(path, frames, rate=25):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", rate=rate)
        codec = stream.codec_context
        codec.height, codec.width = frames[0].shape[:2]
        codec.pix_fmt = "bgr0"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


@pytest.mark.parametrize(("scales", "factor"), [("auto", 2), ("full", 1)])
def test_a_pair_is_scored_and_downsampling_is_told(surprise, stills, scales, factor):
    result = surprise("ssim-weight", "a.png", "b.jpg", "--scales", scales)
    (row,) = rows(result.stdout)
    assert list(row) == ["reference", "distorted", "ssim", "weighted_ssim"]
    expected = plain(REFERENCE, compressed(REFERENCE, 10), factor)
    assert float(row["ssim"]) == pytest.approx(expected, abs=2e-6)
    assert ("downsampled by 2" in result.stderr) == (factor == 2)


def test_a_bad_copy_does_not_stop_the_others(surprise, stills):
    Image.new("RGB", (50, 40)).save("small.png")
    result = surprise(
        "ssim-weight", "a.png", "small.png", "a.png", "-j1", "-o", "x/{stem}.png", "-o", "x.csv"
    )
    assert result.exit_code == 1
    assert "small.png: the picture is 50x40 and its reference 500x400" in result.stderr
    assert Path("x.csv").read_text().endswith("\na.png,a.png,1,1\n")
    assert Image.open("x/a.png").size == (750, 600)


@pytest.mark.parametrize("name", ["a_map.png", "a_map.npy", "a_map.npz", "{stem}_map.png"])
def test_own_weights_can_hide_damage(surprise, stills, name):
    weights = np.zeros((400, 500), np.uint16)
    weights[:, :200] = 3
    Image.fromarray(weights).save("a_map.png")
    np.save("a_map.npy", weights)
    np.savez("a_map.npz", master=weights)
    Image.fromarray(np.hstack([REFERENCE[:, :250], 255 - REFERENCE[:, 250:]])).save("c.png")
    (row,) = rows(surprise("ssim-weight", "a.png", "c.png", "--weights", name).stdout)
    assert float(row["ssim"]) < 0.5
    assert row["weighted_ssim"] == "1"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("a.png", 2, "at least one DISTORTED"),
        ("gone.png b.jpg b.jpg", 1, "gone.png: no such file"),
        ("a.png b.mp4", 2, "two stills or two clips"),
        ("a.png b.jpg -o a.png --overwrite", 2, "is an input"),
        ("a.png b.jpg --json", 2, "pass --pairs"),
        ("a.png --pairs t.csv", 2, "no other inputs"),
        ("a.png b.jpg --weights a.png --model center", 2, "pass one"),
        ("a.png b.jpg --weights black.png", 1, "black.png: the weights run from 0 to 0"),
        ("a.png b.jpg --weights other.npz", 1, "other.npz: holds one, other"),
    ],
)
def test_refusals_take_one_line(surprise, stills, arguments, status, message):
    Image.new("L", (9, 9)).save("black.png")
    np.savez("other.npz", one=np.ones((9, 9)), other=np.ones((9, 9)))
    result = surprise("ssim-weight", *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr


def test_pairs_keep_their_order_and_share_each_map(surprise, table):
    with mock.patch.object(ssim_score, "attend", wraps=ssim_score.attend) as model:
        scored = score_pairs("set/pairs.csv").scores
    assert model.call_count == 3
    assert [pair.ssim for pair in scored] == pytest.approx(table, abs=2e-6)
    result = surprise("ssim-weight", "--pairs", "set/pairs.csv")
    assert [float(row["ssim"]) for row in rows(result.stdout)] == pytest.approx(table, abs=2e-6)
    assert "spearman" in result.stderr


@pytest.mark.parametrize(("column", "sign"), [("dmos", -1), ("MOS", 1)])
def test_pairs_report_agreement_by_kind(surprise, table, column, sign):
    path = Path("set/pairs.csv")
    opinions = [float(row["dmos"]) for row in rows(path.read_text())]
    path.write_text(path.read_text().replace("dmos", column))
    result = surprise("ssim-weight", "--pairs", path, "-o", "r.json", "-o", "r.png", "-o", "r.csv")
    groups = json.loads(Path("r.json").read_text())["agreement"]
    assert [group["kind"] for group in groups] == [None, "$\\low$", "high"]
    for group, part in zip(groups, (slice(12), slice(6), slice(6, 12)), strict=True):
        expected = sign * stats.spearmanr(table[part], opinions[part])[0]
        assert group["ssim"]["spearman"]["value"] == pytest.approx(expected)
        assert f"{expected:.4f}" in result.stdout
    assert len(rows(Path("r.csv").read_text())) == 12
    assert Image.open("r.png").size == (1500, 660)


def test_a_table_from_a_spreadsheet_on_windows_reads_the_same(surprise, table):
    text = Path("set/pairs.csv").read_text().replace(",", ";").replace(".5;", ",5;")
    text = text.replace("/", "\\").replace("reference", "Reference ").removesuffix("high") + "HIGH."
    Path("set/saved.csv").write_text(f"My study\n\n{text}\n;;;\n", "utf-16", newline="\r\n")
    clean, saved = (
        surprise("ssim-weight", "--pairs", f"set/{n}.csv", "--json") for n in ("pairs", "saved")
    )
    assert json.loads(saved.stdout) == json.loads(clean.stdout)


def test_failed_and_unrated_pairs_are_counted(surprise, table):
    with Path("set/pairs.csv").open("a") as file:
        file.write("\ngone.png,0.png,1,x\ngone.png,1.png,2,x\n0.png,0.png,,x\n1.png,1.png,0,rare")
    result = surprise("ssim-weight", "--pairs", "set/pairs.csv", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["n_pairs"], report["n_failed"]) == (1, 13, 2)
    assert result.stderr.count("gone.png") == 1
    assert report["agreement"][-1]["ssim"]["pearson"]["value"] is None


def test_a_table_never_loses_its_pictures_or_itself(surprise, table):
    for output in ("set/pairs.csv", "set/0.png"):
        result = surprise("ssim-weight", "--pairs", "set/pairs.csv", "-o", output, "--overwrite")
        assert (result.exit_code, "is an input" in result.stderr) == (2, True)


def test_clips_give_a_row_a_frame_and_a_total(surprise):
    frames = [np.roll(clouds(0), 9 * n, axis=1) for n in range(4)]
    copies = [compressed(frame, 10 + 10 * n) for n, frame in enumerate(frames)]
    write_clip("a.mkv", frames)
    write_clip("b.avi", copies)
    *found, total = rows(surprise("ssim-weight", "a.mkv", "b.avi").stdout)
    stream = VideoStream()
    for n, (row, frame, copy) in enumerate(zip(found, frames, copies, strict=True)):
        ready = ssim_score.SsimReference(frame, model=stream.update(frame, n / 25).master)
        assert (int(row["frame"]), float(row["time"])) == (n, n / 25)
        assert float(row["ssim"]) == pytest.approx(plain(frame, copy, 2), abs=2e-6)
        assert float(row["weighted_ssim"]) == pytest.approx(
            ready.compare(copy).weighted_ssim, abs=2e-6
        )
    assert total["frame"] == "total"
    for key in ("ssim", "weighted_ssim"):
        assert float(total[key]) == pytest.approx(
            np.mean([float(row[key]) for row in found]), abs=2e-6
        )


@pytest.mark.parametrize(
    ("count", "rate", "width", "message"),
    [(3, 25, 64, "shorter"), (5, 25, 64, "longer"), (4, 30, 64, "timing"), (4, 25, 32, "one size")],
)
def test_clips_that_do_not_pair_up_are_refused(surprise, count, rate, width, message):
    write_clip("a.mkv", [clouds(0, 64, 48)] * 4)
    write_clip("b.mkv", [clouds(0, width, 48)] * count, rate)
    result = surprise("ssim-weight", "a.mkv", "b.mkv", "--model", "center")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
