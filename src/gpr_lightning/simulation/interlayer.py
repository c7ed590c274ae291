"""Debonding and seepage between pavement layers, under an air-coupled 750 MHz antenna."""

import numpy as np

from gpr_lightning.settings.imaging import PRESETS
from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.inclusions import Inclusion, fading_zone
from gpr_lightning.simulation.layers import AIR, WATER, Layer
from gpr_lightning.simulation.pavement import Course
from gpr_lightning.simulation.placement import Lane
from gpr_lightning.simulation.profiles import plateau, undulation
from gpr_lightning.simulation.recording import Site
from gpr_lightning.simulation.scan import Defect, Stretch

CLASSES = ("debonding", "seepage")
DEBONDING, SEEPAGE = range(2)

RADAR = Acquisition(
    imaging=PRESETS["interlayer"],
    traces=1005,
    height_m=0.3,
    bounce_m=0.008,
    beam=0.55,
    antenna_echo=0.08,
    traces_per_cell=3,
)
COURSES = (
    Course((0.15, 0.22), (4.8, 5.8), 0.015),  # asphalt surface
    Course((0.18, 0.26), (6.2, 7.6), 0.06),  # upper base
    Course((0.18, 0.26), (7.6, 9.6), 0.06),  # lower base
    Course((0.16, 0.24), (9.0, 12.0), 0.06),  # subbase
    Course((1.0, 1.0), (11.0, 15.0), 0.08),  # subgrade
)
# Defects lie on top of these layers.
HOSTS = (1, 2, 3)

# The paper's boxes: 2.67 an image, 22 to 648 px wide with a mean of 81.
MEAN_DEFECTS = 2.67
WIDTH_M = (22 * RADAR.spacing_m, 648 * RADAR.spacing_m)
MEAN_WIDTH_M = 81 * RADAR.spacing_m
WIDTH_LOG_DEVIATION = 0.95
LONG_DEFECT_M = 13.0
# The three lobes of an echo, around the arrival from the defect's top.
ECHO_NS = (-0.85, 0.78)

FAINT_SHARE = 0.14
FAINT_SEVERITY = (0.04, 0.22)
PLAIN_SEVERITY = (0.75, 1.25)
# At severity 1, by class: what fills the gap, the gap in metres, and the filler's share just below it.
GAPS = {DEBONDING: (AIR, 0.015, 0.38), SEEPAGE: (WATER, 0.0016, 0.11)}
FADE_M = 0.09


def scan_site(rng: np.random.Generator, stretch: Stretch, _index: int) -> tuple[Site, list[Defect]]:
    """At least one defect."""
    return _site(rng, stretch, 1 + rng.poisson(MEAN_DEFECTS - 1))


def survey_site(rng: np.random.Generator, stretch: Stretch, index: int) -> tuple[Site, list[Defect]]:
    """As many defects per metre as in the scans. Every fifth stretch also has one as long as any."""
    count = rng.poisson(MEAN_DEFECTS * stretch.usable_m / RADAR.length_m)
    return _site(rng, stretch, count, long=index % 5 == 1)


def _site(
    rng: np.random.Generator, stretch: Stretch, count: int, long: bool = False
) -> tuple[Site, list[Defect]]:
    lanes = {host: Lane(stretch.radar.length_m, 0.6, stretch.margin_m) for host in HOSTS}
    inclusions, defects = [], []
    for number in range(count + long):
        host, label = int(rng.choice(HOSTS)), int(rng.integers(len(CLASSES)))
        severity = rng.uniform(*(FAINT_SEVERITY if rng.random() < FAINT_SHARE else PLAIN_SEVERITY))
        if span_m := lanes[host].claim(rng, LONG_DEFECT_M if long and not number else _draw_width_m(rng)):
            inclusion, found = defect(rng, stretch, label, host, span_m, severity)
            inclusions.append(inclusion)
            defects.append(found)
    inclusions += _uneven_patches(rng, stretch, lanes) + _small_objects(rng, stretch, lanes)
    clutter, noise = rng.uniform(0.032, 0.052), rng.uniform(0.006, 0.012)
    return Site(stretch.pavement, inclusions, clutter, noise), defects


def defect(
    rng: np.random.Generator,
    stretch: Stretch,
    label: int,
    host: int,
    span_m: tuple[float, float],
    severity: float,
) -> tuple[Inclusion, Defect]:
    """A gap of air or water on top of layer `host`, over material that is loosened or soaked."""
    radar, pavement = stretch.radar, stretch.pavement
    filler, gap_m, share = GAPS[label]
    extent = plateau(radar.positions_m, *span_m, edge_m=radar.cell_m)
    cells = np.flatnonzero(extent)
    opening = (severity * extent * np.exp(0.15 * undulation(rng, radar.cells, radar.cell_m, 0.2)))[cells]
    gap = Layer(gap_m * opening, np.full(len(cells), filler))
    zone = fading_zone(pavement[host].permittivity[cells], filler, share * opening, FADE_M)
    inclusion = Inclusion(host, cells, np.zeros(len(cells)), [gap, *zone])
    arrival_ns, depth_m = inclusion.arrival_ns(pavement), inclusion.depth_m(pavement)
    span_ns = (arrival_ns.min() + ECHO_NS[0], arrival_ns.max() + ECHO_NS[1])
    return inclusion, Defect(label, span_m, span_ns, arrival_ns.mean(), depth_m.mean(), severity)


def _draw_width_m(rng: np.random.Generator) -> float:
    excess = rng.lognormal(-(WIDTH_LOG_DEVIATION**2) / 2, WIDTH_LOG_DEVIATION)
    return min(WIDTH_M[0] + (MEAN_WIDTH_M - WIDTH_M[0]) * excess, WIDTH_M[1])


def _uneven_patches(rng: np.random.Generator, stretch: Stretch, lanes: dict[int, Lane]) -> list[Inclusion]:
    """Look-alikes: damp or porous stretches of a bonded layer, which brighten its interface."""
    patches = []
    for _ in range(rng.poisson(1.5 * stretch.usable_m / RADAR.length_m)):
        host, width_m = int(rng.choice(HOSTS)), rng.uniform(1.0, 3.5)
        if span_m := lanes[host].claim(rng, width_m):
            extent = plateau(stretch.radar.positions_m, *span_m, edge_m=0.8)
            cells = np.flatnonzero(extent)
            filler, share = (WATER, 0.04) if rng.random() < 0.6 else (AIR, 0.25)
            shares = share * rng.uniform(0.5, 1.0) * extent[cells]
            zone = fading_zone(stretch.pavement[host].permittivity[cells], filler, shares, FADE_M)
            patches.append(Inclusion(host, cells, np.zeros(len(cells)), zone))
    return patches


def _small_objects(rng: np.random.Generator, stretch: Stretch, lanes: dict[int, Lane]) -> list[Inclusion]:
    """Look-alikes: ducts and wet lumps inside a layer, which give short bright arcs."""
    objects = []
    for _ in range(rng.poisson(2.0 * stretch.usable_m / RADAR.length_m)):
        host = int(rng.choice(HOSTS))
        if span_m := lanes[host].claim(rng, rng.uniform(0.07, 0.16)):
            extent = plateau(stretch.radar.positions_m, *span_m, edge_m=RADAR.cell_m)
            cells = np.flatnonzero(extent)
            filler, thickness_m = (WATER, 0.003) if rng.random() < 0.5 else (AIR, 0.04)
            body = Layer(thickness_m * extent[cells], np.full(len(cells), filler))
            objects.append(Inclusion(host, cells, np.full(len(cells), rng.uniform(0.05, 0.14)), [body]))
    return objects
