"""Fixes, and the chainage that follows from them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpr_lightning.radar.reading import read_survey
from gpr_lightning.radar.track import Track

BY_TIME = {"DISTANCE FLAG": 0, "TIME FLAG": 1}


def cor(*fixes):
    return "".join(
        f"{trace}\t2024-05-01\t10:00:00\t{lat}\tS\t{lon}\tW\t12.0\tM\t0.8\n" for trace, lat, lon in fixes
    )


@pytest.mark.parametrize(("name", "sidecar"), [("a.rd3", "A.COR"), ("a_0.iprb", "a.cor")])
def test_cor_counts_from_one_and_skips_what_is_no_fix(write_raw, noise, name, sidecar):
    path = write_raw(name, noise())
    path.with_name(sidecar).write_text(cor((2, 45, 7), (3, 0, 0), (4, 95, 7), (10, 45.0008, 7)) + "11\t2024")
    survey = read_survey(path)
    assert_allclose(survey.track.locate([0, 1, 3]), [[np.nan, -45, -45.0002], [np.nan, -7, -7]], rtol=1e-12)
    assert survey.warnings == (f"Unreadable entries in {sidecar} are left out: 2.",)


def test_gps_gives_chainage_only_where_the_wheel_does_not(write_raw, noise):
    path = write_raw("a.rd3", noise(), keys=BY_TIME)
    path.with_suffix(".cor").write_text(cor((2, 44.999, 7), (4, 45.001, 7)))
    survey = read_survey(path)
    # A degree of latitude at 45° is 111,132 m.
    assert_allclose(survey.chainage_m(range(5)), [np.nan, 0, 111.132, 222.264, np.nan], rtol=1e-5)
    assert survey.trace_spacing_m is None
    assert "jumps 222 m between traces 2 and 4" in survey.warnings[0]
    assert read_survey(write_raw("a.rd3", noise())).chainage_m(2) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("name", "suffix", "tag", "first"),
    [("a.dzt", ".DZG", "$GSSIS,{},-1", 0), ("a.dt1", ".gps", "Trace #{} at position 0.0", 1)],
)
def test_nmea_keeps_only_valid_fixes(write_raw, noise, sentence, name, suffix, tag, first):
    def gga(second, quality=1):
        return sentence(f"GNGGA,12000{second},4730.00{second}0,S,12215.0000,W,{quality},08,1.0,,M,,M,,")

    entries = [
        gga(0),
        gga(0),
        gga(2, quality=0),
        "",
        gga(4).replace("4730", "4731"),
        gga(5)[:33],
        "$GPRMC,12" + gga(6),
    ]
    path = write_raw(name, noise(traces=7))
    path.with_suffix(suffix).write_text(
        "".join(f"{tag.format(n)}\n{e}\n" for n, e in enumerate(entries, first))
    )
    track = read_survey(path).track
    assert track.traces.tolist() == [0, 6]
    assert_allclose([track.latitudes, track.longitudes], [[-47.5, -47.5001], [-122.25, -122.25]], rtol=1e-12)


def test_rmc_serves_in_a_log_without_gga(write_raw, noise, sentence):
    path = write_raw("a.dzt", noise())
    void, active = (sentence(f"GPRMC,120000,{status},4730.0,N,00715.0,E,0,0,010524,,") for status in "VA")
    path.with_suffix(".dzg").write_text(f"$GSSIS,1,-1\n{void}\n$GSSIS,3,-1\n{active}\n")
    track = read_survey(path).track
    assert (track.traces.tolist(), track.locate(3)) == ([3], (47.5, 7.25))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.dt1", {"places": [(0, 0), (-7.25, 47.5), (-7.25, 47.5)], "keys": {"POSITIONS ADDED": "LatLong"}}),
        ("a.sgy", {"points": [(0, 0), (-2610000, 17100000), (0, 0)], "unit": 2}),
        ("a.sgy", {"nmea": [(0, 0), (-715.0, 4730.0), (0, 0)], "order": "<"}),
    ],
)
def test_fixes_in_trace_headers(write_raw, noise, name, options):
    track = read_survey(write_raw(name, noise(traces=3), **options)).track
    assert_allclose([track.traces, track.latitudes, track.longitudes], [[1], [47.5], [-7.25]])


def test_local_coordinates_in_dt1_are_not_degrees(write_raw, noise):
    assert read_survey(write_raw("a.dt1", noise(traces=2), places=[(1, 2), (1, 3)])).track is None


def test_a_standing_receiver_travels_no_further_than_it_wanders():
    degrees = np.random.default_rng(0).uniform(0, 1e-5, (2, 600))
    track = Track(np.arange(600), *degrees)
    assert track.distances_m()[-1] < 1.6 < 100 < track.gaps_m().sum()


def test_a_track_crosses_the_antimeridian():
    track = Track(np.array([0, 4]), np.zeros(2), np.array([179.999, -179.999]))
    assert_allclose(track.locate([1, 3])[1], [179.9995, -179.9995], rtol=1e-12)
    assert track.distances_m()[-1] == pytest.approx(222.639, rel=1e-5)
