import numpy as np
import pytest

from gpr_lightning.simulation import crack_cavity, interlayer
from gpr_lightning.simulation.pavement import draw_pavement
from gpr_lightning.simulation.processing import process
from gpr_lightning.simulation.recording import Site, record
from gpr_lightning.simulation.scan import Stretch

LOBES = {"debonding": "black white black", "seepage": "white black white"}


def inside(image, box):
    return image[round(box.top) : round(box.bottom), round(box.left) : round(box.right)] - 128.0


def lobes(trace):
    """The shades, from the top down, of the lobes that reach a quarter of the strongest."""
    signs = np.sign(trace[np.abs(trace) > 0.25 * np.abs(trace).max()])
    return " ".join("white" if sign > 0 else "black" for sign in signs[np.diff(signs, prepend=0) != 0])


def middle_trace(patch):
    middle = patch.shape[1] // 2
    return patch[:, middle - 4 : middle + 5].mean(axis=1)


def interlayer_defect(name, host, span_m):
    radar, rng = interlayer.RADAR, np.random.default_rng(host)
    stretch = Stretch(radar, draw_pavement(rng, interlayer.COURSES, radar))
    inclusion, defect = interlayer.defect(rng, stretch, interlayer.CLASSES.index(name), host, span_m, 1.0)
    return process("interlayer", record(Site(stretch.pavement, [inclusion]), radar, rng)), defect.box(radar)


@pytest.mark.parametrize("host", interlayer.HOSTS)
@pytest.mark.parametrize("name", LOBES)
def test_a_processed_defect_shows_the_papers_three_lobes(name, host):
    image, box = interlayer_defect(name, host, (8.0, 9.5))
    assert lobes(middle_trace(inside(image, box))) == LOBES[name]


@pytest.mark.parametrize("name", LOBES)
def test_a_13_m_defect_survives_processing_along_its_length(name):
    image, box = interlayer_defect(name, 1, (3.0, 16.0))
    sign = 1 if name == "debonding" else -1
    assert (sign * inside(image, box)).max(axis=0)[10:-10].min() > 50
    assert np.abs(inside(image, box._replace(left=860, right=1005))).max() < 40


@pytest.mark.parametrize("name", LOBES)
def test_most_defects_are_plain_and_some_are_faint(scans, name):
    label = interlayer.CLASSES.index(name)
    traces = [
        middle_trace(inside(scan.image, box))
        for scan in scans["interlayer"]
        for box in scan.boxes
        if box.label == label
    ]
    assert np.mean([np.abs(trace).max() > 64 and lobes(trace) == LOBES[name] for trace in traces]) > 0.75
    assert np.mean([np.abs(trace).max() < 64 for trace in traces]) > 0.04


def test_interlayer_boxes_follow_the_papers_statistics(scans):
    _, left, top, right, bottom = np.array([box for scan in scans["interlayer"] for box in scan.boxes]).T
    assert len(left) / len(scans["interlayer"]) == pytest.approx(5613 / 2105, abs=0.35)
    assert (right - left).mean() == pytest.approx(81, abs=12)
    assert 22 <= (right - left).min() < 30
    assert 250 < (right - left).max() < 649
    assert (bottom - top).mean() == pytest.approx(19.8, abs=1)
    assert 14 <= (bottom - top).min() <= (bottom - top).max() <= 40


def test_half_the_scans_hold_cracks_and_half_cavities(scans):
    labels = [{box.label for box in scan.boxes} for scan in scans["crack_cavity"]]
    assert labels.count({crack_cavity.CRACK}) == labels.count({crack_cavity.CAVITY}) == len(labels) / 2


@pytest.mark.parametrize(
    ("build", "span_m"), [(crack_cavity.crack, (3.0, 3.09)), (crack_cavity.cavity, (3.0, 4.2))]
)
@pytest.mark.parametrize("seed", range(3))
def test_cracks_and_cavities_are_brightest_in_their_boxes_and_start_white(build, span_m, seed):
    radar, rng = crack_cavity.RADAR, np.random.default_rng(seed)
    pavement = draw_pavement(rng, crack_cavity.COURSES, radar)
    inclusion, defect = build(rng, Stretch(radar, pavement), span_m, 0.7)
    sound, damaged = (
        process("crack_cavity", record(Site(pavement, inclusions), radar, np.random.default_rng(0)))
        for inclusions in ([], [inclusion])
    )
    change = damaged - sound.astype(float) + 128
    patch = inside(change, defect.box(radar))
    assert (patch**2).sum() > 0.5 * ((change - 128) ** 2).sum()
    trace = middle_trace(patch)[: round(radar.imaging.period_rows)]
    assert trace[np.abs(trace) > 0.9 * np.abs(trace).max()][0] > 0
    assert trace.max() > 40
