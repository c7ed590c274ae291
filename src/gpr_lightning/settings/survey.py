"""What the user knows about a raw file."""

from typing import Literal

from gpr_lightning.settings.base import Settings
from gpr_lightning.settings.imaging import Coupling

Polarity = Literal["auto", "keep", "invert"]


class SurveyOptions(Settings):
    """Each value supplies or replaces what would be read or measured from the file."""

    channel: int = 0
    trace_spacing_m: float | None = None
    sample_interval_ns: float | None = None
    antenna_mhz: float | None = None
    # "keep" says that a rise in permittivity is negative in the file, and "invert" that it is positive.
    polarity: Polarity = "auto"
    coupling: Coupling | None = None
    # Roughly when the surface echo or direct wave peaks, from the start of the trace.
    surface_ns: float | None = None
