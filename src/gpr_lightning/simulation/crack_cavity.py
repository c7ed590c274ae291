"""Hidden cracks and cavities in an urban road, under a ground-coupled 400 MHz antenna."""

from collections.abc import Sequence

import numpy as np

from gpr_lightning.radar.amplitude import linear_gain, to_grey
from gpr_lightning.radar.background import remove_background
from gpr_lightning.radar.filters import band_pass
from gpr_lightning.radar.time_zero import align, pick_surface
from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.inclusions import Inclusion, fading_zone
from gpr_lightning.simulation.layers import AIR, LIGHT_M_PER_NS, WATER, Layer, mix, two_way_ns
from gpr_lightning.simulation.pavement import Course, draw_pavement
from gpr_lightning.simulation.placement import Lane
from gpr_lightning.simulation.profiles import plateau, undulation
from gpr_lightning.simulation.recording import Site, record
from gpr_lightning.simulation.scan import Box, Scan, box_around

CLASSES = ("crack", "cavity")
CRACK, CAVITY = range(2)

RADAR = Acquisition(
    samples=256,
    traces=448,
    window_ns=32.0,
    length_m=6.72,
    surface_row=16,
    peak_ghz=0.4,
    height_m=0.02,
    bounce_m=0.002,
    beam=2.0,
    antenna_echo=0.15,
    traces_per_cell=1,
)
COURSES = (
    Course((0.15, 0.24), (4.8, 6.0), 0.02),  # asphalt surface
    Course((0.25, 0.35), (6.2, 7.8), 0.04, loss_tangent=0.05),  # base
    Course((0.2, 0.3), (7.5, 10.0), 0.04, loss_tangent=0.08),  # subbase
    Course((1.0, 1.0), (9.5, 13.0), 0.06, loss_tangent=0.08),  # subgrade
)
BASE, SUBBASE, SUBGRADE = 1, 2, 3

MEAN_DEFECTS = 1.7
FAINT_SHARE = 0.2
FAINT_SEVERITY = (0.01, 0.12)
PLAIN_SEVERITY = (0.7, 1.0)
# A crack is far narrower than a trace spacing, so it is modelled with the broken material around it.
CRACK_ZONE_M = 0.09
# The main and side lobes of an echo reach this far on each side of its arrival.
ECHO_NS = 1.5
# A box holds the diffraction limbs of a crack's tip, or a cavity's rim, until they have dropped this far.
CRACK_LIMB_NS = 2.5
CAVITY_LIMB_NS = 0.4

BAND_GHZ = (0.12, 0.9)
GAIN_PER_NS = 0.15
FULL_SCALE = 0.13


def simulate(rng: np.random.Generator, label: int) -> Scan:
    """An independent stretch of road with at least one defect, all of class `label`."""
    pavement = draw_pavement(rng, COURSES, RADAR)
    lane = Lane(RADAR.length_m, gap_m=0.6)
    inclusions, boxes = [], []
    for _ in range(1 + rng.poisson(MEAN_DEFECTS - 1)):
        severity = rng.uniform(*(FAINT_SEVERITY if rng.random() < FAINT_SHARE else PLAIN_SEVERITY))
        if span_m := lane.claim(rng, CRACK_ZONE_M if label == CRACK else rng.uniform(0.7, 1.8)):
            inclusion, box = (crack if label == CRACK else cavity)(rng, pavement, span_m, severity)
            inclusions.append(inclusion)
            boxes.append(box)
    inclusions += _pipes(rng, lane) + _damp_patches(rng, pavement, lane)
    site = Site(pavement, inclusions, clutter=rng.uniform(0.025, 0.04), noise=rng.uniform(0.001, 0.003))
    return Scan(process(record(site, RADAR, rng)), boxes)


def crack(
    rng: np.random.Generator, pavement: Sequence[Layer], span_m: tuple[float, float], severity: float
) -> tuple[Inclusion, Box]:
    """An upright air-filled crack in the base or subbase that closes downwards. Its tip diffracts."""
    host = int(rng.choice([BASE, SUBBASE]))
    extent = plateau(RADAR.positions_m, *span_m, edge_m=RADAR.cell_m)
    cells = np.flatnonzero(extent)
    zone = fading_zone(pavement[host].permittivity[cells], AIR, severity * extent[cells], depth_m=0.16)
    inclusion = Inclusion(host, cells, np.full(len(cells), rng.uniform(0, 0.06)), zone)

    apex_ns = inclusion.arrival_ns(pavement).mean()
    reach_m = _limb_reach_m(pavement, apex_ns, CRACK_LIMB_NS)
    centre_m = sum(span_m) / 2
    span_ns = (apex_ns - ECHO_NS, apex_ns + CRACK_LIMB_NS + ECHO_NS)
    return inclusion, box_around(CRACK, (centre_m - reach_m, centre_m + reach_m), span_ns, RADAR)


