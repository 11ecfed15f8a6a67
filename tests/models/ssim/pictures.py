"""Generated pairs, and plain SSIM by other programs."""

import io

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.metrics import structural_similarity


def compressed(picture, quality):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=quality)
    return np.array(Image.open(file))


def gray(picture):
    """BT.601 in whole-number arithmetic, with halves rounded up."""
    return ((picture.astype(int) @ [299, 587, 114] + 500) // 1000).astype(float)


def shrunk(values, factor):
    """MATLAB's imfilter with a box, 'symmetric' and 'same', and then every factor-th pixel."""
    box = ndimage.uniform_filter(values, factor, mode="reflect", origin=factor % 2 - 1)
    return box[::factor, ::factor]


def skimage_map(first, second, **constants):
    """scikit-image's SSIM map, set up as Wang's script, over the windows that fit."""
    options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255}
    return structural_similarity(first, second, full=True, **options, **constants)[1][5:-5, 5:-5]
