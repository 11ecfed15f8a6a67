"""Clips as cameras and editors save them. Sources: how each file was made, and FFmpeg's display."""

import json
import socket
from pathlib import Path

import numpy as np
import pytest

from surprisecli import read_frames
from surprisecli.io.video_in import Clip
from tests.clips import assert_refused, column, decode, encode, ffmpeg, pattern, rows

SMALL = ("--size", "64x64")
H264 = ("-c:v", "libx264", "-pix_fmt", "yuv420p", "-x264-params", "bframes=2:b-adapt=0:keyint=12")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shown(path):
    with Clip(path) as clip:
        return np.array([clip.picture(frame) for frame in clip.frames()])


def times(surprise, *arguments):
    result = surprise("video", *SMALL, *arguments)
    assert result.exit_code == 0, result.stderr
    return column(result.stdout, "time")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_variable_rate(surprise, name):
    pattern(name, "-vf", "setpts=N*N", "-fps_mode", "passthrough", *H264, frames=10)
    expected = np.arange(10) ** 2 / 25
    np.testing.assert_allclose(times(surprise, name), expected)
    assert surprise("video", name, "-o", "map.mp4", "-o", "map.mkv").exit_code == 0
    for output in ("map.mp4", "map.mkv"):
        np.testing.assert_allclose(decode(output)[1], expected)


def test_the_ntsc_rate_stays_exact(surprise):
    pattern("a.mp4", rate="24000/1001")
    surprise("video", "a.mp4", *SMALL, "-o", "a.npz", "-o", "map.mp4")
    np.testing.assert_allclose(np.load("a.npz")["time"], np.arange(20) * 1001 / 24000, atol=1e-12)
    with Clip("map.mp4") as clip:
        assert clip.rate.as_integer_ratio() == (24000, 1001)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(name, H264) for name in ("a.ts", "a.avi", "a.h264", "a.flv", "a.mov")],
        ("a.avi", ("-c:v", "mpeg4", "-bf", 2)),
        ("a.avi", ("-c:v", "mjpeg")),
        ("a.mpg", ("-c:v", "mpeg2video", "-bf", 2)),
        ("a.webm", ("-c:v", "libvpx")),
        ("a.y4m", ()),
    ],
)
def test_times_start_at_zero_and_follow_the_rate(surprise, name, options):
    pattern(name, *options, frames=30, rate=50)
    np.testing.assert_allclose(times(surprise, name), np.arange(30) / 50, atol=1e-6)


def test_dropped_frames_in_an_avi_keep_their_gap(surprise):
    pattern("a.avi", "-vf", "select='not(between(n,5,9))'", "-fps_mode", "passthrough")
    np.testing.assert_allclose(times(surprise, "a.avi"), np.r_[0:5, 10:20] / 25)


