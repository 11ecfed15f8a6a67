"""What every model asks of a picture."""

import numpy as np
from numpy.typing import NDArray

from surprisecli.errors import InputError


def checked_picture(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The picture as a contiguous array. Its range is never guessed: it must be uint8."""
    image = np.ascontiguousarray(image)
    gray_or_rgb = image.ndim >= 2 and image.shape[2:] in ((), (3,))
    if image.dtype != np.uint8 or not gray_or_rgb or not image.size:
        raise InputError(
            f"the picture is {image.dtype} {image.shape}; "
            "give uint8, (height, width, 3) for RGB or (height, width) for gray"
        )
    return image
