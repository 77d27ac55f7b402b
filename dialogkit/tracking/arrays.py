"""Arrays as text, for session states. What comes back in is untrusted."""

import base64
import math

import numpy as np

_LARGEST = 1e4


def dump_array(array: np.ndarray) -> str:
    return base64.b64encode(array.astype("<f4").tobytes()).decode()


def restore_array(text: str, *shape: int) -> np.ndarray:
    data = base64.b64decode(text, validate=True)
    if len(data) != 4 * math.prod(shape):
        raise ValueError("an array has the wrong size for this model")
    array = np.frombuffer(data, "<f4").reshape(shape).copy()
    if not (np.abs(array) <= _LARGEST).all():
        raise ValueError("an array holds numbers that are out of range")
    return array