def test_joined_streams_that_change_size_go_on_at_the_first_size(surprise):
    parts = [pattern(f"{size}.ts", *H264, size=size, frames=25) for size in ("160x120", "320x180")]
    Path("a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    np.testing.assert_allclose(times(surprise, "a.ts"), np.arange(50) / 25)
    assert surprise("video", "a.ts", *SMALL, "--view", "overlay", "-o", "o.mp4").exit_code == 0
    assert decode("o.mp4")[0].shape == (50, 120, 160, 3)


def test_a_capture_that_begins_between_keyframes_starts_at_the_next(surprise):
    data = pattern("whole.ts", *H264, frames=36).read_bytes()
    Path("a.ts").write_bytes(data[: 188 * 3] + data[188 * (len(data) // 188 // 5) :])
    np.testing.assert_allclose(times(surprise, "a.ts"), np.arange(24) / 25)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("flip", [(), ("-display_hflip",), ("-display_vflip",)])
def test_rotated_and_mirrored_clips_are_read_as_displayed(rotation, flip):
    pattern("plain.mp4", frames=2)
    ffmpeg("-display_rotation", rotation, *flip, "-i", "plain.mp4", "-c", "copy", "a.mp4")
    assert abs(shown("a.mp4").astype(int) - decode("a.mp4")[0]).mean() < 2


def test_non_square_pixels_give_the_display_shape(surprise):
    pattern("a.mp4", "-vf", "setsar=2", size="100x120", frames=2)
    surprise("video", "a.mp4", "-o", "a.npz", "-o", "map.mp4")
    assert json.loads(np.load("a.npz")["meta"].item())["display_size"] == [200, 120]
    assert np.load("a.npz")["master"].shape == (2, 30, 40)
    assert decode("map.mp4")[0].shape == (2, 120, 200, 3)


def test_cover_art_is_not_the_video(surprise):
    pattern("cover.png", frames=1, size="640x480")
    pattern("plain.mp4", sound="sine=d=1")
    with_cover = ("-i", "cover.png", "-i", "plain.mp4", "-c", "copy", "-map", 0)
    ffmpeg(*with_cover, "-map", 1, "-disposition:0", "attached_pic", "a.mp4")
    ffmpeg(*with_cover, "-map", "1:a", "-disposition:0", "attached_pic", "song.mp4")
    assert len(times(surprise, "a.mp4")) == 20
    assert_refused(surprise("video", "song.mp4"), 1, "song.mp4", "no video")


@pytest.mark.parametrize(
    ("size", "conversion"),
    [
        ((64, 64), "scale=out_color_matrix=bt709:out_range=tv,format=yuv420p"),
        ((64, 64), "scale=out_color_matrix=bt601:out_range=pc,format=yuv420p"),
        ((64, 64), "scale=out_color_matrix=bt709:out_range=pc,format=yuv420p10le"),
        ((64, 64), "scale=out_color_matrix=bt709,format=yuv444p"),
        ((64, 64), "scale=out_color_matrix=bt601,format=yuv420p,setparams=colorspace=unknown"),
        ((720, 1280), "scale=out_color_matrix=bt601,format=yuv420p"),
        ((720, 1280), "scale=out_color_matrix=bt709,format=yuv420p,setparams=colorspace=unknown"),
    ],
)
def test_colors_follow_the_tags_and_untagged_hd_is_bt709(size, conversion):
    encode("a.mp4", np.full((2, *size, 3), (200, 40, 60)), "-vf", conversion, "-qp", 0)
    for picture in (shown("a.mp4")[0], next(read_frames("a.mp4"))[0]):
        np.testing.assert_allclose(picture[20, 20], (200, 40, 60), atol=4)


@pytest.mark.parametrize(
    ("curve", "signals"), [("smpte2084", (0.38, 0.58)), ("arib-std-b67", (0.38, 0.75))]
)
def test_hdr_is_brought_to_sdr(curve, signals):
    """Source: ITU-R BT.2408, which has the signal levels of 18% gray and of reference white."""
    frames = np.zeros((2, 64, 192, 3))
    frames[:, :, 64:128], frames[:, :, 128:] = np.multiply(signals, 255)
    tags = f"setparams=color_trc={curve}:color_primaries=bt2020"
    encode("a.mp4", frames, "-vf", f"scale=out_color_matrix=bt2020,format=yuv420p10le,{tags}")
    black, gray, white = shown("a.mp4")[0, 32, 32::64].mean(axis=1)
    assert black < 12
    assert 100 < gray < 140
    assert white > 205


def test_interlaced_clips_lose_their_combing(surprise):
    frames = np.zeros((20, 96, 256, 3))
    for i, frame in enumerate(frames):
        frame[:, 10 * i : 10 * i + 40] = 255
    encode("a.mp4", frames, "-vf", "interlace=lowpass=0", "-flags", "+ildct", *H264, rate=50)
    combing = [
        abs(np.diff(f[1:-1].astype(int), axis=1)).mean()
        for f in (shown("a.mp4"), decode("a.mp4")[0])
    ]
    assert combing[0] < combing[1] / 10
    np.testing.assert_allclose(times(surprise, "a.mp4"), np.arange(10) / 25)


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.mkv", "a.ts", "a.wmv"])
@pytest.mark.parametrize("share", [0.5, 0.83])
def test_a_truncated_clip_says_where_it_ends(surprise, name, share):
    options = {"a.mp4": (*H264, "-movflags", "faststart"), "a.wmv": ("-q", 2)}.get(name, H264)
    data = pattern(name, *options, frames=100, size="320x240").read_bytes()
    Path(name).write_bytes(data[: int(share * len(data))])
    result = surprise("video", name, *SMALL, "-o", "a.npz")
    assert_refused(result, 1, name, "ends at")
    assert float(result.stderr.split("ends at ")[1].split()[0]) == pytest.approx(4 * share, abs=0.4)
    assert list(Path().iterdir()) == [Path(name)]
    assert len(times(surprise, name, "--end", result.stderr.split()[-1])) > 30


@pytest.mark.parametrize(("cut", "count"), [(("-ss", 1.32), 67), (("-ss", 0.2, "-t", 1), None)])
def test_a_trimmed_mp4_is_whole(surprise, cut, count):
    pattern("whole.mp4", frames=100)
    ffmpeg(*cut, "-i", "whole.mp4", "-c", "copy", "a.mp4")
    assert len(times(surprise, "a.mp4")) == (count or len(decode("a.mp4")[1]))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.wmv", "a.flv", "a.ts"])
def test_sound_may_outlast_the_video(surprise, name):
    assert len(times(surprise, pattern(name, sound="sine=d=3"))) >= 20


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.mp4", b"", "empty"),
        ("a.txt", b"some notes\n" * 200, "text"),
        ("a.mp4", b"some notes\n" * 200, "cannot be read"),
        ("a.png", b"a picture", "surprise image"),
    ],
)
def test_what_is_no_clip_is_refused(surprise, name, content, words):
    Path(name).write_bytes(content)
    result = surprise("video", name)
    assert_refused(result, 1, name, words)
    assert not result.stdout


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_cut_header_is_refused(surprise, name):
    data = pattern(name, "-movflags", "faststart").read_bytes()
    for length in range(20, 900, 37):
        Path(name).write_bytes(data[:length])
        assert_refused(surprise("video", name), 1, name)


def test_oversized_frames_are_refused(surprise):
    Path("a.y4m").write_bytes(b"YUV4MPEG2 W9000 H9000 F25:1 C420\nFRAME\n")
    assert_refused(surprise("video", "a.y4m"), 1, "a.y4m", "over the limit")


def test_a_view_too_wide_for_h264_is_refused(surprise):
    pattern("a.mkv", "-c:v", "ffv1", size="8200x16", frames=1)
    result = surprise("video", "a.mkv", "--view", "side-by-side", "-o", "o.mp4")
    assert_refused(result, 1, "a.mkv", "too large for H.264")


@pytest.mark.parametrize("rate", ["0", "20000", "1/0", "fast"])
def test_an_impossible_rate_is_refused(surprise, rate):
    assert_refused(surprise("video", "a.mp4", "--fps", rate), 2, "0.001 to 10000")


@pytest.mark.parametrize("name", ["take:1.mp4", "-x.mp4", "50%d.mp4", "http:a.mp4"])
def test_odd_names_open_as_files(surprise, name):
    pattern(name)
    assert surprise("video", *SMALL, "-o", f"out:{name}", "--", name).exit_code == 0
    assert len(decode(f"out:{name}")[1]) == 20


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"),
        ("a.mp4", "ffconcat version 1.0\nfile {}\n"),
    ],
)
def test_a_url_is_never_opened(surprise, name, text):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        Path(name).write_text(text.format(url))
        assert_refused(surprise("video", name), 1, name)
        assert_refused(surprise("video", url), 1, "no such file")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", H264),
        ("a.mkv", ("-x264-params", "keyint=12:open-gop=1:b-adapt=0")),
        ("a.avi", H264),
    ],
)
def test_start_and_end_select_frames_after_a_warm_up(surprise, name, options):
    pattern(name, *options, frames=130)
    whole = surprise("video", name, *SMALL).stdout
    part = surprise("video", name, *SMALL, "--start", "0:04", "--end", 4.8).stdout
    assert list(column(part, "frame")) == list(range(100, 120))
    np.testing.assert_allclose(column(part, "time"), np.arange(100, 120) / 25)
    np.testing.assert_allclose(column(part, "mean"), column(whole, "mean")[100:120], rtol=1e-3)
    assert_refused(surprise("video", name, "--start", 60), 1, "earlier --start")
    assert_refused(surprise("video", name, "--start", 2, "--end", 1), 2, "--end")


def test_a_numbered_sequence(surprise):
    pattern("f%03d.png", "-start_number", 17, frames=6)
    result = surprise("video", "f%03d.png", "--fps", "30000/1001", *SMALL)
    assert len(rows(result.stdout)) == 6
    np.testing.assert_allclose(
        column(result.stdout, "time"), np.arange(6) * 1001 / 30000, atol=1e-6
    )
    assert_refused(surprise("video", "f%03d.png"), 2, "--fps")
    Path("f020.png").unlink()
    assert_refused(surprise("video", "f%03d.png", "--fps", 25), 1, "image 20 is missing")
