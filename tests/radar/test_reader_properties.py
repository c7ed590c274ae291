"""Raw files of any content are read correctly or refused with a message."""

import contextlib
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from gpr_lightning.errors import UserError
from gpr_lightning.radar.reading import read_survey

EXAMPLES = int(os.environ.get("GPR_TEST_EXAMPLES", 20))
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=EXAMPLES,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

TYPES = {
    "a.rd3": ["int16"],
    "a.rd7": ["int32"],
    "a.iprb": ["int16", "int32"],
    "a.dzt": ["uint8", "uint16", "int32"],
    "a.dt1": ["int16", "float32"],
    "a.dt": ["int16"],
    "a.sgy": ["int8", "int16", "int32", "float32"],
    "a.out": ["float32"],
}
# The bytes that the readers interpret, in the files that the tests write.
FIELD_BYTES = {
    "a.dzt": [*range(2, 30), 52, 53, *range(98, 112)],
    "a.dt1": [*range(48), *range(348, 396)],
    "a.dt": [*range(6), *range(448, 505), *range(672, 900)],
    "a.sgy": [*range(3216, 3226), 3254, 3255, *range(3500, 3506), *range(3670, 3718), *range(3782, 3798)],
    "a.out": range(1200),
}
odd_text = st.text(max_size=6) | st.sampled_from(
    ["", "0", "-1", "nan", "inf", "1e999", "1e-320", "9" * 40, "\n"]
)


def reads_sanely_or_is_refused(path):
    with contextlib.suppress(UserError):
        survey = read_survey(path)
        assert survey.read().shape == (survey.samples_per_trace, survey.traces)
        for value in (survey.time_window_ns, survey.trace_spacing_m, survey.antenna_mhz):
            assert value is None or 0 < value < np.inf
        if survey.track:
            assert (np.abs(survey.track.latitudes) <= 90).all()
            assert (np.diff(survey.track.traces) > 0).all()
        assert survey.stations is None or np.isfinite(survey.stations.metres).all()


@pytest.mark.parametrize("name", TYPES)
@seeded
@given(data=st.data(), samples=st.integers(102, 300), traces=st.integers(2, 9))
def test_round_trip(write_raw, noise, name, data, samples, traces):
    radargram = noise(data.draw(st.sampled_from(TYPES[name])), samples, traces)
    options = {"order": data.draw(st.sampled_from("<>"))} if name == "a.sgy" else {}
    survey = read_survey(write_raw(name, radargram, **options))
    start, stop = data.draw(st.tuples(st.integers(-10, 10), st.integers(-10, 10)))
    assert_array_equal(survey.read_stored(), radargram, strict=True)
    assert_array_equal(survey.read(start, stop), survey.read()[:, start:stop])
    axes = (survey.sample_interval_ns, survey.trace_spacing_m, survey.chainage_m(traces))
    assert axes == pytest.approx((0.25, 0.05, 0.05 * traces))
    assert survey.antenna_mhz == (None if name in ("a.sgy", "a.out") else 800)
    assert not survey.warnings


@pytest.mark.parametrize("name", [name for name in TYPES if name != "a.out"])
@seeded
@given(data=st.data())
def test_a_cut_file_gives_its_whole_traces(write_raw, noise, name, data):
    radargram = noise(TYPES[name][0])
    first_end = write_raw(name, radargram[:, :1]).stat().st_size
    path = write_raw(name, radargram)
    size = path.stat().st_size
    kept = data.draw(st.integers(0, first_end) | st.integers(first_end, size - 1))
    os.truncate(path, kept)
    if kept < first_end:
        with pytest.raises(UserError):
            read_survey(path)
    else:
        more, rest = divmod(kept - first_end, (size - first_end) // 4)
        survey = read_survey(path)
        assert_array_equal(survey.read_stored(), radargram[:, : 1 + more])
        assert survey.warnings or (not rest and name in ("a.dzt", "a.sgy"))


@seeded
@given(share=st.floats(0, 0.99))
def test_cut_hdf5_is_refused(write_raw, noise, share):
    path = write_raw("a.out", noise("float32"))
    os.truncate(path, int(share * path.stat().st_size))
    with pytest.raises(UserError, match="HDF5"):
        read_survey(path)


@pytest.mark.parametrize("name", FIELD_BYTES)
@seeded
@given(data=st.data())
def test_mutated_binary_headers(write_raw, noise, name, data):
    path = write_raw(name, noise(TYPES[name][0]))
    changes = st.dictionaries(
        st.sampled_from(FIELD_BYTES[name]), st.binary(min_size=1, max_size=4), min_size=1, max_size=3
    )
    with path.open("r+b") as stream:
        for offset, content in data.draw(changes).items():
            stream.seek(offset)
            stream.write(content)
    reads_sanely_or_is_refused(path)


@pytest.mark.parametrize(("name", "suffix"), [("a.rd3", ".rad"), ("a.iprb", ".iprh"), ("a.dt1", ".HD")])
@seeded
@given(data=st.data(), value=odd_text, kept=st.integers(0, 400))
def test_mutated_and_cut_text_headers(write_raw, noise, name, suffix, data, value, kept):
    path = write_raw(name, noise())
    lines = path.with_suffix(suffix).read_bytes().splitlines()
    index = data.draw(st.integers(0, len(lines) - 1))
    separator = b"=" if suffix == ".HD" else b":"
    lines[index] = lines[index].partition(separator)[0] + separator + value.encode()
    for content in (b"\n".join(lines), b"\n".join(lines)[:kept]):
        path.with_suffix(suffix).write_bytes(content)
        reads_sanely_or_is_refused(path)


@pytest.mark.parametrize("kind", ["cor", "GGA", "RMC"])
@seeded
@given(index=st.integers(0, 7), value=odd_text, noise_bytes=st.binary(max_size=20))
def test_a_damaged_fix_spares_the_others(write_raw, noise, sentence, kind, index, value, noise_bytes):
    good = {
        "cor": "1,2024-05-01,10:00:00,47.5,N,7.25,E,12.0",
        "GGA": "GPGGA,120000,4730.0,N,00715.0,E,1,08",
        "RMC": "GPRMC,120000,A,4730.0,N,00715.0,E,0",
    }[kind]
    parts = good.split(",")
    bad = ",".join([*parts[:index], value, *parts[index + 1 :]])
    if kind == "cor":
        path = write_raw("a.rd3", noise(), keys={"DISTANCE FLAG": 0})
        sidecar, text = path.with_suffix(".cor"), f"{good}\n3{bad}\n".replace(",", "\t")
    else:
        path = write_raw("a.dzt", noise(), per_metre=0)
        sidecar, text = (
            path.with_suffix(".dzg"),
            f"$GSSIS,0,0\n{sentence(good)}\n$GSSIS,3,0\n{sentence(bad)}\n",
        )
    sidecar.write_bytes(text.encode() + noise_bytes)
    assert read_survey(path).track.locate(0) == (47.5, 7.25)
    reads_sanely_or_is_refused(path)
