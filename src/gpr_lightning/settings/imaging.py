"""How a raw survey becomes an image. Training data records it, and the model file carries it on."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, ValidationError, model_validator

from gpr_lightning.errors import UserError
from gpr_lightning.settings.base import Settings
from gpr_lightning.settings.data import Scene

Coupling = Literal["air", "ground"]
MAX_ROWS = 2048
# Antennas within this ratio of each other draw a defect alike.
ANTENNA_RATIO = 1.5


class Preprocessing(Settings):
    """The steps, in order. Times and frequencies are relative to the antenna, so they suit any file."""

    dewow: bool = True
    # Replace the survey's own pulse by a Ricker wavelet, turned by `phase_degrees`.
    deconvolve: bool = False
    phase_degrees: float = Field(default=0.0, ge=-180, le=180)
    # The band-pass's corners, as multiples of the antenna's frequency.
    band: tuple[Annotated[float, Field(gt=0, lt=1)], Annotated[float, Field(gt=1, le=4)]] | None = None
    remove_direct_wave: bool = False
    # The stretch of road that the background is taken from. Flat defects up to 70% as long survive.
    background_m: float | None = Field(default=24.0, gt=0, le=200)
    gain: Literal["energy_decay", "linear"] | None = None
    linear_gain_per_period: float = Field(default=0.375, ge=0, le=100)
    # The deviation, in grey levels, that the survey's ordinary clutter is scaled to.
    clutter_grey: float = Field(default=14.0, gt=0, le=128)


class Imaging(Settings):
    """An image's scale and preprocessing. The road surface lies in the middle of row `surface_row`."""

    metres_per_pixel: float = Field(ge=1e-4, le=10)
    ns_per_pixel: float = Field(ge=1e-3, le=100)
    rows: int = Field(le=MAX_ROWS)
    surface_row: int = Field(default=16, ge=0)
    antenna_mhz: float = Field(ge=1, le=20_000)
    coupling: Coupling
    preprocessing: Preprocessing

    @model_validator(mode="after")
    def _reaches_below_the_surface(self) -> Self:
        if self.rows <= self.surface_row + 1:
            raise ValueError(f"{self.rows} rows end at the surface, which lies on row {self.surface_row}")
        return self

    @property
    def period_ns(self) -> float:
        return 1000 / self.antenna_mhz

    @property
    def period_rows(self) -> float:
        return self.period_ns / self.ns_per_pixel

    @property
    def row_times_ns(self) -> np.ndarray:
        """Two-way time (rows,) from the surface to the middle of each row."""
        return self.time_ns(np.arange(self.rows) + 0.5)

    def time_ns(self, y: ArrayLike) -> np.ndarray:
        """Two-way time from the surface at `y` pixels below the image's top edge."""
        return (np.asarray(y, float) - self.surface_row - 0.5) * self.ns_per_pixel

    def suits(self, antenna_mhz: float) -> bool:
        return 1 / ANTENNA_RATIO <= antenna_mhz / self.antenna_mhz <= ANTENNA_RATIO


PRESETS: dict[Scene, Imaging] = {
    "interlayer": Imaging(
        metres_per_pixel=20 / 1005,
        ns_per_pixel=20 / 210,
        rows=210,
        antenna_mhz=750,
        coupling="air",
        # A thin gap turns the wavelet by +90 degrees and a thick layer by none. Turning back by half of
        # that leaves both with one main lobe, whose sign is that of the change in permittivity.
        preprocessing=Preprocessing(deconvolve=True, phase_degrees=-45, band=(0.15, 3), gain="energy_decay"),
    ),
    "crack_cavity": Imaging(
        metres_per_pixel=0.015,
        ns_per_pixel=0.125,
        rows=256,
        antenna_mhz=400,
        coupling="ground",
        preprocessing=Preprocessing(
            band=(0.3, 2.25), remove_direct_wave=True, gain="linear", clutter_grey=16.5
        ),
    ),
}


def preset_imaging(
    preset: Scene,
    antenna_mhz: float | None = None,
    metres_per_pixel: float | None = None,
    ns_per_pixel: float | None = None,
    rows: int | None = None,
) -> Imaging:
    """A paper's preset for any antenna. By default a wavelength spans as many pixels as in the preset."""
    base = PRESETS[preset]
    stretch = base.antenna_mhz / (antenna_mhz or base.antenna_mhz)
    scaled = {
        "metres_per_pixel": base.metres_per_pixel * stretch,
        "ns_per_pixel": base.ns_per_pixel * stretch,
    }
    return changed(
        changed(base, antenna_mhz=antenna_mhz, **scaled),
        metres_per_pixel=metres_per_pixel,
        ns_per_pixel=ns_per_pixel,
        rows=rows,
    )


def changed(imaging: Imaging, **values: object) -> Imaging:
    """A checked copy with those of the user's `values` that are not None."""
    try:
        return Imaging.model_validate(dict(imaging) | {k: v for k, v in values.items() if v is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        field = f"{fault['loc'][0]} is {fault['input']}. " if fault["loc"] else ""
        raise UserError(f"The images cannot have this scale: {field}{fault['msg']}.") from None
