"""The still model. Sources: counting by hand, symmetry, and where each stimulus puts its target."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist

from surprisecli import image_attention, image_map
from surprisecli.errors import InputError
from surprisecli.models.still.fixations import winners
from surprisecli.models.still.rings import ring_surprise
from surprisecli.models.video.stream import VideoStream
from tests.models.still.stimuli import clouds, plain_patch, search_array, spot

seeds = st.integers(0, 2**32 - 1)


def counted_surprise(labels, floors, cell):
    """KL(ring || disc) by counting the pixels of each cell in the disc and in the ring."""
    mirrored = np.pad(labels, 2 * cell, "symmetric")
    result = np.empty((labels.shape[0] // cell, labels.shape[1] // cell))
    for y, x in np.ndindex(result.shape):
        disc, ring = np.zeros((2, len(floors)))
        for dy, dx in itertools.product(range(-2, 3), repeat=2):
            top, left = (y + dy + 2) * cell, (x + dx + 2) * cell
            pixels = mirrored[top : top + cell, left : left + cell].ravel()
            if (distance := np.hypot(dy, dx)) <= 2:
                counts = disc if distance <= 1 else ring
                counts += np.bincount(pixels, minlength=len(floors))
        result[y, x] = stats.entropy(ring / ring.sum() + floors, disc / disc.sum() + floors)
    return result


@settings(max_examples=5)
@given(seeds, st.sampled_from([(16, 16), (16, 40), (32, 24)]))
def test_the_kernel_agrees_with_counting_pixels(seed, shape):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 3, shape) + 3 * (np.indices(shape).sum(axis=0) > 17)
    floors = random.uniform(1e-3, 0.1, 6).astype(np.float32)
    planes = (labels == np.arange(6)[:, None, None]).astype(np.float32)
    for scale, found in enumerate(ring_surprise(planes, floors, 4)):
        np.testing.assert_allclose(found, counted_surprise(labels, floors, 2**scale), atol=5e-6)


@pytest.mark.parametrize("place", [(4, 1), (1, 3), (3, 2), (0, 2)])
@pytest.mark.parametrize(
    ("kind", "channel"),
    [("color", "color"), ("orientation", "orientation"), ("brightness", "intensity")],
)
def test_an_odd_item_pops_out(kind, channel, place):
    picture, target = search_array(kind, *place)
    attention = image_attention(picture)
    assert np.linalg.norm(attention.fixations()[0] - target) < 30
    behind = attention.channels()[channel]
    assert np.linalg.norm(np.unravel_index(behind.argmax(), behind.shape)[::-1] - target) < 30


@pytest.mark.parametrize("grain", [1, 2, 4, 8])
def test_a_plain_patch_in_a_busy_texture_is_found(grain):
    picture, target = plain_patch(grain)
    assert np.linalg.norm(image_attention(picture).fixations()[0] - target) < 45


@given(st.tuples(*[st.integers(0, 255)] * 3), st.integers(1, 700), st.integers(1, 700))
def test_a_flat_picture_has_a_flat_map_and_no_fixations(color, width, height):
    attention = image_attention(np.full((height, width, 3), color, np.uint8))
    assert not attention.master().any()
    assert attention.fixations().shape == (0, 2)


def test_gray_adds_nothing_to_color():
    gray = clouds(0)[..., 0]
    assert not image_attention(gray).channel_grids["color"].any()
    np.testing.assert_array_equal(image_map(gray), image_map(np.dstack([gray] * 3)))


@settings(max_examples=10)
@given(seeds, st.integers(20, 500), st.integers(20, 500))
@pytest.mark.parametrize("mirror", [np.fliplr, np.flipud, np.rot90])
def test_mirroring_mirrors_the_map(mirror, seed, width, height):
    picture = clouds(seed, width, height)
    np.testing.assert_allclose(image_map(mirror(picture)), mirror(image_map(picture)), atol=0.02)


def test_borders_are_not_surprising_by_themselves():
    mean = np.mean([image_attention(clouds(seed, 320, 240)).grid for seed in range(20)], axis=0)
    inside = mean[24:-24, 32:-32].mean()
    for edge in (mean[:8], mean[-8:], mean[:, :8], mean[:, -8:]):
        assert 0.5 * inside < edge.mean() < inside


def test_there_is_no_center_prior():
    picture = np.hstack([spot(160, 480, (80, 240), 20)] * 4)
    peaks = image_map(picture).reshape(480, 4, 160).max(axis=(0, 2))
    np.testing.assert_allclose(peaks, 1, atol=0.01)


@pytest.mark.parametrize(
    ("size", "center", "radius"),
    [((9, 7), (6, 2), 1), ((20_000, 500), (15_000, 200), 30), ((400, 9000), (100, 700), 25)],
    ids=["tiny", "panorama", "tall"],
)
def test_any_shape_works(size, center, radius):
    attention = image_attention(spot(*size, center, radius))
    assert attention.master().shape == size[::-1]
    assert np.linalg.norm(attention.fixations()[0] - center) <= radius + 0.5


@pytest.mark.parametrize("shape", [(1, 2), (1, 5000), (3, 3), (2, 90_000)])
def test_slivers_give_maps_in_range(shape):
    picture = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    attention = image_attention(picture)
    assert 0 <= attention.master().min() <= attention.master().max() <= 1
    assert ((attention.fixations() >= 0) & (attention.fixations() < shape[::-1])).all()


def test_winners_come_by_height_at_their_summits():
    y, x = np.mgrid[:60, :80]
    hills = [(20.3, 15.0, 0.5), (60.0, 40.25, 1.0), (10.0, 50.0, 0.7)]
    grid = sum(h * np.exp(-((x - u) ** 2 + (y - v) ** 2) / 8) for u, v, h in hills)
    points, values = winners(grid.astype(np.float32), (800, 600), 6)
    np.testing.assert_allclose(points, [(604.5, 407), (104.5, 504.5), (207.5, 154.5)], atol=0.3)
    np.testing.assert_allclose(values, [1, 0.7, 0.5], atol=0.01)


@given(seeds)
def test_no_place_is_visited_twice(seed):
    grid = np.random.default_rng(seed).random((96, 128), np.float32)
    points, values = winners(grid, (640, 480), 10**9)
    assert pdist(points).min() > 79 - 7.1  # The radius, less the diagonal of a cell.
    assert (np.diff(values) <= 0).all()


@pytest.mark.parametrize("model", ["saliency", "entropy", "center"])
def test_other_models_see_one_frame(model):
    picture = clouds(1)
    expected = VideoStream(model).update(picture, 0).master
    np.testing.assert_array_equal(image_attention(picture, model=model).grid, expected)
    assert image_map(picture, model=model).shape == (480, 640)


@pytest.mark.parametrize(
    "array", [np.zeros((9, 9, 3)), np.zeros((9, 9, 4), np.uint8), np.zeros((0, 9), np.uint8)]
)
def test_other_arrays_are_refused(array):
    with pytest.raises(InputError, match="give uint8"):
        image_map(array)
