"""Surveys here are sums of Ricker wavelets, so the right image is known without the simulator."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import hilbert

from gpr_lightning.errors import UserError
from gpr_lightning.radar.survey import Stations
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.radar.track import Track
from gpr_lightning.settings.imaging import PRESETS, Preprocessing, changed
from gpr_lightning.settings.survey import SurveyOptions
from gpr_lightning.simulation.interlayer import RADAR
from gpr_lightning.simulation.processing import as_survey

AIR = changed(PRESETS["interlayer"], metres_per_pixel=0.02)
GROUND = changed(PRESETS["crack_cavity"], metres_per_pixel=0.02, antenna_mhz=750, ns_per_pixel=0.1, rows=200)
SURFACE_NS = 5.0
TIMES_NS = np.arange(400)[:, None] * 0.07


def ricker(centre_ns, times_ns=TIMES_NS):
    squared = (np.pi * 0.75 * (times_ns - centre_ns)) ** 2
    return (1 - 2 * squared) * np.exp(-squared)


def road(traces=1000, echoes=(), coupling="air", sway_ns=0.0, noise=0.004):
    """Each echo is (first trace, end trace, ns below the surface, reflection coefficient)."""
    surface_ns = SURFACE_NS + sway_ns * np.sin(np.arange(traces) / 40)
    raw = (-0.4 if coupling == "air" else 0.6) * ricker(surface_ns)
    for first, end, time_ns, height in echoes:
        raw[:, first:end] += height * ricker(surface_ns[first:end] + time_ns)
    return raw + np.random.default_rng(0).normal(0, noise, raw.shape)


def survey(raw, spacing_m=0.02, **fields):
    stated = {"sample_interval_ns": 0.07, "stations": Stations.evenly(raw.shape[1], spacing_m)}
    return replace(as_survey(raw.astype(np.float32), RADAR), **stated | fields)


def pixels(raw, imaging=AIR, **options):
    return SurveyImage(survey(raw), imaging, SurveyOptions(**options)).columns() - 128.0


def row_at(time_ns, imaging=AIR):
    return imaging.surface_row + round(time_ns / imaging.ns_per_pixel)


@pytest.mark.parametrize("imaging", [AIR, GROUND], ids=["air", "ground"])
def test_a_rise_in_permittivity_is_black_at_its_time_whatever_the_instrument(imaging):
    raw = road(echoes=[(200, 300, 6, -0.02), (600, 700, 9, 0.02)], coupling=imaging.coupling)
    image = pixels(raw, imaging)
    rise, fall = image[:, 210:290].mean(axis=1), image[:, 610:690].mean(axis=1)
    assert (rise.argmin(), fall.argmax()) == pytest.approx((row_at(6, imaging), row_at(9, imaging)), abs=1)
    assert -rise.min() > 1.15 * rise.max() > 20
    assert fall.max() > -1.15 * fall.min() > 20
    np.testing.assert_array_equal(pixels(-raw, imaging), image)
    np.testing.assert_allclose(pixels(2000 - 9000 * raw, imaging), image, atol=1)


@pytest.mark.parametrize("imaging", [AIR, GROUND], ids=["air", "ground"])
def test_the_polarity_can_be_overridden(imaging):
    raw = road(echoes=[(200, 300, 6, -0.02)], coupling=imaging.coupling)
    image = pixels(raw, imaging).clip(-127, 127)
    np.testing.assert_array_equal(pixels(raw, imaging, polarity="keep").clip(-127, 127), image)
    np.testing.assert_allclose(pixels(raw, imaging, polarity="invert").clip(-127, 127), -image, atol=1)


@pytest.mark.parametrize("phase_degrees", [0, -90])
def test_deconvolution_turns_a_ringing_pulse_on_a_swaying_antenna_into_a_level_ricker(phase_degrees):
    clean = road(200, [(0, 200, 8, 0.1)], sway_ns=0.5, noise=0)
    raw = clean - 0.25 * np.roll(clean, 5, axis=0)
    steps = Preprocessing(dewow=False, deconvolve=True, phase_degrees=phase_degrees)
    leveller = SurveyImage(survey(raw), changed(AIR, preprocessing=steps)).calibration.leveller
    levelled = leveller(raw.astype(np.float32))

    fine_ns = np.arange(-20, 40, 0.005)
    wanted = hilbert(-ricker(0, fine_ns) + 0.25 * ricker(8, fine_ns))
    wanted = (wanted * np.exp(1j * np.radians(phase_degrees))).real
    expected = np.interp(AIR.row_times_ns, fine_ns - fine_ns[wanted.argmin()], wanted)
    np.testing.assert_allclose(levelled, np.tile(expected[:, None], 200), atol=0.05)


@pytest.mark.parametrize(("sway_ns", "options"), [(0.2, {}), (0.0, {"surface_ns": 5.3})])
def test_a_stronger_wave_between_the_antennas_is_not_taken_for_the_surface(sway_ns, options):
    raw = road(echoes=[(200, 300, 6, -0.03)], sway_ns=sway_ns) + ricker(1.8)
    trace = pixels(raw, **options)[row_at(2) :, 210:290].mean(axis=1)
    assert row_at(2) + trace.argmin() == pytest.approx(row_at(6), abs=1)


@pytest.mark.parametrize(("sway_ns", "height", "doubted"), [(0.04, -0.15, False), (0.0, -0.08, True)])
def test_a_wavy_interface_is_not_taken_for_the_surface(sway_ns, height, doubted):
    raw = road(sway_ns=sway_ns) + height * ricker(8 + 0.3 * np.sin(np.arange(1000) / 70))
    image = SurveyImage(survey(raw), AIR)
    assert image.calibration.surface_ns == pytest.approx(SURFACE_NS, abs=0.1)
    assert any("--surface-ns" in warning for warning in image.warnings) == doubted


def test_the_direct_wave_is_removed_even_as_its_strength_varies():
    raw = road(coupling="ground") * (1 + 0.2 * np.sin(np.arange(1000) / 9))
    kept = changed(GROUND, preprocessing=Preprocessing(band=(0.3, 2.25), gain="linear"))
    removed, left = (pixels(raw, imaging)[: row_at(0.7, GROUND)].std() for imaging in (GROUND, kept))
    assert removed < 10 < 25 < left


@pytest.mark.parametrize(("traces", "first"), [(1000, 0), (1000, 170), (4500, 1700), (4500, 3850)])
@pytest.mark.parametrize("height", [-0.05, 0.05])
def test_a_flat_defect_of_13_m_survives_and_a_flat_interface_does_not(traces, first, height):
    image = pixels(road(traces, [(first, first + 650, 6, height), (0, traces, 11, -0.05)]))
    along = np.sign(height) * image[row_at(6)]
    assert along[first : first + 650].min() > 60
    assert np.abs(np.delete(along, np.s_[first : first + 650])).mean() < 15
    assert np.abs(image[row_at(11)].mean()) < 5


def test_a_long_defect_that_cancels_the_antennas_ringing_is_not_taken_for_background():
    image = pixels(road(4500, [(1700, 2350, 6, 0.05), (0, 4500, 6, -0.05)]))
    assert image[row_at(6), 1700:2350].min() > 60


def test_equal_echoes_are_equally_bright_beside_a_strong_one_and_far_from_it():
    raw = road(4500, [(100, 200, 6, 0.015), (4200, 4300, 6, 0.015), (4000, 4100, 9, 0.3)])
    along = pixels(raw)[row_at(6)]
    assert 30 < along[100:200].mean() == pytest.approx(along[4200:4300].mean(), rel=0.1)


def test_energy_decay_gain_levels_echoes_that_fade_and_linear_gain_follows_its_line():
    raw = road(noise=0) + road(noise=0.05) * np.exp(-0.15 * TIMES_NS) * (TIMES_NS > 7)
    spread = {
        gain: pixels(raw, changed(AIR, preprocessing=Preprocessing(band=(0.3, 2), gain=gain))).std(axis=1)
        for gain in (None, "energy_decay", "linear")
    }
    early, late = row_at(5), row_at(15)
    assert spread[None][late] / spread[None][early] == pytest.approx(np.exp(-1.5), rel=0.15)
    assert spread["energy_decay"][late] / spread["energy_decay"][early] == pytest.approx(1, rel=0.2)
    gain = spread["linear"] / spread[None]
    assert gain[late] / gain[early] == pytest.approx((1 + 0.375 * 11.25) / (1 + 0.375 * 3.75), rel=0.03)


def test_pixels_do_not_depend_on_the_chunks_or_their_order():
    source = survey(road(9000, [(1900, 2550, 6, 0.05)], sway_ns=0.1), spacing_m=0.017)
    whole, image = SurveyImage(source, AIR).columns(), SurveyImage(source, AIR)
    for start, stop in [
        (7000, 9999),
        (2039, 2041),
        (0, 1),
        (4000, 6200),
        (300, 300),
        (1, 2040),
        (7649, 7650),
    ]:
        np.testing.assert_array_equal(image.columns(start, stop), whole[:, start:stop])
    assert whole.shape == (image.height, image.width) == (210, 7650)


def test_pages_leave_no_seams(monkeypatch):
    raw = road(4500, [(1900, 2550, 6, 0.05)], sway_ns=0.1)
    paged = pixels(raw)
    monkeypatch.setattr("gpr_lightning.radar.survey_image.PAGE_COLUMNS", 130)
    np.testing.assert_allclose(pixels(raw), paged, atol=1)


class Endless:
    def __init__(self, traces):
        self.shape, self._tile = (len(TIMES_NS), traces), road(500).astype(np.float32)

    def load(self, start, stop):
        return self._tile[:, np.arange(start, stop) % 500]


def test_memory_does_not_grow_with_the_survey():
    peaks = []
    for traces in (15_000, 60_000):
        source = survey(road(1), storage=Endless(traces), stations=Stations.evenly(traces, 0.02))
        tracemalloc.start()
        image = SurveyImage(source, AIR)
        for start in range(0, image.width, 3000):
            image.columns(start, start + 3000)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.15 * peaks[0]


@pytest.mark.parametrize(
    ("traces", "metres", "ends_m"),
    [
        ([0, 1000], [100, 105], (102, 102.5)),
        ([0, 1000], [0, 70], (28, 35)),
        ([0, 1000], [20, 0], (12, 10)),
        ([0, 100, 350, 450, 999], [0, 6, 6, 8, 30], (7, 10.004)),
    ],
    ids=["finer", "coarser", "backwards", "with a halt"],
)
def test_a_defect_keeps_its_chainage_at_any_spacing(traces, metres, ends_m):
    stations = Stations(np.array(traces), np.array(metres, float))
    image = SurveyImage(survey(road(echoes=[(400, 500, 6, 0.03)], noise=1e-4), stations=stations), AIR)
    along = image.columns()[row_at(6)] - 128.0
    inside = np.flatnonzero(along > along.max() / 2)
    assert image.chainage_m([inside[0], inside[-1] + 1]) == pytest.approx(ends_m, abs=0.035)


def test_positions_come_from_the_track_and_only_between_its_fixes():
    track = Track(np.array([100, 900]), np.array([50.0, 50.8]), np.array([7.0, 7.0]))
    coarse = changed(AIR, metres_per_pixel=0.04)
    latitudes, _ = SurveyImage(survey(road(), track=track), coarse).locate([0, 250, 500])
    np.testing.assert_allclose(latitudes, [np.nan, 50.4, np.nan])
    assert np.isnan(SurveyImage(survey(road()), coarse).locate([250])).all()


def test_dead_traces_and_a_short_record_leave_the_rest_alone():
    raw = road(echoes=[(200, 300, 6, -0.03)])[:240]
    raw[:, 500:520] = 0
    image = SurveyImage(survey(raw), AIR)
    assert image.columns()[row_at(6), 200:300].max() < 90
    assert (image.columns()[row_at(12) :] == 128).all()
    assert "ends 11.7 ns below the surface" in image.warnings[0]


def test_an_assumed_coupling_is_named():
    unstated = survey(road())
    assert "taken as air-coupled" in SurveyImage(unstated, AIR).warnings[-1]
    assert not SurveyImage(unstated, AIR, SurveyOptions(coupling="air")).warnings


def test_noise_alone_is_reported():
    image = SurveyImage(survey(road(noise=5.0)), GROUND)
    assert "No steady wave" in image.warnings[0]


@pytest.mark.parametrize(
    ("fields", "options", "advice"),
    [
        ({"stations": None}, {}, "Give --trace-spacing"),
        ({"stations": Stations.evenly(100, 1e-6)}, {}, "make no image"),
        ({"stations": Stations.evenly(100, 500)}, {}, "make no image"),
        ({"sample_interval_ns": 0.8}, {}, "cannot show a pulse of 750 MHz"),
        ({"sample_interval_ns": 1e-4}, {}, "cannot show a pulse of 750 MHz"),
        ({}, {"surface_ns": 99}, "earlier --surface-ns"),
    ],
)
def test_a_survey_that_makes_no_image_is_refused(fields, options, advice):
    with pytest.raises(UserError, match=advice):
        SurveyImage(survey(road(100), **fields), AIR, SurveyOptions(**options))


def test_a_silent_file_is_refused():
    with pytest.raises(UserError, match="only flat traces"):
        SurveyImage(survey(np.full((400, 50), 7.0)), AIR)
