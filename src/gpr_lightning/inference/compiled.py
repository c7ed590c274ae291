"""A model file on the CPU, run as a graph, which is quicker than PyTorch there.

The graph is made at the first use and cached, so that later uses do not even import PyTorch.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gpr_lightning.errors import UserError
from gpr_lightning.inference.bfloat16_runner import Bfloat16Runner
from gpr_lightning.inference.graph_cache import cached_graph
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.inference.onnx_runner import OnnxRunner
from gpr_lightning.inference.streaming import Outputs
from gpr_lightning.machine import has_bfloat16_cpu

if TYPE_CHECKING:
    from gpr_lightning.inference.pipeline import TorchRunner

COMPILED_FAMILIES = ("gpr_net", "yolov5", "yolov8", "yolo")


class CompiledRunner:
    """PyTorch takes what the graph cannot: an unusual size of input, or a network that does not compile."""

    def __init__(self, path: Path, card: ModelCard, *, float32: bool) -> None:
        self._path, self._card, self._content = path, card, path.read_bytes()
        self.graph = self._open_graph(float32) if card.network.model.family in COMPILED_FAMILIES else None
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

    def _open_graph(self, float32: bool) -> OnnxRunner | Bfloat16Runner | None:
        try:
            content = cached_graph(self._content, "ONNX", self._traced)
        except UserError:
            return None
        if float32 or not has_bfloat16_cpu():
            return OnnxRunner(content, self._path)
        return Bfloat16Runner(content)

    def _traced(self) -> bytes:
        from gpr_lightning.inference.export import checked_graph

        return checked_graph(self._pytorch.network, self._card, traced=True)
