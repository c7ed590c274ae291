"""Compare the simulator with gprMax's full-wave solution on flat pavements: gprmax_check.py PYTHON FOLDER

PYTHON is the interpreter of a separate environment that holds gprMax, which is under the GPL. The models and
their results stay in FOLDER. Both traces go through the `interlayer` preset, short of background and gain.
"""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.constants import epsilon_0

from gpr_lightning import read_survey
from gpr_lightning.radar.calibration import survey_surface
from gpr_lightning.radar.levelling import Leveller
from gpr_lightning.settings.imaging import changed
from gpr_lightning.settings.survey import SurveyOptions
from gpr_lightning.simulation.interlayer import RADAR
from gpr_lightning.simulation.layers import AIR, LIGHT_M_PER_NS, WATER, Layer, mix
from gpr_lightning.simulation.processing import as_survey
from gpr_lightning.simulation.recording import Site, record

STEADY = replace(RADAR, traces=30, bounce_m=0.0, antenna_echo=0.0)
IMAGING = changed(RADAR.imaging, ns_per_pixel=0.01, rows=1400, surface_row=150)
WIDTH_M, CELL_ACROSS_M, CELL_DOWN_M, CLEARANCE_M = 1.2, 0.005, 0.001, 0.08

# Metres and permittivity, from the top down. The defects lie on the lower base.
ASPHALT, UPPER_BASE = (0.18, 5.3 * (1 - 0.015j)), (0.22, 6.9 * (1 - 0.02j))
LOWER_BASE, SUBBASE = (0.22, 8.6 * (1 - 0.02j)), (0.08, 10.5 * (1 - 0.02j))


def pavement(*fill):
    rest = (LOWER_BASE[0] - sum(thickness for thickness, _ in fill), LOWER_BASE[1])
    return [ASPHALT, UPPER_BASE, *fill, rest, SUBBASE]


def fading(filler, share):
    return [(0.022, complex(mix(LOWER_BASE[1], filler, share * step / 4))) for step in (4, 3, 2, 1)]


PAVEMENTS = {
    "intact": pavement(),
    "air_gap": pavement((0.015, AIR)),
    "water_gap": pavement((0.002, WATER)),
    "debonding": pavement((0.015, AIR), *fading(AIR, 0.38)),
    "seepage": pavement((0.002, WATER), *fading(WATER, 0.11)),
}


def model_text(layers):
    """A 2D model with a line source. Without `layers` it is free space of the same size."""
    surface_m = sum(thickness for thickness, _ in PAVEMENTS["intact"])
    antenna = f"{WIDTH_M / 2} {surface_m + RADAR.height_m:.3f} 0"
    lines = [
        f"#domain: {WIDTH_M} {surface_m + RADAR.height_m + CLEARANCE_M:.3f} {CELL_ACROSS_M}",
        f"#dx_dy_dz: {CELL_ACROSS_M} {CELL_DOWN_M} {CELL_ACROSS_M}",
        "#time_window: 17e-9",
        "#pml_cells: 12 30 0 12 30 0",
        f"#waveform: ricker 1 {RADAR.peak_ghz}e9 pulse",
        f"#hertzian_dipole: z {antenna} pulse",
        f"#rx: {antenna}",
    ]
    for number, (thickness, permittivity) in enumerate(layers):
        # A conductivity gives the simulator's loss at the antenna's frequency.
        siemens = abs(permittivity.imag) * epsilon_0 * 2e9 * np.pi * RADAR.peak_ghz
        lines.append(f"#material: {permittivity.real} {siemens} 1 0 layer{number}")
        lines.append(f"#box: 0 0 0 {WIDTH_M} {surface_m:.3f} {CELL_ACROSS_M} layer{number}")
        surface_m -= thickness
    return "\n".join(lines) + "\n"


def solve(python, folder, name, layers):
    model = folder / f"{name}.in"
    if not model.with_suffix(".h5").exists() or model.read_text() != model_text(layers):
        model.write_text(model_text(layers))
        command = [python, "-m", "gprMax", model, "--allow-underresolved", "--hide-progress-bars"]
        subprocess.run([*command, "--log-level", "40"], check=True)
    return read_survey(model.with_suffix(".h5"))


def simulate(layers):
    flat = [Layer(*(np.full(STEADY.cells, value) for value in layer)) for layer in layers]
    return as_survey(record(Site(flat), STEADY, np.random.default_rng(0))[:, 15:16], STEADY)


def levelled(survey, raw):
    """The trace (rows,) in units of the surface echo's main lobe."""
    surface = survey_surface(survey, raw.astype(float), IMAGING, SurveyOptions())
    trace = Leveller(surface, len(raw), survey.sample_interval_ns, IMAGING, surface.polarity)(raw)[:, 0]
    return trace / -trace[IMAGING.surface_row]


def echo(trace, above):
    """The time and height of the strongest lobe near the bottom of the layers `above`."""
    expected_ns = (
        2 / LIGHT_M_PER_NS * sum(thickness * permittivity.real**0.5 for thickness, permittivity in above)
    )
    row = np.where(np.abs(IMAGING.row_times_ns - expected_ns) < 0.3, np.abs(trace), 0).argmax()
    return IMAGING.row_times_ns[row], trace[row]


def spreading(above):
    """The share of its height that a cylindrical wave keeps below the surface, through `above` and back."""
    apparent_m = sum(thickness / permittivity.real**0.5 for thickness, permittivity in above)
    return (RADAR.height_m / (RADAR.height_m + apparent_m)) ** 0.5


def main(python, folder):
    folder.mkdir(parents=True, exist_ok=True)
    direct_wave = solve(python, folder, "free_space", []).read()
    print("pavement   echo        ns: ours gprMax  height: ours gprMax  ratio  with spreading  correlation")
    for name, layers in PAVEMENTS.items():
        ours, theirs = simulate(layers), solve(python, folder, name, layers)
        traces = levelled(ours, ours.read()), levelled(theirs, theirs.read() - direct_wave)
        correlation = np.corrcoef([trace[IMAGING.row_times_ns > 2] for trace in traces])[0, 1]
        for label, above in {
            "upper base": layers[:1],
            "lower base": layers[:2],
            "subbase": layers[:-1],
        }.items():
            (our_ns, our_height), (their_ns, their_height) = (echo(trace, above) for trace in traces)
            ratio = our_height / their_height
            print(
                f"{name:<11}{label:<14}{our_ns:6.2f}{their_ns:7.2f}{our_height:+14.3f}{their_height:+7.3f}"
                f"{ratio:7.2f}{ratio * spreading(above):16.2f}{correlation:13.3f}"
            )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
