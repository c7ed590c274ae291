"""Hidden cracks and cavities in an urban road, under a ground-coupled 400 MHz antenna."""

from collections.abc import Sequence

import numpy as np

from gpr_lightning.settings.imaging import PRESETS
from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.inclusions import Inclusion, fading_zone
from gpr_lightning.simulation.layers import AIR, LIGHT_M_PER_NS, WATER, Layer, mix, two_way_ns
from gpr_lightning.simulation.pavement import Course
from gpr_lightning.simulation.placement import Lane
from gpr_lightning.simulation.profiles import plateau, undulation
from gpr_lightning.simulation.recording import Site
from gpr_lightning.simulation.scan import Defect, Stretch

CLASSES = ("crack", "cavity")
CRACK, CAVITY = range(2)

RADAR = Acquisition(
    imaging=PRESETS["crack_cavity"],
    traces=448,
    height_m=0.02,
    bounce_m=0.002,
    beam=2.0,
    antenna_echo=0.15,
    direct_wave=1.0,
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


def scan_site(rng: np.random.Generator, stretch: Stretch, index: int) -> tuple[Site, list[Defect]]:
    """At least one defect, all of one class. Alternating keeps the classes level in every split."""
    return _site(rng, stretch, [index % 2] * (1 + rng.poisson(MEAN_DEFECTS - 1)))


def survey_site(rng: np.random.Generator, stretch: Stretch, _index: int) -> tuple[Site, list[Defect]]:
    """As many defects per metre as in the scans."""
    count = rng.poisson(MEAN_DEFECTS * stretch.usable_m / RADAR.length_m)
    return _site(rng, stretch, rng.integers(len(CLASSES), size=count).tolist())


def _site(rng: np.random.Generator, stretch: Stretch, labels: Sequence[int]) -> tuple[Site, list[Defect]]:
    lane = Lane(stretch.radar.length_m, 0.6, stretch.margin_m)
    inclusions, defects = [], []
    for label in labels:
        severity = rng.uniform(*(FAINT_SEVERITY if rng.random() < FAINT_SHARE else PLAIN_SEVERITY))
        if span_m := lane.claim(rng, CRACK_ZONE_M if label == CRACK else rng.uniform(0.7, 1.8)):
            inclusion, found = (crack if label == CRACK else cavity)(rng, stretch, span_m, severity)
            inclusions.append(inclusion)
            defects.append(found)
    inclusions += _pipes(rng, stretch, lane) + _damp_patches(rng, stretch, lane)
    clutter, noise = rng.uniform(0.025, 0.04), rng.uniform(0.001, 0.003)
    return Site(stretch.pavement, inclusions, clutter, noise), defects


def crack(
    rng: np.random.Generator, stretch: Stretch, span_m: tuple[float, float], severity: float
) -> tuple[Inclusion, Defect]:
    """An upright air-filled crack in the base or subbase that closes downwards. Its tip diffracts."""
    radar, pavement = stretch.radar, stretch.pavement
    host = int(rng.choice([BASE, SUBBASE]))
    extent = plateau(radar.positions_m, *span_m, edge_m=radar.cell_m)
    cells = np.flatnonzero(extent)
    zone = fading_zone(pavement[host].permittivity[cells], AIR, severity * extent[cells], depth_m=0.16)
    inclusion = Inclusion(host, cells, np.full(len(cells), rng.uniform(0, 0.06)), zone)

    apex_ns = inclusion.arrival_ns(pavement).mean()
    reach_m = _limb_reach_m(pavement, apex_ns, CRACK_LIMB_NS)
    centre_m = sum(span_m) / 2
    span_ns = (apex_ns - ECHO_NS, apex_ns + CRACK_LIMB_NS + ECHO_NS)
    span_m, depth_m = (centre_m - reach_m, centre_m + reach_m), inclusion.depth_m(pavement).mean()
    return inclusion, Defect(CRACK, span_m, span_ns, apex_ns, depth_m, severity)


def cavity(
    rng: np.random.Generator, stretch: Stretch, span_m: tuple[float, float], severity: float
) -> tuple[Inclusion, Defect]:
    """A void in the subgrade with a rough, domed roof. At low `severity` it is mostly full of loose soil."""
    radar, pavement = stretch.radar, stretch.pavement
    cells = np.flatnonzero(plateau(radar.positions_m, *span_m, edge_m=radar.cell_m))
    dome = 1 - np.linspace(-1, 1, len(cells)) ** 2
    roof, floor = (0.008 * undulation(rng, radar.cells, radar.cell_m, 0.08)[cells] for _ in range(2))
    rise_m = rng.uniform(0.03, 0.1)
    cover_m = rng.uniform(0.03, 0.3) + rise_m * (1 - dome) + roof
    height_m = rise_m * dome + rng.uniform(0.1, 0.35) * np.sqrt(dome) + floor
    void = Layer(height_m.clip(min=0), mix(pavement[SUBGRADE].permittivity[cells], AIR, severity))
    inclusion = Inclusion(SUBGRADE, cells, cover_m.clip(min=0), [void])

    roof_ns = inclusion.arrival_ns(pavement)
    span_ns = (roof_ns.min() - ECHO_NS, (roof_ns + two_way_ns([void])).max() + ECHO_NS)
    reach_m = _limb_reach_m(pavement, roof_ns.mean(), CAVITY_LIMB_NS)
    span_m, depth_m = (span_m[0] - reach_m, span_m[1] + reach_m), inclusion.depth_m(pavement).min()
    return inclusion, Defect(CAVITY, span_m, span_ns, roof_ns.min(), depth_m, severity)


def _limb_reach_m(pavement: Sequence[Layer], apex_ns: float, drop_ns: float) -> float:
    """How far from its apex a hyperbola has dropped by `drop_ns`."""
    speed_m_per_ns = LIGHT_M_PER_NS / pavement[BASE].index.real.mean()
    return speed_m_per_ns / 2 * np.sqrt((apex_ns + drop_ns) ** 2 - apex_ns**2)


def _pipes(rng: np.random.Generator, stretch: Stretch, lane: Lane) -> list[Inclusion]:
    """Look-alikes of cracks: water pipes, whose hyperbolas have the opposite polarity."""
    pipes = []
    for _ in range(rng.poisson(0.8 * stretch.usable_m / RADAR.length_m)):
        if span_m := lane.claim(rng, rng.uniform(0.04, 0.09)):
            cells = np.flatnonzero(plateau(stretch.radar.positions_m, *span_m, edge_m=RADAR.cell_m))
            radius_m = (span_m[1] - span_m[0]) / 2
            offset_m = stretch.radar.positions_m[cells] - sum(span_m) / 2
            half_chord_m = np.sqrt((radius_m**2 - offset_m**2).clip(min=0))
            host = int(rng.choice([SUBBASE, SUBGRADE]))
            cover_m = rng.uniform(0, 0.5 if host == SUBGRADE else 0.1) + radius_m - half_chord_m
            water = Layer(2 * half_chord_m, np.full(len(cells), WATER))
            pipes.append(Inclusion(host, cells, cover_m, [water]))
    return pipes


def _damp_patches(rng: np.random.Generator, stretch: Stretch, lane: Lane) -> list[Inclusion]:
    """Look-alikes of cavities: damp soil in the subgrade."""
    patches = []
    for _ in range(rng.poisson(0.7 * stretch.usable_m / RADAR.length_m)):
        if span_m := lane.claim(rng, rng.uniform(0.6, 1.6)):
            extent = plateau(stretch.radar.positions_m, *span_m, edge_m=0.4)
            cells = np.flatnonzero(extent)
            share = rng.uniform(0.04, 0.14) * extent[cells]
            zone = fading_zone(stretch.pavement[SUBGRADE].permittivity[cells], WATER, share, depth_m=0.15)
            cover_m = rng.uniform(0, 0.3) + 0.05 * np.linspace(-1, 1, len(cells)) ** 2
            patches.append(Inclusion(SUBGRADE, cells, cover_m, zone))
    return patches
