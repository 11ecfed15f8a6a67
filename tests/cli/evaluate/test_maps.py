"""`--maps`: every way of saving the same maps gives the same scores, or a refusal."""

from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

from tests.clips import encode
from tests.metrics.generated import FRAMES, RATE, dot_maps, scored, values

MAPS = dot_maps()
TIMES = np.arange(FRAMES) / RATE
GRAY = np.rint(255 * MAPS).astype(np.uint8)


def colored(name):
    return matplotlib.colormaps[name](MAPS, bytes=True)[..., :3]


def folder_of_frames(path):
    Path(path).mkdir(parents=True)
    for number, frame in enumerate(GRAY, 1):
        Image.fromarray(frame).save(f"{path}/{number}.png")


def gray_video(path, frames=GRAY, rate=RATE):
    encode(path, frames[..., None].repeat(3, axis=3), "-pix_fmt", "yuv420p", "-crf", 8, rate=rate)


def test_our_own_outputs_score_as_the_model_does(surprise, study):
    """The colored video is enlarged by cubics, and compressed."""
    surprise("video", study / "a.mp4", "-o", "m.npz", "-o", "m.mkv", "-o", "m.mp4")
    maps = [part for suffix in ("npz", "mkv", "mp4") for part in ("--maps", f"{suffix}=m.{suffix}")]
    models = scored(surprise, study / "a.mp4", "--model", "surprise", *maps)["models"]
    assert list(models) == ["npz", "mkv", "mp4", "surprise", "center"]
    assert models["npz"] == models["surprise"]
    assert values(models["mkv"]) == pytest.approx(values(models["surprise"]), abs=2e-3)
    assert values(models["mp4"]) == pytest.approx(values(models["surprise"]), rel=0.04)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("m.npy", lambda path: np.save(path, MAPS)),
        ("m.npy", lambda path: np.save(path, np.asfortranarray(GRAY))),
        ("m.npy", lambda path: np.save(path, MAPS[:, None].astype(">f8") * 1e-6)),
        ("m.npz", lambda path: np.savez_compressed(path, MAPS[..., None])),
        ("m.npz", lambda p: np.savez(p, master=MAPS.repeat(2, 0), time=np.arange(60) / 20, x=1)),
        ("m.mp4", gray_video),
        ("m.mp4", lambda path: gray_video(path, rate=25)),
        ("m.mkv", lambda path: gray_video(path, GRAY.repeat(3, axis=0), 3 * RATE)),
        ("m.mp4", lambda path: encode(path, colored("inferno"), "-crf", 8, rate=RATE)),
        ("m", folder_of_frames),
        ("m", lambda path: folder_of_frames(f"{path}/a")),
    ],
)
def test_each_format_gives_the_maps_own_values(surprise, study, name, save):
    """Source: the generated Gaussian, read at the nearest pixel of the frame on screen."""
    save(name)
    scored(surprise, study / "a.mp4", "--maps", name, "-o", "points.csv")
    table = np.genfromtxt("points.csv", delimiter=",", names=True)
    frame, y, x = (np.rint(v).astype(int) for v in (table["time"] // 0.1, table["y"], table["x"]))
    expected = (MAPS[frame, y, x] - MAPS[frame].mean(axis=(1, 2))) / MAPS[frame].std(axis=(1, 2))
    np.testing.assert_allclose(table["maps_nss"], expected, rtol=0.04)


def test_one_image_holds_for_a_whole_clip(surprise, study):
    y, x = (np.indices((30, 40)) + 0.5) / np.reshape((30, 40), (2, 1, 1)) - 0.5
    Image.fromarray(np.float32(-50 + 9 * np.exp(-8 * (x**2 + y**2)))).save("blob.tif")
    models = scored(surprise, study / "a.mp4", "--maps", "blob.tif")["models"]
    for name in "auc", "sauc", "nss":
        assert models["maps"][name]["value"] == pytest.approx(models["center"][name]["value"], 1e-3)


def test_a_span_is_scored_with_the_maps_of_that_span(surprise, study):
    np.savez("m.npz", master=MAPS[10:20], time=TIMES[10:20])
    result = scored(surprise, study / "a.mp4", "--maps", "m.npz", "--start", 1, "--end", 2)
    assert (result["n_saccades"], result["dropped"]["outside_span"]) == (12, 24)
    assert result["models"]["maps"]["auc"]["value"] > 0.99


def test_a_folder_finds_each_clips_maps_by_name(surprise, study):
    Path("maps").mkdir()
    np.save("maps/a.npy", MAPS)
    np.save("maps/b.npy", dot_maps(2))
    models = scored(surprise, study, "--maps", "maps", "--maps", "x=maps/{stem}.npy", "-j1")[
        "models"
    ]
    assert models["maps"] == models["x"]
    assert models["x"]["auc"]["value"] > 0.99


def cut_short(path):
    np.save(path, MAPS)
    Path(path).write_bytes(Path(path).read_bytes()[:500_000])


def absurd(path):
    with Path(path).open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (30, 10**5, 10**5)}
        np.lib.format.write_array_header_1_0(file, header)


@pytest.mark.parametrize(
    ("name", "save", "words"),
    [
        ("m.npy", lambda path: np.save(path, MAPS[:-1]), "end at frame 28"),
        ("m.npy", lambda path: np.save(path, MAPS.transpose(1, 2, 0)), "go on after"),
        ("m.npz", lambda path: np.savez(path, master=MAPS[10:], time=TIMES[10:]), "--start 1"),
        ("m.npz", lambda path: np.savez(path, master=MAPS, time=1000 * TIMES), "go on after"),
        ("m.npz", lambda path: np.savez(path, master=MAPS, time=TIMES[::-1]), "rising"),
        ("m.npz", lambda path: np.savez(path, a=MAPS, b=MAPS), "`master`"),
        ("m.npy", lambda path: np.save(path, np.array([[{}]])), "give numbers"),
        ("m.npy", lambda path: np.save(path, MAPS[0, 0]), "(rows, columns)"),
        ("m.npy", lambda path: np.save(path, MAPS[:0]), "no map"),
        ("m.npy", lambda path: np.save(path, MAPS * np.nan), "NaN"),
        ("m.npy", cut_short, "damaged"),
        ("m.npy", absurd, "at most"),
        ("m.npz", lambda path: Path(path).write_text("x,y"), "numpy.savez"),
        ("m.mp4", lambda path: gray_video(path, GRAY[:15]), "--end"),
        ("m.mp4", lambda path: encode(path, colored("jet"), rate=RATE), "colored"),
        ("m.png", lambda path: Image.fromarray(colored("viridis")[0]).save(path), "colored"),
        ("m.mp4", lambda p: encode(p, colored("inferno") // 3 + 120, rate=RATE), "colored"),
        ("m", lambda p: Path(p).mkdir() or Image.fromarray(GRAY[0]).save("m/b.png"), "frame 0"),
        ("m.npz", lambda path: None, "no such file"),
    ],
)
def test_maps_that_do_not_fit_are_refused(surprise, study, name, save, words):
    save(name)
    result = surprise("evaluate", study / "a.mp4", "--maps", name, "-q")
    assert (result.exit_code, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert words in line
