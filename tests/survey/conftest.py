"""A simulated survey, read by a stand-in network that boxes strong echoes and needs no training."""

import csv

import cv2
import numpy as np
import pytest
import typer
from scipy import ndimage

from gpr_lightning.cli.evaluate import evaluate
from gpr_lightning.cli.predict import predict
from gpr_lightning.inference.detector import Detector
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.settings.imaging import PRESETS
from gpr_lightning.simulation.survey_file import write_survey

CARD = ModelCard.model_validate(
    {
        "network": {"model": {"family": "yolov8"}, "classes": 2},
        "class_names": ["debonding", "seepage"],
        "framing": {
            "kind": "strip", "scale_across": 0.5, "scale_down": 1,
            "width": 256, "height": 256, "overlap": 0.4, "nms_iou": 0.5,
        },
        "threshold": 0.5,
        "trained_on": "simulated",
        "imaging": PRESETS["interlayer"],
        "image_size": (1005, 210),
    }
)  # fmt: skip


class EchoFinder:
    """A white main lobe is debonding and a black one seepage."""

    stride, nms_free = 32, False

    def __call__(self, pixels):
        boxes, scores = np.zeros((len(pixels), 64, 4), np.float32), np.zeros((len(pixels), 64, 2), np.float32)
        for tile, image in enumerate(pixels[:, 0]):
            echo = cv2.blur(image.astype(np.float32) - 128, (7, 1))
            main = (abs(echo) > 50) & (abs(echo) > 0.8 * ndimage.maximum_filter1d(abs(echo), 25, axis=0))
            for index, (rows, columns) in enumerate(ndimage.find_objects(ndimage.label(main)[0])[:64]):
                boxes[tile, index] = columns.start, rows.start - 7, columns.stop, rows.stop + 7
                label = int(echo[rows, columns].mean() < 0)
                scores[tile, index, label] = min(0.95, (columns.stop - columns.start) / 20)
        return zip(boxes, scores, strict=True)


def stand_in(**changes):
    return Detector(EchoFinder(), CARD.model_copy(update=changes))


class Tools:
    """The commands in this process, with `card` changes made to the stand-in model."""

    detector = staticmethod(stand_in)

    def run(self, *arguments, **card):
        app = typer.Typer()
        app.command()(predict)
        app.command()(evaluate)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Detector, "load", lambda *_, **__: stand_in(**card))
            app([*map(str, arguments)], standalone_mode=False)

    def predict(self, out, *arguments, **card):
        self.run("predict", "model.safetensors", *arguments, "--out", out, **card)
        return self.rows(out / "defects.csv")

    def rows(self, path):
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="session")
def tools():
    return Tools()


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("road")
    write_survey(folder, "interlayer", km=0.3, seed=1)
    return folder / "survey.rd3"


@pytest.fixture(scope="session")
def predicted(tmp_path_factory, tools, survey):
    out = tmp_path_factory.mktemp("predicted")
    tools.predict(out, survey, "--permittivity", 9)
    return out
