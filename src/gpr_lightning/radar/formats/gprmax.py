"""gprMax output: HDF5 with a group of field components for each receiver. A receiver is a channel."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from gpr_lightning.errors import UserError
from gpr_lightning.radar.formats import fields
from gpr_lightning.radar.formats.positions import measured_stations, path_lengths
from gpr_lightning.radar.survey import Stations, Survey

SUFFIXES = (".out", ".h5")
COMPONENTS = ("Ez", "Ex", "Ey")


@dataclass(frozen=True)
class Component:
    """A dataset of (samples, traces), or of (samples,) after a single run."""

    path: Path
    name: str
    shape: tuple[int, int]

    def load(self, start: int, stop: int) -> np.ndarray:
        with _opened(self.path) as file:
            return _columns(file[self.name], start, stop)


def read(path: Path, channel: int) -> Survey:
    warnings: list[str] = []
    with _opened(path) as file:
        if "dt" not in file.attrs or "rxs/rx1" not in file:
            raise UserError(
                f"{path} has no dt or no rxs/rx1, so it is not gprMax output. Give a run's output."
            )
        interval_s = fields.number(path, "dt", str(file.attrs["dt"]), (1e-15, 1e-4))
        channels = len(file["rxs"])
        fields.check_channel(path, channel, channels)
        dataset = _strongest_component(path, file[f"rxs/rx{channel + 1}"], warnings)
        samples, traces = (*dataset.shape, 1)[:2]
        spacing_m, stations = _chainage(file.attrs.get("Positions"), traces, channel, warnings)
        return Survey(
            path=path,
            format="gprmax",
            storage=Component(path, dataset.name, (samples, traces)),
            channels=channels,
            sample_interval_ns=interval_s * 1e9,
            trace_spacing_m=spacing_m,
            stations=stations,
            warnings=tuple(warnings),
        )


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r") as file:
            yield file
    # h5py reports damage as any of these, depending on where it lies.
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise UserError(f"{path} is not a whole HDF5 file from gprMax ({error}). Copy it again.") from None


def _columns(dataset: h5py.Dataset, start: int, stop: int) -> np.ndarray:
    return dataset[:, start:stop] if dataset.ndim == 2 else dataset[:][:, None][:, start:stop]


def _strongest_component(path: Path, receiver: h5py.Group, warnings: list[str]) -> h5py.Dataset:
    """The file does not name the source's direction, but the field along it is normally the strongest."""
    datasets = {name: receiver[name] for name in COMPONENTS if isinstance(receiver.get(name), h5py.Dataset)}
    if not datasets:
        raise UserError(f"{path}: {receiver.name} has no Ex, Ey or Ez. Record the electric field.")
    for dataset in datasets.values():
        if dataset.dtype.kind != "f" or dataset.ndim not in (1, 2) or not dataset.size:
            raise fields.impossible(path, dataset.name, dataset.shape, "floats of shape (samples, traces)")
        fields.within(path, f"the length of {dataset.name}", len(dataset), fields.SAMPLES)
    peaks = {name: np.abs(_columns(dataset, 0, 1)).max() for name, dataset in datasets.items()}
    strongest = max(peaks, key=peaks.__getitem__)
    if np.count_nonzero(list(peaks.values())) > 1:
        warnings.append(
            f"The file holds several components of the field. The strongest, {strongest}, is read."
        )
    return datasets[strongest]


def _chainage(
    positions: object, traces: int, channel: int, warnings: list[str]
) -> tuple[float | None, Stations | None]:
    """Some merged files keep the receivers' places, in metres, as (traces, receivers, 3)."""
    places = np.asarray(positions)
    if places.ndim != 3 or len(places) != traces or places.shape[1] <= channel:
        return None, None
    if not (np.abs(places) <= fields.POSITION[1]).all():
        return None, None
    return measured_stations(np.arange(traces), path_lengths(places[:, channel].astype(float)), warnings)
