"""Reading and writing stills. Source: the pixels that each test stores, and the EXIF standard."""

import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from surprisecli.errors import InputError
from surprisecli.io.images import read_image, read_map, read_reduced, write_image

BLOCKS = np.random.default_rng(0).integers(0, 256, (2, 3, 3), np.uint8)
PICTURE = BLOCKS.repeat(16, axis=0).repeat(16, axis=1)
GRAY = PICTURE[..., 0]
# What a camera stores so that each EXIF orientation displays PICTURE.
STORED = {
    1: PICTURE,
    2: PICTURE[:, ::-1],
    3: PICTURE[::-1, ::-1],
    4: PICTURE[::-1],
    5: PICTURE.swapaxes(0, 1),
    6: np.rot90(PICTURE),
    7: PICTURE[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(PICTURE, -1),
}


def saved(path, image, **options):
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(path, **options)
    return path


def oriented(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    return exif


def as_rgb(gray):
    return np.dstack([gray] * 3)


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        (".jpg", {"quality": 100, "subsampling": 0}),
        (".png", {}),
        (".tif", {}),
        (".tif", {"compression": "tiff_lzw"}),
        (".webp", {"lossless": True}),
    ],
)
def test_exif_orientation_is_applied(tmp_path, orientation, suffix, options):
    path = saved(
        tmp_path / f"a{suffix}", STORED[orientation], exif=oriented(orientation), **options
    )
    rgb, size = read_reduced(path, pixels=10**6)
    assert size == (48, 32)
    np.testing.assert_allclose(rgb, PICTURE, atol=3 if suffix == ".jpg" else 0)


@pytest.mark.parametrize("orientation", STORED)
def test_gray_tiff_is_turned_too(tmp_path, orientation):
    path = saved(tmp_path / "a.tif", STORED[orientation][..., 0], exif=oriented(orientation))
    np.testing.assert_array_equal(read_image(path), as_rgb(GRAY))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("picture", [GRAY, PICTURE], ids=["gray", "color"])
def test_sixteen_bits_are_scaled_by_65535(tmp_path, suffix, picture):
    deep = picture.astype(np.uint16) * 257
    cv2.imwrite(str(tmp_path / f"a{suffix}"), deep if deep.ndim == 2 else deep[..., ::-1])
    expected = picture if picture.ndim == 3 else as_rgb(picture)
    np.testing.assert_array_equal(read_image(tmp_path / f"a{suffix}"), expected)


def test_floats_run_from_0_to_1(tmp_path):
    path = saved(tmp_path / "a.tif", GRAY / np.float32(255))
    np.testing.assert_array_equal(read_image(path), as_rgb(GRAY))
    with pytest.raises(InputError, match="outside 0 to 1"):
        read_image(saved(path, GRAY.astype(np.float32)))


@pytest.mark.parametrize("alpha", [0, 102, 255])
def test_alpha_is_composited_on_white(tmp_path, alpha):
    path = saved(tmp_path / "a.png", np.dstack([PICTURE, np.full_like(GRAY, alpha)]))
    expected = PICTURE * (alpha / 255) + (255 - alpha)
    np.testing.assert_allclose(read_image(path), expected, atol=0.51)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_a_transparent_gray_level_shows_white(tmp_path, scale):
    path = saved(tmp_path / "a.png", GRAY * scale, transparency=int(GRAY[0, 0] * scale))
    np.testing.assert_array_equal(read_image(path), as_rgb(np.where(GRAY[0, 0] == GRAY, 255, GRAY)))


@pytest.mark.parametrize(("mode", "suffix"), [("CMYK", ".jpg"), ("CMYK", ".tif"), ("P", ".png")])
def test_inks_and_palettes_become_rgb(tmp_path, mode, suffix):
    image = Image.fromarray(PICTURE).convert(mode, palette=Image.Palette.ADAPTIVE)
    found = read_image(
        saved(tmp_path / f"a{suffix}", image, **{".jpg": {"quality": 100}}.get(suffix, {}))
    )
    np.testing.assert_allclose(found, PICTURE, atol=2)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".webp", ".tif", ".gif", ".jp2"])
@pytest.mark.parametrize("kept", [0.0, 0.001, 0.6])
def test_a_truncated_file_is_refused(tmp_path, suffix, kept):
    noise = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    path = saved(tmp_path / f"cut{suffix}", noise)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match=f"cut{suffix}: "):
        read_reduced(path, pixels=100)


def test_unusual_paths_are_read_and_bad_ones_refused(tmp_path):
    write_image(tmp_path / "写真 é:1.png", PICTURE)
    np.testing.assert_array_equal(read_image(tmp_path / "写真 é:1.png"), PICTURE)
    with pytest.raises(InputError, match=r"gone\.png: No such file"):
        read_image(tmp_path / "gone.png")


@pytest.mark.parametrize("side", [17_321, 2**31 - 1])
def test_an_absurd_declared_size_is_refused_before_decoding(tmp_path, side):
    data = bytearray(saved(tmp_path / "a.png", PICTURE).read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(InputError, match="more than 300 megapixels"):
        read_image(tmp_path / "a.png")


def test_an_animation_names_the_video_command(tmp_path):
    frames = [Image.fromarray(PICTURE[::-1])]
    with pytest.raises(InputError, match="`analyse_video`"):
        read_image(saved(tmp_path / "a.gif", PICTURE, save_all=True, append_images=frames))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_reduced_reading_keeps_the_picture_and_tells_its_size(tmp_path, suffix):
    large = STORED[6].repeat(40, axis=0).repeat(40, axis=1)
    path = saved(tmp_path / f"a{suffix}", large, exif=oriented(6))
    rgb, size = read_reduced(path, pixels=240 * 160)
    assert size == (1920, 1280)
    assert rgb.shape == (160, 240, 3)
    np.testing.assert_allclose(rgb[40::80, 40::80], BLOCKS, atol=4)


def test_a_sixteen_bit_map_comes_back_whole(tmp_path):
    levels = np.arange(65536, dtype=np.uint16).reshape(256, 256)
    write_image(tmp_path / "a.png", levels)
    np.testing.assert_allclose(read_map(tmp_path / "a.png"), levels / 65535, atol=1e-7)


def test_a_picture_too_wide_for_jpeg_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"write \.png"):
        write_image(tmp_path / "a.jpg", np.zeros((1, 70_000), np.uint8))


@pytest.mark.parametrize("exif", [b"Exif\0\0not a TIFF header", b"Exif\0\0II*\0"])
def test_damaged_exif_is_ignored(tmp_path, exif):
    np.testing.assert_array_equal(
        read_image(saved(tmp_path / "a.png", PICTURE, exif=exif)), PICTURE
    )


def test_a_picture_over_pillows_limit_is_read_and_the_limit_stays(tmp_path, monkeypatch):
    Image.new("L", (40, 30), 9).save(tmp_path / "a.tif")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert read_image(tmp_path / "a.tif").shape == (30, 40, 3)
    assert Image.MAX_IMAGE_PIXELS == 100
