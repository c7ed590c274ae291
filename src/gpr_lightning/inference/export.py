"""A detector as one ONNX file, with its card as metadata."""

import contextlib
import io
import logging
import os
import warnings
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor, nn

from gpr_lightning.errors import UserError, require_extra
from gpr_lightning.files import replacing
from gpr_lightning.inference.model_card import METADATA_KEY, ModelCard
from gpr_lightning.inference.onnx_runner import NMS_FREE_KEY, STRIDE_KEY, OnnxRunner
from gpr_lightning.inference.pipeline import TorchRunner
from gpr_lightning.inference.tiling import plan_tiles
from gpr_lightning.models.network import Network
from gpr_lightning.settings.framing import StripFraming

OPSET = 18
CANNOT_EXPORT = "This network cannot be exported. Predict with its model.safetensors."
BOX_TOLERANCE, SCORE_TOLERANCE = 0.5, 0.005


class _Graph(nn.Module):
    """`Network.candidates`, with the OEM's mask as an input: Canny is no part of the graph."""

    def __init__(self, network: Network, pixels: Tensor) -> None:
        super().__init__()
        self.network, self.grid = network, network.grid(pixels)

    def forward(self, pixels: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        return self.network.head.decode(self.network(pixels, mask), self.grid)


def export_onnx(network: Network, card: ModelCard, path: Path, size: tuple[int, int] | None = None) -> None:
    require_extra("onnx", "onnxscript")
    content = checked_graph(network, card, size)
    with replacing(path) as stream:
        stream.write(content)


def checked_graph(
    network: Network, card: ModelCard, size: tuple[int, int] | None = None, *, traced: bool = False
) -> bytes:
    """A folded network on the CPU as ONNX, once the graph has been seen to answer as it does.

    A letterbox model is exported for images of one `size` (width, height), by default that of its training.
    `traced` takes PyTorch's older exporter, which knows fewer operators but is ten times as quick.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # the exporter may import the runtime
    if not network.exportable or getattr(card.network.model, "oem_wrong_image", False):
        raise UserError(CANNOT_EXPORT)
    original = TorchRunner(network)
    probe = _probe(*_frame(card, original.stride, size))
    pixels = torch.from_numpy(probe[:1])
    inputs = (pixels,) if (mask := network.prior(pixels)) is None else (pixels, mask)
    names = {"input_names": ["pixels", "mask"][: len(inputs)], "output_names": ["boxes", "scores"]}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            model = (_trace if traced else _capture)(_Graph(network, pixels).eval(), inputs, **names)
    except Exception as error:  # the exporters' errors share no other base
        raise UserError(CANNOT_EXPORT) from error
    onnx.helper.set_model_props(
        model,
        {
            METADATA_KEY: card.model_dump_json(),
            STRIDE_KEY: str(original.stride),
            NMS_FREE_KEY: str(original.nms_free),
        },
    )
    content = model.SerializeToString()
    answers = zip(OnnxRunner(content, Path("The export"))(probe), original(probe), strict=True)
    for (boxes, scores), (true_boxes, true_scores) in answers:
        if abs(boxes - true_boxes).max() > BOX_TOLERANCE or abs(scores - true_scores).max() > SCORE_TOLERANCE:
            raise UserError(
                "In ONNX this network would give other boxes. Predict with its model.safetensors."
            )
    return content


def _capture(graph: _Graph, inputs: tuple[Tensor, ...], **names: Any) -> onnx.ModelProto:
    from onnxscript import optimizer

    # Optimising is slow, and the runtime does it again.
    program = torch.onnx.export(graph, inputs, opset_version=OPSET, optimize=False, verbose=False, **names)
    assert program is not None
    optimizer.fold_constants(program.model)
    optimizer.remove_unused_nodes(program.model)
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    return program.model_proto


def _trace(graph: _Graph, inputs: tuple[Tensor, ...], **names: Any) -> onnx.ModelProto:
    stream: Any = io.BytesIO()
    # On an unknown operator, PyTorch's C++ would print the whole graph amid the command's output.
    with patch.object(torch._C, "_jit_onnx_log", create=True):
        torch.onnx.export(graph, inputs, stream, opset_version=OPSET, dynamo=False, **names)
    return onnx.load_model_from_string(stream.getvalue())


def _frame(card: ModelCard, stride: int, size: tuple[int, int] | None) -> tuple[int, int]:
    if isinstance(card.framing, StripFraming):
        return card.framing.height, card.framing.width
    if not (size := size or card.image_size):
        raise UserError("A recipe=paper model is exported for one size of image. Give --image-size.")
    return plan_tiles(size[::-1], card.framing, stride).frame


def _probe(height: int, width: int) -> np.ndarray:
    """Two tiles of smooth blobs, with edges in places, so that their masks are neither empty nor alike."""
    noise = np.random.default_rng(0).normal(size=(2, height // 8, width // 16))
    blobs = np.stack([cv2.resize(tile, (width, height), interpolation=cv2.INTER_CUBIC) for tile in noise])
    return (128 + 15 * blobs**3).clip(0, 255).astype(np.uint8)[:, None]
