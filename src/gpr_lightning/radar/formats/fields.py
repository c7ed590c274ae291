"""The values a header can hold. The limits are far beyond any radar, so only damage exceeds them."""

from pathlib import Path

import numpy as np

from gpr_lightning.errors import UserError

Limits = tuple[float, float]

SAMPLES = (1, 1_000_000)
TRACES = (0, 10**12)
WINDOW_NS = (0.001, 10**7)
INTERVAL_NS = (1e-6, 10**5)
SAMPLING_MHZ = (0.01, 10**9)
ANTENNA_MHZ = (0.1, 100_000)
SPACING_M = (0, 1000)
POSITION = (-(10**8), 10**8)

METRES_PER_FOOT = 0.3048


def impossible(path: Path, field: str, value: object, expected: str) -> UserError:
    return UserError(
        f"{path}: {field} is {value!r:.40}, but must be {expected}. Correct it or export the file again."
    )


def within(path: Path, field: str, value: float, limits: Limits) -> float:
    low, high = limits
    if not low <= value <= high:
        raise impossible(path, field, value, f"between {low:,} and {high:,}")
    return value


def number(path: Path, field: str, text: str, limits: Limits) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        raise impossible(path, field, text, "a number") from None
    return within(path, field, value, limits)


def check_traces(
    path: Path, field: str, traces: np.ndarray, values: np.ndarray, possible: np.ndarray, expected: str
) -> None:
    """Refuse the first of `traces` whose value is not `possible`. The arrays are (traces,)."""
    if not possible.all():
        first = possible.argmin()
        raise impossible(path, f"{field} of trace {traces[first] + 1:,}", values[first].item(), expected)


def check_channel(path: Path, channel: int, channels: int = 1) -> None:
    if not 0 <= channel < channels:
        choice = "only channel 0" if channels == 1 else f"channels 0 to {channels - 1}"
        raise UserError(f"{path} has {choice}, not {channel}.")
