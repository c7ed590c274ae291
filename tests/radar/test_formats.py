"""What is particular to each raw format."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gpr_lightning.errors import UserError
from gpr_lightning.radar.formats.antennas import antenna_mhz
from gpr_lightning.radar.reading import read_survey


@pytest.mark.parametrize(
    ("name", "mhz"),
    [
        ("250 MHz shielded=1", 250),
        ("500_shielded_egrip", 500),
        ("GX450 HDR", 450),
        ("1,6 GHz", 1600),
        ("1.5/1.6GHz", 1500),
        ("400D", 400),
        ("5103A", 400),
        ("42000S", 2000),
        ("SS MINI", 1600),
        ("300/800D", None),
        ("200/600 MHz", None),
        ("4105", None),
        ("0 MHz", None),
        ("none", None),
    ],
)
def test_antenna_names(name, mhz):
    assert antenna_mhz(name) == mhz


def test_mala_prefers_the_sampling_rate_to_the_window(write_raw, noise):
    survey = read_survey(write_raw("a.rd3", noise(), keys={"TIMEWINDOW": 55}))
    assert survey.sample_interval_ns == 0.25
    assert "TIMEWINDOW" in survey.warnings[0]
    survey = read_survey(write_raw("a.rd3", noise(), keys={"TIMEWINDOW": 55, "FREQUENCY": None}))
    assert survey.sample_interval_ns == 0.5


def test_mala_chainage_counts_from_the_start_position(write_raw, noise):
    survey = read_survey(write_raw("a.rd3", noise(), keys={"START POSITION": "120,5"}))
    assert_allclose(survey.chainage_m([0, 2.5, 5]), [120.5, 120.625, 120.75])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.rd3", {"keys": {"DISTANCE FLAG": 0, "TIME FLAG": 1}}),
        ("a.iprb", {"keys": {"TRIG SOURCE": "time"}}),
        ("a.dt1", {"keys": {"STEP SIZE USED": 0}}),
        ("a.dzt", {"per_metre": 0}),
    ],
)
def test_time_triggered_files_have_no_chainage_until_given_a_spacing(write_raw, noise, name, options):
    path = write_raw(name, noise(), **options)
    survey = read_survey(path)
    assert (survey.trigger, survey.trace_spacing_m) == ("time", None)
    with pytest.raises(UserError, match="trace spacing"):
        survey.chainage_m(0)
    assert read_survey(path, trace_spacing_m=0.1).chainage_m(3) == pytest.approx(0.3)


@pytest.mark.parametrize(("dtype", "bias"), [("uint8", 128), ("uint16", 32768), ("int32", 0)])
def test_gssi_samples_are_centred_and_markers_overwritten(write_raw, noise, dtype, bias):
    stored = noise(dtype)
    expected = (stored.astype(float) - bias).astype(np.float32)
    expected[:2] = expected[2]
    assert_array_equal(read_survey(write_raw("a.dzt", stored, offset_code=3)).read(), expected)


@pytest.mark.parametrize("offset_code", [4, 1024])
def test_gssi_channels_alternate_and_have_their_own_headers(write_raw, noise, offset_code):
    channels = noise("uint16"), noise("uint16", seed=1)
    path = write_raw("a.dzt", *channels, offset_code=offset_code)
    for channel, axes in enumerate([(2, 0.25, 800), (2, 0.5, None)]):
        survey = read_survey(path, channel=channel)
        assert_array_equal(survey.read_stored(), channels[channel])
        assert (survey.channels, survey.sample_interval_ns, survey.antenna_mhz) == axes
    with pytest.raises(UserError, match="channels 0 to 1"):
        read_survey(path, channel=2)


def test_dt1_feet_apply_to_every_length(write_raw, noise):
    keys = {"POSITION UNITS": "Feet", "STEP SIZE USED": 2, "ANTENNA SEPARATION": 3}
    survey = read_survey(write_raw("a.dt1", noise(), keys=keys, positions=[10, 12, 14, 16, 18]))
    assert_allclose(
        [survey.trace_spacing_m, survey.antenna_separation_m, survey.chainage_m(1)], [0.6096, 0.9144, 3.6576]
    )


def test_dt1_trace_positions_overrule_the_header(write_raw, noise):
    keys = {"STARTING POSITION": 8, "FINAL POSITION": 0}
    survey = read_survey(write_raw("a.dt1", noise(), keys=keys, positions=[0, 1, 5, 4, 8]))
    assert_allclose(survey.chainage_m(range(5)), [0, 1, 5, 4, 8])
    assert survey.trace_spacing_m == 2
    for field, warning in zip(["turn back", "STARTING", "STEP SIZE"], survey.warnings, strict=True):
        assert field in warning


def test_ids_ignores_records_after_the_traces_and_refuses_them_between(write_raw, noise):
    path = write_raw("a.dt", noise())
    whole, other = path.read_bytes(), b"Z".ljust(224)
    path.write_bytes(whole + other)
    assert_array_equal(read_survey(path).read_stored(), noise())
    path.write_bytes(whole[:-224] + other + whole[-224:])
    with pytest.raises(UserError, match="tag of trace 5"):
        read_survey(path)


@pytest.mark.parametrize("order", "<>")
def test_segy_ibm_floats_after_extended_text(write_raw, order):
    words = np.array([[0xC276A000], [0x41100000], [0x40280000], [0]], np.uint32)
    assert read_survey(write_raw("a.sgy", words, order=order, texts=2)).read()[:, 0].tolist() == [
        -118.625,
        1,
        0.15625,
        0,
    ]


@pytest.mark.parametrize(
    ("options", "metres"),
    [
        ({"points": [(100, 0), (110, 0), (150, 0)]}, [1, 1.1, 1.5]),
        ({"points": [(3, 0), (2, 0), (1, 0)], "scalar": 10, "feet": True}, [9.144, 6.096, 3.048]),
        ({"points": [(500_000, 7000), (500_003, 7004), (500_003, 7006)], "scalar": 0}, [0, 5, 7]),
    ],
)
def test_segy_chainage(write_raw, noise, options, metres):
    assert_allclose(read_survey(write_raw("a.sgy", noise(traces=3), **options)).chainage_m(range(3)), metres)


@pytest.mark.parametrize("points", [[(0, 0)] * 3, [(500_000, 7000), (0, 0), (500_003, 7006)]])
def test_segy_without_positions_has_no_chainage(write_raw, noise, points):
    survey = read_survey(write_raw("a.sgy", noise(traces=3), points=points, scalar=1))
    assert (survey.trace_spacing_m, survey.stations) == (None, None)


def test_gprmax_receivers_are_channels_and_the_excited_component_is_read(write_raw, noise):
    second = noise("float32", seed=1)[:, 0]
    survey = read_survey(write_raw("a.out", noise("float32")[:, 0], second, component="Ey"), channel=1)
    assert (survey.channels, survey.traces, survey.trace_spacing_m) == (2, 1, None)
    assert_array_equal(survey.read()[:, 0], second)


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("a.rd3", "SAMPLES", 0),
        ("a.rd3", "SAMPLES", 10.5),
        ("a.rd3", "SAMPLES", 100_000),
        ("a.rd3", "SAMPLES", None),
        ("a.rd3", "SAMPLES", "110\nSAMPLES:55"),
        ("a.rd3", "FREQUENCY", "nan"),
        ("a.rd3", "DISTANCE INTERVAL", -1),
        ("a.iprb", "DATA VERSION", 24),
        ("a.dt1", "NUMBER OF PTS/TRC", 100),
        ("a.dt1", "TOTAL TIME WINDOW", "long"),
        ("a.dt1", "POSITION UNITS", "yards"),
    ],
)
def test_impossible_text_fields_are_named(write_raw, noise, name, key, value):
    with pytest.raises(UserError, match=key):
        read_survey(write_raw(name, noise(), keys={key: value}))


@pytest.mark.parametrize(
    ("name", "offset", "content", "field"),
    [
        ("a.dzt", 2, struct.pack("<H", 900), "data offset"),
        ("a.dzt", 4, bytes(2), "samples per trace"),
        ("a.dzt", 6, struct.pack("<H", 12), "bits per sample"),
        ("a.dzt", 14, struct.pack("<f", -1), "traces per metre"),
        ("a.dzt", 26, struct.pack("<f", np.inf), "time window"),
        ("a.dzt", 52, bytes(2), "channels"),
        ("a.dt1", 4, struct.pack("<f", np.nan), "position of trace 1"),
        ("a.dt1", 20, struct.pack("<f", 3), "bytes per sample"),
        ("a.dt", 4, bytes(2), "record length"),
        ("a.dt", 3 * 224 + 20, struct.pack("<i", -1), "sample count"),
        ("a.sgy", 3220, struct.pack(">H", 100), "samples per trace"),
        ("a.sgy", 3224, struct.pack(">h", 4), "sample type"),
        ("a.out", 0, b"a log", "HDF5"),
    ],
)
def test_impossible_binary_fields_are_named(write_raw, noise, name, offset, content, field):
    path = write_raw(name, noise())
    with path.open("r+b") as stream:
        stream.seek(offset)
        stream.write(content)
    with pytest.raises(UserError, match=field):
        read_survey(path)
