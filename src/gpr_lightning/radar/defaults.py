"""The scale and preprocessing that suit a raw file."""

from gpr_lightning.radar.calibration import probe_traces, survey_surface
from gpr_lightning.radar.surface import peak_period
from gpr_lightning.radar.survey import Survey
from gpr_lightning.settings.data import Scene
from gpr_lightning.settings.imaging import Imaging, changed, preset_imaging
from gpr_lightning.settings.survey import SurveyOptions

MAX_DEFAULT_ROWS = 512


def default_imaging(
    survey: Survey,
    options: SurveyOptions,
    preset: Scene | None = None,
    metres_per_pixel: float | None = None,
    ns_per_pixel: float | None = None,
    window_ns: float | None = None,
) -> Imaging:
    """The scale follows the antenna alone, so its surveys can be trained on together.

    The preset follows the coupling, and the rows reach `window_ns` below the surface, or the record's end.
    """
    traces = probe_traces(survey)
    antenna_mhz = survey.antenna_mhz or float(
        f"{1000 / (peak_period(traces) * survey.sample_interval_ns):.2g}"
    )
    preset = preset or ("interlayer" if (options.coupling or survey.coupling) == "air" else "crack_cavity")
    imaging = preset_imaging(preset, antenna_mhz, metres_per_pixel, ns_per_pixel)
    imaging = changed(imaging, coupling=options.coupling or survey.coupling)
    surface = survey_surface(survey, traces, imaging, options)
    recorded_ns = (survey.samples_per_trace - 1 - surface.sample) * survey.sample_interval_ns
    rows = imaging.surface_row + 1 + int((window_ns or recorded_ns) / imaging.ns_per_pixel)
    return changed(imaging, rows=rows if window_ns else min(rows, MAX_DEFAULT_ROWS))