def cavity(
    rng: np.random.Generator, pavement: Sequence[Layer], span_m: tuple[float, float], severity: float
) -> tuple[Inclusion, Box]:
    """A void in the subgrade with a rough, domed roof. At low `severity` it is mostly full of loose soil."""
    cells = np.flatnonzero(plateau(RADAR.positions_m, *span_m, edge_m=RADAR.cell_m))
    dome = 1 - np.linspace(-1, 1, len(cells)) ** 2
    roof, floor = (0.008 * undulation(rng, RADAR.cells, RADAR.cell_m, 0.08)[cells] for _ in range(2))
    rise_m = rng.uniform(0.03, 0.1)
    cover_m = rng.uniform(0.03, 0.3) + rise_m * (1 - dome) + roof
    height_m = rise_m * dome + rng.uniform(0.1, 0.35) * np.sqrt(dome) + floor
    void = Layer(height_m.clip(min=0), mix(pavement[SUBGRADE].permittivity[cells], AIR, severity))
    inclusion = Inclusion(SUBGRADE, cells, cover_m.clip(min=0), [void])

    roof_ns = inclusion.arrival_ns(pavement)
    span_ns = (roof_ns.min() - ECHO_NS, (roof_ns + two_way_ns([void])).max() + ECHO_NS)
    reach_m = _limb_reach_m(pavement, roof_ns.mean(), CAVITY_LIMB_NS)
    return inclusion, box_around(CAVITY, (span_m[0] - reach_m, span_m[1] + reach_m), span_ns, RADAR)


def process(raw: np.ndarray) -> np.ndarray:
    """A raw radargram (record_samples, traces) to a uint8 image (samples, traces)."""
    radargram = band_pass(raw, RADAR.interval_ns, *BAND_GHZ)
    surface = pick_surface(radargram, RADAR.surface_row + round(RADAR.period_samples))
    radargram = align(radargram, surface, RADAR.surface_row)[: RADAR.samples]
    radargram = remove_background(radargram, RADAR.period_samples)
    return to_grey(linear_gain(radargram, RADAR.image_times_ns, GAIN_PER_NS), FULL_SCALE)


def _limb_reach_m(pavement: Sequence[Layer], apex_ns: float, drop_ns: float) -> float:
    """How far from its apex a hyperbola has dropped by `drop_ns`."""
    speed_m_per_ns = LIGHT_M_PER_NS / pavement[BASE].index.real.mean()
    return speed_m_per_ns / 2 * np.sqrt((apex_ns + drop_ns) ** 2 - apex_ns**2)


def _pipes(rng: np.random.Generator, lane: Lane) -> list[Inclusion]:
    """Look-alikes of cracks: water pipes, whose hyperbolas have the opposite polarity."""
    pipes = []
    for _ in range(rng.poisson(0.8)):
        if span_m := lane.claim(rng, rng.uniform(0.04, 0.09)):
            cells = np.flatnonzero(plateau(RADAR.positions_m, *span_m, edge_m=RADAR.cell_m))
            radius_m = (span_m[1] - span_m[0]) / 2
            offset_m = RADAR.positions_m[cells] - sum(span_m) / 2
            half_chord_m = np.sqrt((radius_m**2 - offset_m**2).clip(min=0))
            host = int(rng.choice([SUBBASE, SUBGRADE]))
            cover_m = rng.uniform(0, 0.5 if host == SUBGRADE else 0.1) + radius_m - half_chord_m
            water = Layer(2 * half_chord_m, np.full(len(cells), WATER))
            pipes.append(Inclusion(host, cells, cover_m, [water]))
    return pipes


def _damp_patches(rng: np.random.Generator, pavement: Sequence[Layer], lane: Lane) -> list[Inclusion]:
    """Look-alikes of cavities: damp soil in the subgrade."""
    patches = []
    for _ in range(rng.poisson(0.7)):
        if span_m := lane.claim(rng, rng.uniform(0.6, 1.6)):
            extent = plateau(RADAR.positions_m, *span_m, edge_m=0.4)
            cells = np.flatnonzero(extent)
            share = rng.uniform(0.04, 0.14) * extent[cells]
            zone = fading_zone(pavement[SUBGRADE].permittivity[cells], WATER, share, depth_m=0.15)
            cover_m = rng.uniform(0, 0.3) + 0.05 * np.linspace(-1, 1, len(cells)) ** 2
            patches.append(Inclusion(SUBGRADE, cells, cover_m, zone))
    return patches
