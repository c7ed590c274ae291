"""A model file on the CPU, run as a graph in ONNX Runtime, which is quicker than PyTorch there.

The graph is made at the first use and cached, so that later uses do not even import PyTorch.
"""

import hashlib
import os
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from platformdirs import user_cache_path

from gpr_lightning.errors import UserError
from gpr_lightning.files import replacing
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.inference.onnx_runner import OnnxRunner
from gpr_lightning.inference.streaming import Outputs

if TYPE_CHECKING:
    from gpr_lightning.inference.pipeline import TorchRunner

CACHE_VARIABLE = "GPR_LIGHTNING_CACHE"
GRAPHS_KEPT = 8
CHECKSUM_BYTES = hashlib.sha256().digest_size
COMPILED_FAMILIES = ("gpr_net", "yolov5", "yolov8", "yolo")


class CompiledRunner:
    """PyTorch takes what the graph cannot: an unusual size of input, or a network that does not compile."""

    def __init__(self, path: Path, card: ModelCard) -> None:
        self._path, self._card, self._content = path, card, path.read_bytes()
        self.graph = self._cached_graph() if card.network.model.family in COMPILED_FAMILIES else None
        chosen = self.graph or self._pytorch
        self.stride, self.nms_free = chosen.stride, chosen.nms_free

    def __call__(self, pixels: np.ndarray) -> Outputs:
        if self.graph and pixels.shape[2:] == self.graph.frame:
            return self.graph(pixels)
        return self._pytorch(pixels)

    @cached_property
    def _pytorch(self) -> "TorchRunner":
        from gpr_lightning.inference.pipeline import TorchRunner, load_weights

        return TorchRunner(load_weights(self._path, self._card, self._content).folded())

    def _cached_graph(self) -> OnnxRunner | None:
        folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("gpr-lightning")) / "graphs"
        stored = folder / f"{hashlib.sha256(self._content).hexdigest()}-{version('gpr-lightning')}.graph"
        with suppress(OSError, UserError):
            entry = stored.read_bytes()
            if entry == _with_checksum(content := entry[CHECKSUM_BYTES:]):
                return OnnxRunner(content, stored)

        from gpr_lightning.inference.export import checked_graph

        network = self._pytorch.network
        try:
            content = checked_graph(network, self._card, traced=True)
        except UserError:
            return None
        with suppress(OSError):  # without a cache, the graph is made each time
            _store(_with_checksum(content), stored)
        return OnnxRunner(content, stored)


def _with_checksum(content: bytes) -> bytes:
    """Damaged weights would still load."""
    return hashlib.sha256(content).digest() + content


def _store(content: bytes, path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # a graph holds the weights
    own = path.with_suffix(f".{os.getpid()}")  # another process may be storing the same one
    with replacing(own) as stream:
        stream.write(content)
    own.replace(path)
    graphs = path.parent.glob(f"{'[0-9a-f]' * 64}-*")
    for old in sorted(graphs, key=lambda graph: graph.stat().st_mtime)[:-GRAPHS_KEPT]:
        old.unlink()
