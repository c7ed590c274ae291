"""A raw radargram with its axes and positions."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from gpr_lightning.errors import UserError
from gpr_lightning.radar.track import Track
from gpr_lightning.settings.imaging import Coupling


class Storage(Protocol):
    """Samples that stay on disk until they are asked for."""

    @property
    def shape(self) -> tuple[int, int]:
        """(samples, traces)."""

    def load(self, start: int, stop: int) -> np.ndarray:
        """A new array (samples, stop - start) of the stored values, for 0 <= start <= stop <= traces."""


class Stations(NamedTuple):
    """Traces of known chainage: rising trace numbers from 0, and metres. Both are (stations,)."""

    traces: np.ndarray
    metres: np.ndarray

    @classmethod
    def evenly(cls, traces: int, spacing_m: float, start_m: float = 0.0) -> "Stations":
        # Trace `traces` does not exist, but a box that covers the last trace ends there.
        return cls(np.array([0, traces]), np.array([start_m, start_m + traces * spacing_m]))


@dataclass(frozen=True, kw_only=True, eq=False)
class Survey:
    """One channel of a raw file, as `read_survey` opens it. What the file does not tell is None.

    It holds no samples and no open file, so it is cheap to keep and to send to another process.
    """

    path: Path
    format: str
    sample_interval_ns: float
    channels: int = 1
    trigger: Literal["distance", "time"] | None = None
    trace_spacing_m: float | None = None
    """The mean step. `chainage_m` also follows uneven steps."""
    antenna_mhz: float | None = None
    coupling: Coupling | None = None
    antenna_separation_m: float | None = None
    time_zero_sample: float | None = None
    """As the header states it. The samples are not shifted."""
    simulated: bool = False
    """Written by this package's simulator."""
    warnings: tuple[str, ...] = ()
    """What was lost or contradictory, as sentences for the user."""
    track: Track | None = field(default=None, repr=False)
    stations: Stations | None = field(default=None, repr=False)
    storage: Storage = field(repr=False)
    bias: int = field(default=0, repr=False)
    marker_samples: int = field(default=0, repr=False)

    @property
    def samples_per_trace(self) -> int:
        return self.storage.shape[0]

    @property
    def traces(self) -> int:
        return self.storage.shape[1]

    @property
    def time_window_ns(self) -> float:
        return self.samples_per_trace * self.sample_interval_ns

    @property
    def times_ns(self) -> np.ndarray:
        """The time (samples,) of each row, from the first."""
        return np.arange(self.samples_per_trace) * self.sample_interval_ns

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Traces `start:stop` as float32 (samples, traces), in the instrument's units and sign.

        Unsigned samples are centred on zero, and marker samples repeat the first true sample.
        """
        stored = self.read_stored(start, stop)
        with np.errstate(over="ignore", invalid="ignore"):
            radargram = stored.astype(np.float32)
        if stored.dtype.kind == "f" and (broken := ~np.isfinite(radargram).all(axis=0)).any():
            trace = range(self.traces)[start:stop][broken.argmax()]
            raise UserError(f"{self.path}: trace {trace + 1:,} holds NaN or infinity. Export the file again.")
        if self.bias:
            radargram -= self.bias
        radargram[: self.marker_samples] = radargram[self.marker_samples]
        return radargram

    def read_stored(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Traces `start:stop` as (samples, traces), with the file's own type and values."""
        start, stop, _ = slice(start, stop).indices(self.traces)
        return self.storage.load(start, max(start, stop))

    def chainage_m(self, traces: ArrayLike) -> np.ndarray:
        """Metres along the line at (fractional) `traces`. Where GPS gives them, NaN outside the fixes."""
        if self.stations is None:
            raise UserError(
                f"{self.path} has neither a trace spacing nor a GPS track. Give the trace spacing."
            )
        return np.interp(np.asarray(traces, float), *self.stations, left=np.nan, right=np.nan)
