"""An exported network on the detection path. It needs no PyTorch."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from gpr_lightning.errors import UserError
from gpr_lightning.inference.model_card import not_a_model, parse_card
from gpr_lightning.inference.streaming import Outputs
from gpr_lightning.machine import usable_threads
from gpr_lightning.models.edges import edge_masks

STRIDE_KEY, NMS_FREE_KEY = "stride", "nms_free"
# One tile has too little work for more.
MAX_THREADS_PER_TILE = 8


def graph_traits(metadata: Mapping[str, str]) -> tuple[int, bool]:
    """A runner's `stride` and `nms_free`."""
    return int(metadata[STRIDE_KEY]), metadata[NMS_FREE_KEY] == "True"


def graph_inputs(pixels: np.ndarray, takes_mask: bool) -> dict[str, np.ndarray]:
    return {"pixels": pixels} | ({"mask": edge_masks(pixels)} if takes_mask else {})


def _open_session(content: bytes, threads: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors only
    options.intra_op_num_threads = threads
    # Between tiles the cores are needed for other work.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])


class OnnxRunner:
    """Runs the `content` of the file at `path`. Given as bytes, a model cannot name files beside it."""

    def __init__(self, content: bytes, path: Path) -> None:
        self._session, self._threads = cache(partial(_open_session, content)), usable_threads()
        try:
            session = self._session(1)
            metadata = session.get_modelmeta().custom_metadata_map
            self.stride, self.nms_free = graph_traits(metadata)
        except Exception as error:  # the runtime's errors share no other base
            raise not_a_model(path, error) from error
        self.card = parse_card(metadata, path)
        shapes = {entry.name: tuple(entry.shape) for entry in session.get_inputs()}
        self.frame, self._takes_mask = shapes["pixels"][2:], "mask" in shapes

    def __call__(self, pixels: np.ndarray) -> Outputs:
        """A thread for each tile is quicker than all threads on each, if there are tiles enough."""
        if 2 * len(pixels) <= min(self._threads, MAX_THREADS_PER_TILE) or self._threads == 1:
            session = self._session(min(self._threads, MAX_THREADS_PER_TILE))
            return [self._run(session, tile) for tile in pixels]
        pool = ThreadPoolExecutor(self._threads)
        outputs = pool.map(partial(self._run, self._session(1)), pixels)
        pool.shutdown(wait=False)  # the caller goes on, and waits only when it reads a result
        return outputs

    def _run(self, session: Any, tile: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        boxes, scores = session.run(["boxes", "scores"], graph_inputs(tile[None], self._takes_mask))
        return boxes[0], scores[0]

    def check_frame(self, frame: tuple[int, int], shape: tuple[int, ...]) -> None:
        """An export takes inputs of one size, which only a letterbox model can fail to get."""
        if frame != self.frame:
            raise UserError(
                f"This recipe=paper export does not take images of {shape[1]} × {shape[0]} pixels. "
                f"Export it again with --image-size {shape[1]} {shape[0]}, or use its model.safetensors."
            )
