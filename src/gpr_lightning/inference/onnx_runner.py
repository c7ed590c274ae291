"""An exported network on the detection path. It needs no PyTorch."""

import os
from pathlib import Path

import numpy as np

from gpr_lightning.errors import UserError, require_extra
from gpr_lightning.inference.model_card import not_a_model, parse_card
from gpr_lightning.models.edges import edge_masks

STRIDE_KEY, NMS_FREE_KEY = "stride", "nms_free"


class OnnxRunner:
    """Runs the `content` of the file at `path`. Given as bytes, a model cannot name files beside it."""

    def __init__(self, content: bytes, path: Path) -> None:
        require_extra("onnx", "onnxruntime")
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3  # errors only
        # As PyTorch does. Left at 0, the runtime takes every physical core.
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        # Between batches the cores are needed for preprocessing.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self.session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
            metadata = self.session.get_modelmeta().custom_metadata_map
            self.stride, self.nms_free = int(metadata[STRIDE_KEY]), metadata[NMS_FREE_KEY] == "True"
        except Exception as error:  # the runtime's errors share no other base
            raise not_a_model(path, error) from error
        self.card = parse_card(metadata, path)
        self.shapes = {entry.name: tuple(entry.shape) for entry in self.session.get_inputs()}

    def __call__(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        outputs = [self._run(tile[None]) for tile in pixels]
        return np.concatenate([boxes for boxes, _ in outputs]), np.concatenate([s for _, s in outputs])

    def _run(self, pixels: np.ndarray) -> list[np.ndarray]:
        inputs = {"pixels": pixels} | ({"mask": edge_masks(pixels)} if "mask" in self.shapes else {})
        return self.session.run(["boxes", "scores"], inputs)

    def check_frame(self, frame: tuple[int, int], shape: tuple[int, ...]) -> None:
        """An export takes inputs of one size, which only a letterbox model can fail to get."""
        if frame != self.shapes["pixels"][2:]:
            raise UserError(
                f"This recipe=paper export does not take images of {shape[1]} × {shape[0]} pixels. "
                f"Export it again with --image-size {shape[1]} {shape[0]}, or use its model.safetensors."
            )
