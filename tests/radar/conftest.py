"""Small raw files, written from the format descriptions.

Each writer takes a path and (samples, traces). By default samples are 0.25 ns and traces 0.05 m apart.
"""

import struct
from functools import reduce

import h5py
import numpy as np
import pytest


def write_keys(path, keys, separator):
    text = "".join(f"{key}{separator}{value}\r\n" for key, value in keys.items() if value is not None)
    path.write_bytes(text.encode("cp1251"))


def trace_bytes(radargram, order="<"):
    return [trace.astype(trace.dtype.newbyteorder(order)).tobytes() for trace in radargram.T]


def bare_keys(radargram):
    samples, traces = radargram.shape
    return {"SAMPLES": samples, "FREQUENCY": 4000, "TIMEWINDOW": samples / 4, "LAST TRACE": traces}


def write_mala(path, radargram, keys=None):
    path.write_bytes(b"".join(trace_bytes(radargram)))
    own = {
        "DISTANCE FLAG": 1,
        "TIME FLAG": 0,
        "DISTANCE INTERVAL": 0.05,
        "ANTENNAS": "800 MHz",
        "SITE": "Дорога",
    }
    write_keys(path.with_suffix(".rad"), bare_keys(radargram) | own | (keys or {}), ":")


def write_impulseradar(path, radargram, keys=None):
    path.write_bytes(b"".join(trace_bytes(radargram)))
    own = {
        "DATA VERSION": 8 * radargram.itemsize,
        "TRIG SOURCE": "wheel",
        "DISTANCE INTERVAL": 0.05,
        "USER DISTANCE INTERVAL": 0.06,
        "ANTENNA": "800 MHz",
    }
    write_keys(path.with_suffix(".iprh"), bare_keys(radargram) | own | (keys or {}), ": ")


def write_gssi(path, *channels, per_metre=20, offset_code=1024, antennas=("800MHz", "none")):
    headers = bytearray(1024 * (len(channels) if offset_code >= 1024 else offset_code))
    for index, radargram in enumerate(channels):
        at = 1024 * index
        struct.pack_into("<4H", headers, at, 0xFF, offset_code, len(radargram), 8 * radargram.itemsize)
        struct.pack_into("<f8xf", headers, at + 14, per_metre, len(radargram) / 4 * (index + 1))
        struct.pack_into("<H44x14s", headers, at + 52, len(channels), antennas[index].encode())
    scans = zip(*map(trace_bytes, channels), strict=True)
    path.write_bytes(headers + b"".join(map(b"".join, scans)))


def write_dt1(path, radargram, keys=None, positions=None, places=None):
    samples, traces = radargram.shape
    content = b""
    for index, trace in enumerate(trace_bytes(radargram)):
        position = 0.05 * index if positions is None else positions[index]
        words = (index + 1, position, samples, 0, 0, radargram.itemsize, 250, 1)
        content += struct.pack("<8f2d80x", *words, *(places[index] if places else (0, 0))) + trace
    path.write_bytes(content)
    own = {
        "NUMBER OF TRACES": traces,
        "NUMBER OF PTS/TRC": samples,
        "TOTAL TIME WINDOW": samples / 4,
        "STEP SIZE USED": 0.05,
        "POSITION UNITS": "m",
        "NOMINAL FREQUENCY": 800,
    }
    write_keys(path.with_suffix(".HD"), own | (keys or {}), "  = ")


def write_ids(path, radargram):
    samples, traces = radargram.shape
    length = 4 + 2 * samples
    numbers = (2e8, 1e8, 1e-9, samples * 0.25e-9, 260, 0.004, 0.05, 0.002, 0.3, 2e-10)
    records = [
        struct.pack("<4sH", b"V", length),
        b"ZZ\0\0unknown",
        b"ATX\0" + 3 * b"    0.000000E+00" + b"  800",
        struct.pack("<4s12x2i24x", b"H", traces, samples) + b"".join(b"%16.6E" % n for n in numbers),
        *(b"R\0\0\0" + trace for trace in trace_bytes(radargram)),
    ]
    path.write_bytes(b"".join(record.ljust(length) for record in records))


def write_segy(path, radargram, order=">", points=None, scalar=-100, unit=1, feet=False, texts=0, nmea=None):
    """Samples of type uint32 are written as the words of IBM floats."""
    code = {"uint32": 1, "int32": 2, "int16": 3, "float32": 5, "int8": 8}[radargram.dtype.name]
    content = bytearray(3600 + 3200 * texts)
    struct.pack_into(f"{order}H2xH2xh28xh", content, 3216, 250, len(radargram), code, 2 if feet else 1)
    struct.pack_into(f"{order}H2xh", content, 3500, 256, texts)
    for index, trace in enumerate(trace_bytes(radargram, order)):
        header = bytearray(240)
        struct.pack_into(
            f"{order}h2i8xh", header, 70, scalar, *(points[index] if points else (5 * index, 0)), unit
        )
        struct.pack_into(
            f"{order}2H64x2d", header, 114, len(radargram), 250, *(nmea[index] if nmea else (0, 0))
        )
        content += header + trace
    path.write_bytes(content)


def write_gprmax(path, *receivers, component="Ez"):
    with h5py.File(path, "w") as file:
        file.attrs["dt"] = 0.25e-9
        if receivers[0].ndim == 2:
            file.attrs["Positions"] = [
                [[0.05 * i, 1, 0]] * len(receivers) for i in range(receivers[0].shape[1])
            ]
        for number, radargram in enumerate(receivers, start=1):
            for name in ("Ex", "Ey", "Ez"):
                file[f"rxs/rx{number}/{name}"] = radargram if name == component else np.zeros_like(radargram)


WRITERS = {
    ".rd3": write_mala,
    ".rd7": write_mala,
    ".iprb": write_impulseradar,
    ".dzt": write_gssi,
    ".dt1": write_dt1,
    ".dt": write_ids,
    ".sgy": write_segy,
    ".out": write_gprmax,
}


@pytest.fixture
def write_raw(tmp_path):
    """Writes a file in the format that its suffix names, and returns its path."""

    def write(name, *radargrams, **options):
        path = tmp_path / name
        WRITERS[path.suffix.lower()](path, *radargrams, **options)
        return path

    return write


@pytest.fixture(scope="session")
def noise():
    """Random (samples, traces) over the whole range of an integer type, or of unit floats."""

    def make(dtype="int16", samples=110, traces=5, seed=0):
        random = np.random.default_rng(seed)
        if np.dtype(dtype).kind == "f":
            return random.normal(size=(samples, traces)).astype(dtype)
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (samples, traces), dtype, True)

    return make


@pytest.fixture(scope="session")
def sentence():
    """Adds the dollar sign and the checksum of NMEA."""
    return lambda body: f"${body}*{reduce(int.__xor__, body.encode(), 0):02X}"
