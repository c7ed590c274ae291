"""A continuous road of any length, recorded a piece at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count

import numpy as np

from gpr_lightning.settings.data import Scene
from gpr_lightning.simulation.layers import Layer
from gpr_lightning.simulation.pavement import draw_pavement
from gpr_lightning.simulation.recording import draw_sway, record
from gpr_lightning.simulation.scan import Defect, Stretch
from gpr_lightning.simulation.scenes import SCENES

# Each is a whole number of cells. Pieces share the pavement where they overlap, and fade into each other.
PIECE_TRACES = 2010
OVERLAP_TRACES = 24
# A pavement is drawn, as for a scan, at every knot. Between two knots one turns into the other.
KNOT_TRACES = 5 * PIECE_TRACES
MARGIN_M = 0.9
PIECE_STREAM, KNOT_STREAM = 1, 2


def record_road(scene: Scene, seed: int) -> Iterator[tuple[np.ndarray, list[Defect]]]:
    """Endless raw pieces (record_samples, PIECE_TRACES), with their defects placed along the road."""
    kind = SCENES[scene]
    radar = kind.radar.over(PIECE_TRACES + OVERLAP_TRACES)
    # Half of the margin beyond the right edge is what the Fourier transforms take to lie left of the left.
    cells = np.arange(radar.cells)
    cells[(radar.cells + radar.traces // radar.traces_per_cell) // 2 :] -= radar.cells
    rise = np.linspace(0, 1, OVERLAP_TRACES, dtype=np.float32)
    tail = None
    for index in count():
        first, rng = index * PIECE_TRACES, np.random.default_rng([seed, index, PIECE_STREAM])
        pavement, sway = _ground(scene, seed, first, cells, radar.traces)
        site, defects = kind.survey_site(rng, Stretch(radar, pavement, MARGIN_M), index)
        raw = record(replace(site, sway=sway), radar, rng)
        if tail is not None:
            raw[:, :OVERLAP_TRACES] = tail + rise * (raw[:, :OVERLAP_TRACES] - tail)
        tail, start_m = raw[:, PIECE_TRACES:], first * radar.spacing_m
        moved = [d._replace(span_m=(d.span_m[0] + start_m, d.span_m[1] + start_m)) for d in defects]
        yield raw[:, :PIECE_TRACES], sorted(moved, key=lambda defect: defect.span_m)


def _ground(
    scene: Scene, seed: int, first_trace: int, cells: np.ndarray, traces: int
) -> tuple[list[Layer], np.ndarray]:
    """The pavement at `cells` and the sway over `traces`, both counted from `first_trace`."""
    step = SCENES[scene].radar.traces_per_cell
    numbers = range(first_trace // KNOT_TRACES - 1, first_trace // KNOT_TRACES + 3)
    pavements, sways = zip(*(_knot(scene, seed, number) for number in numbers), strict=True)
    on_cells = partial(_blend, numbers=numbers, places=first_trace // step + cells, span=KNOT_TRACES // step)
    pavement = [
        Layer(on_cells([one.thickness_m for one in layers]), on_cells([one.permittivity for one in layers]))
        for layers in zip(*pavements, strict=True)
    ]
    return pavement, _blend(sways, numbers, first_trace + np.arange(traces), KNOT_TRACES)


@lru_cache(maxsize=4)
def _knot(scene: Scene, seed: int, number: int) -> tuple[list[Layer], np.ndarray]:
    """Periodic profiles, long enough to reach the knots on both sides. `number` counts from -1."""
    radar = SCENES[scene].radar.over(2 * KNOT_TRACES)
    rng = np.random.default_rng([seed, number + 1, KNOT_STREAM])
    return draw_pavement(rng, SCENES[scene].courses, radar), draw_sway(rng, radar)


def _blend(profiles: Sequence[np.ndarray], numbers: range, places: np.ndarray, span: int) -> np.ndarray:
    """Means mix by weight and undulations by its root, so that the road is no smoother between knots."""
    blended = np.zeros(len(places), profiles[0].dtype)
    for number, profile in zip(numbers, profiles, strict=True):
        weight, mean = (1 - np.abs(places / span - number)).clip(min=0), profile.mean()
        blended += weight * mean + np.sqrt(weight) * (profile[places % len(profile)] - mean)
    return blended
