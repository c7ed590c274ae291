"""Complex exponentials in single precision."""

import numpy as np


def phasor(radians: np.ndarray) -> np.ndarray:
    """exp(i * radians) as complex64. NumPy vectorises float32 sines, but not complex exponentials."""
    radians = radians.astype(np.float32, copy=False)
    result = np.empty(radians.shape, np.complex64)
    result.real = np.cos(radians)
    result.imag = np.sin(radians)
    return result
