"""A model's graph in OpenVINO, which unlike ONNX Runtime can use a CPU's bfloat16 instructions."""

import os
from collections import defaultdict
from functools import cache, partial
from itertools import chain, islice
from types import ModuleType
from typing import Any

import numpy as np

from gpr_lightning.inference.graph_cache import cached_graph
from gpr_lightning.inference.onnx_runner import MAX_THREADS_PER_TILE, graph_inputs, graph_traits
from gpr_lightning.inference.streaming import Outputs, tiles_per_batch
from gpr_lightning.machine import usable_threads

# Small tiles go through the network in groups, as one alone is too little work for a layer.
MAX_TILES_PER_GROUP = 4


def _openvino() -> ModuleType:
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    import openvino

    return openvino


def _grouped(model: Any, tiles: int) -> Any:
    """A copy that takes `tiles` tiles at once, or one tile where tracing fixed that number in a layer."""
    grouped = model.clone()
    try:
        grouped.reshape({port.any_name: [tiles, *list(port.shape)[1:]] for port in model.inputs})
    except RuntimeError:
        return model
    return grouped


def _compile(content: bytes, model: Any, streams: int, threads: int, _process: int) -> Any:
    """For `streams` requests at once. The result's threads do not survive a fork."""
    openvino = _openvino()
    core = openvino.Core()
    settings = {
        "INFERENCE_PRECISION_HINT": "bf16",
        "NUM_STREAMS": str(streams),
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,  # or two programs would take the same cores
    }

    def make() -> bytes:
        return core.compile_model(model, "CPU", settings).export_model().getvalue()

    # The machines of a cluster may share one cache.
    processor = core.get_property("CPU", "FULL_DEVICE_NAME")
    purpose = f"{openvino.__version__} {processor} {model.input('pixels').shape} {settings}"
    return core.import_model(cached_graph(content, purpose, make), "CPU", settings)


class Bfloat16Runner:
    """Runs the ONNX `content` that `checked_graph` gave. OpenVINO keeps the boxes' last sums in float32."""

    def __init__(self, content: bytes) -> None:
        model = _openvino().Core().read_model(content)
        metadata = {key: entry.value for key, entry in model.get_rt_info()["framework"].items()}
        self.stride, self.nms_free = graph_traits(metadata)
        self.frame, self._takes_mask = tuple(model.input("pixels").shape)[2:], len(model.inputs) > 1
        self._threads, self._full_batch = usable_threads(), tiles_per_batch(*self.frame)
        grouped = _grouped(model, max(1, min(self._full_batch // self._threads, MAX_TILES_PER_GROUP)))
        self._group, self._amid_stream = grouped.input("pixels").shape[0], False
        self._together = min(self._threads, MAX_THREADS_PER_TILE)
        self._for_one_tile = cache(partial(_compile, content, model, 1, self._together))
        self._for_groups = cache(partial(_compile, content, grouped, self._threads, self._threads))
        # By process. Making a request waits for those that are running, so they are used again.
        self._idle: defaultdict[int, list[Any]] = defaultdict(list)

    def __call__(self, pixels: np.ndarray) -> Outputs:
        """A thread for each group is quicker than all threads on each tile, if there are tiles enough."""
        # The last few tiles of a survey would not repay loading the graph in a second form.
        in_groups = self._amid_stream or 2 * len(pixels) > self._together * self._group
        self._amid_stream = in_groups and len(pixels) == self._full_batch > 1
        if not in_groups:
            request = self._for_one_tile(os.getpid()).create_infer_request()
            answers = (request.infer(graph_inputs(tile[None], self._takes_mask)) for tile in pixels)
            return [(answer["boxes"][0], answer["scores"][0]) for answer in answers]
        started = [self._start(tiles) for tiles in np.split(pixels, range(0, len(pixels), self._group)[1:])]
        return islice(chain.from_iterable(map(self._awaited, started)), len(pixels))

    def _start(self, tiles: np.ndarray) -> Any:
        try:
            request = self._idle[os.getpid()].pop()
        except IndexError:
            request = self._for_groups(os.getpid()).create_infer_request()
        filled = np.resize(tiles, (self._group, *tiles.shape[1:]))
        request.start_async(graph_inputs(filled, self._takes_mask))
        return request

    def _awaited(self, request: Any) -> Outputs:
        request.wait()
        boxes, scores = (request.get_tensor(name).data.copy() for name in ("boxes", "scores"))
        self._idle[os.getpid()].append(request)
        return zip(boxes, scores, strict=True)
