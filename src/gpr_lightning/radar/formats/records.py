"""Traces stored one after another in records of equal length."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gpr_lightning.errors import UserError

# Reading every trace header would mean reading the whole file. At 2 cm a trace, this is one per 2 m of 20 km.
MAX_TRACE_HEADERS = 10_000


@dataclass(frozen=True, kw_only=True)
class Records:
    """`count` records of `length` bytes from byte `offset`. In each, the samples follow `skip` bytes."""

    path: Path
    offset: int
    count: int
    length: int
    skip: int
    samples: int
    dtype: np.dtype

    @property
    def shape(self) -> tuple[int, int]:
        return self.samples, self.count

    def load(self, start: int, stop: int) -> np.ndarray:
        native = self.dtype.newbyteorder("=")
        if start == stop:
            return np.empty((self.samples, 0), native)
        # Pages of one lasting map would stay resident, and memory would grow with the survey.
        # Given a path, NumPy would resolve it each time, which takes longer than reading a few traces.
        with self.path.open("rb", buffering=0) as stream:
            mapped = np.memmap(
                stream, np.uint8, "r", self.offset + start * self.length, (stop - start, self.length)
            )
        stored = mapped[:, self.skip : self.skip + self.samples * self.dtype.itemsize].view(self.dtype)
        return np.array(stored, native).T

    def trace_headers(self, layout: np.dtype) -> tuple[np.ndarray, np.ndarray]:
        """Trace numbers spread from the first to the last, and the start of each record as `layout`."""
        traces = np.linspace(0, self.count - 1, min(self.count, MAX_TRACE_HEADERS)).round().astype(np.int64)
        headers = bytearray()
        with self.path.open("rb", buffering=0) as stream:
            for trace in traces.tolist():
                stream.seek(self.offset + trace * self.length)
                headers += stream.read(layout.itemsize)
        return traces, np.frombuffer(headers, layout)


def find_records(
    path: Path,
    warnings: list[str],
    *,
    samples: int,
    samples_field: str,
    dtype: str,
    offset: int = 0,
    skip: int = 0,
    length: int | None = None,
) -> Records:
    """The whole traces that fit in the file. By default a record ends with its samples."""
    length = length or skip + samples * np.dtype(dtype).itemsize
    available = max(0, path.stat().st_size - offset)
    count, rest = divmod(available, length)
    if not count:
        raise UserError(
            f"{path} holds no whole trace: {samples_field} is {samples:,}, so one takes {length:,} bytes, "
            f"and there are {available:,}. Check the header, or copy the file again."
        )
    if rest:
        warnings.append(
            f"The file ends within trace {count + 1:,}, whose {rest:,} of {length:,} bytes are left out."
        )
    return Records(
        path=path,
        offset=offset,
        count=count,
        length=length,
        skip=skip,
        samples=samples,
        dtype=np.dtype(dtype),
    )


def compare_count(records: Records, field: str, stated: int, warnings: list[str]) -> None:
    """Warn if the header's number of traces is not the file's. 0 means that the header does not say."""
    if stated and stated != records.count:
        outcome = (
            f"The last {stated - records.count:,} are lost" if stated > records.count else "All are read"
        )
        warnings.append(
            f"{field} is {stated:,}, but the file holds {records.count:,} whole traces. {outcome}."
        )


def read_start(path: Path, size: int, what: str) -> bytes:
    """The first `size` bytes, which hold `what`."""
    with path.open("rb") as stream:
        start = stream.read(size)
    if len(start) < size:
        raise UserError(f"{path} ends within its {what}, at {len(start):,} of {size:,} bytes. Copy it again.")
    return start
