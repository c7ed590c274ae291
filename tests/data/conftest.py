import json
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from gpr_lightning.data.loading import load_dataset, load_scans
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import DataSettings


def draw_ground(seed, width=128, height=64):
    """Echo-like texture under strong bands, which are the same for every seed."""
    noise = np.random.default_rng(seed).normal(size=(height, width))
    echoes = cv2.GaussianBlur(noise, (0, 0), 3, sigmaY=1.2)
    bands = 70 * np.sin(np.arange(height) / 2.5)[:, None]
    return np.clip(128 + bands + 15 * echoes / echoes.std(), 0, 255).astype(np.uint8)


class Folder:
    """Builds a dataset of 128 × 64 images, in every format with the boxes below."""

    boxes = (("crack", 16, 8, 48, 24), ("void", 64, 32, 128, 48))
    yolo_text = "0 0.25 0.25 0.25 0.25\n1 0.75 0.625 0.5 0.25\n"

    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def image(self, name, pixels=None, **options):
        path = self.write(name, b"")
        Image.fromarray(draw_ground(zlib.crc32(name.encode())) if pixels is None else pixels).save(
            path, **options
        )
        return path

    def yolo(self, name):
        return self.write(name, self.yolo_text)

    def labelled(self, name, pixels=None):
        self.image(name, pixels)
        self.yolo(name.rpartition(".")[0] + ".txt")

    def voc(self, name, boxes=boxes, size=(128, 64)):
        objects = "".join(
            f"<object><name>{label}</name><bndbox><xmin>{left}</xmin><ymin>{top}</ymin>"
            f"<xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox></object>\n"
            for label, left, top, right, bottom in boxes
        )
        stated = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
        return self.write(name, f"<annotation><filename>old.jpg</filename>{stated}\n{objects}</annotation>")

    def coco(self, name, file_names, **changes):
        document = {
            "categories": [{"id": 10, "name": "void"}, {"id": 3, "name": "crack"}],
            "images": [
                {"id": i, "file_name": n, "width": 128, "height": 64} for i, n in enumerate(file_names)
            ],
            "annotations": [
                {"image_id": i, "category_id": category, "bbox": bbox}
                for i in range(len(file_names))
                for category, bbox in ((3, [16, 8, 32, 16]), (10, [64, 32, 64, 16]))
            ],
        }
        return self.write(name, json.dumps(document | changes))

    def load(self, below="", **settings):
        return load_dataset(DataSettings(root=self.root / below, **settings))

    def read(self, split="all", **settings):
        return load_scans(DataSettings(root=self.root, **settings), split)

    def refusal(self, **settings):
        with pytest.raises(UserError) as caught:
            self.load(**settings)
        return str(caught.value)

    @staticmethod
    def boxes_in(dataset):
        """Image name to its boxes, written as in `boxes`."""
        return {
            scan.name: tuple(
                (dataset.class_names[label], *box)
                for label, box in zip(scan.labels, scan.boxes.tolist(), strict=True)
            )
            for scans in dataset.splits.values()
            for scan in scans
        }

    @staticmethod
    def stems_in(dataset):
        return {split: [scan.path.stem for scan in scans] for split, scans in dataset.splits.items()}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "scans")


@pytest.fixture(scope="session")
def ground():
    return draw_ground
