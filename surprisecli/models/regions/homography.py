"""What makes a matrix a homography between two views."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surprisecli.errors import InputError


def checked_homography(matrix: ArrayLike, name: str = "homography") -> NDArray[np.float64]:
    """The same mapping, scaled to a largest entry near 1. `name` is what messages call it."""
    values = np.asarray(matrix, np.float64)
    if values.shape != (3, 3):
        raise InputError(f"{name}: has the shape {values.shape}; give 3 rows of 3 numbers")
    if not np.isfinite(values).all():
        raise InputError(f"{name}: holds NaN or infinity; estimate the matrix again")
    values = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
    if np.linalg.matrix_rank(values) < 3:
        raise InputError(f"{name}: has no inverse, so it relates no two views; check its numbers")
    return values
