"""How large a network is, and how many scans it gets through in a second."""

import time
from statistics import median
from typing import Any

import torch

from gpr_lightning.data.dataset import Dataset
from gpr_lightning.data.images import read_image
from gpr_lightning.inference.pipeline import detect
from gpr_lightning.models.network import Network
from gpr_lightning.settings.framing import Framing

MIN_REPEATS = 3
MIN_SECONDS = 0.3


def size_mb(network: Network) -> float:
    """The weights as the model file stores them, in millions of bytes."""
    return sum(tensor.nbytes for tensor in network.state_dict().values()) / 1e6


def measure_speed(network: Network, framing: Framing, dataset: Dataset, device: str) -> dict[str, Any]:
    """`fps` from pixels to boxes on the dataset's scan of median size, and what it was measured with."""
    scans = [scan for split in dataset.splits.values() for scan in split]
    scan = sorted(scans, key=lambda scan: (scan.width * scan.height, scan.name))[len(scans) // 2]
    image, network = read_image(scan.path), network.folded().to(device)
    detect(network, framing, image)  # the first call chooses kernels and allocates memory
    times: list[float] = []
    while len(times) < MIN_REPEATS or sum(times) < MIN_SECONDS:
        start = time.perf_counter()
        detect(network, framing, image)  # returns arrays, so a GPU has finished too
        times.append(time.perf_counter() - start)
    return {"fps": 1 / median(times), "fps_input": [scan.width, scan.height], "fps_device": _describe(device)}


def _describe(device: str) -> str:
    if device != "cpu":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    return f"{torch.cpu.get_capabilities()['cpu_name']} ({threads} thread{'s' * (threads > 1)})"
