import json
import subprocess
import sys

import numpy as np
import pytest
import safetensors.torch
import torch

from gpr_lightning import Detector, UserError
from gpr_lightning.inference.detector import save_model
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.inference.pipeline import TorchRunner
from gpr_lightning.models.network import build_network

# Format 1, as released. Every later release must open it.
CARD = {
    "format_version": 1,
    "network": {
        "model": {"family": "yolov8", "scsa": True}, "classes": 2, "pixel_mean": 128.0, "pixel_std": 20.0,
    },
    "class_names": ["空洞", "${oc.env:HOME}"],
    "framing": {
        "kind": "strip", "scale_across": 0.5, "scale_down": 0.5,
        "width": 256, "height": 128, "overlap": 0.25, "nms_iou": 0.5,
    },
    "threshold": 0.25,
    "trained_on": "real",
    "seen_images": [],
}  # fmt: skip
IMAGE = np.random.default_rng(0).integers(0, 255, (256, 700), np.uint8)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    card = ModelCard.model_validate(CARD)
    network, path = build_network(card.network), tmp_path_factory.mktemp("model") / "模型 a=1.safetensors"
    save_model(path, network, card)
    return path, Detector(TorchRunner(network.folded()), card)


def test_a_saved_model_predicts_the_same(saved):
    path, original = saved
    loaded = Detector.load(path, device="cpu", compiled=False)
    before, after = original.predict(IMAGE, threshold=0), loaded.predict(IMAGE, threshold=0)
    assert len(before) > 0
    np.testing.assert_array_equal(after.boxes, before.boxes)
    assert loaded.class_names == ("空洞", "${oc.env:HOME}")
    assert len(loaded.predict(IMAGE)) == 0  # untrained scores are below the stored threshold


def test_prediction_imports_neither_hydra_nor_lightning(saved):
    script = (
        "import sys, numpy, gpr_lightning;"
        "gpr_lightning.Detector.load(sys.argv[1]).predict(numpy.zeros((64, 64), 'uint8'));"
        "print(sorted({'hydra', 'lightning', 'wandb', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, saved[0]], text=True).strip() == "['torch']"


def test_a_folder_is_refused_with_the_way_to_give_it(saved, tmp_path):
    with pytest.raises(UserError, match=r"is a folder.*predict_images"):
        saved[1].predict(tmp_path)
    with pytest.raises(UserError, match="is a folder"):
        list(saved[1].predict_images([tmp_path]))


def test_an_array_of_another_kind_is_refused(saved):
    with pytest.raises(UserError, match="uint8"):
        saved[1].predict(IMAGE / 255)


@pytest.mark.parametrize(
    ("card", "message"),
    [
        (None, "not a gpr-lightning model"),
        (CARD | {"format_version": 99}, "newer"),
        (CARD | {"class_names": ["one"]}, "damaged"),
        (CARD | {"network": {"_target_": "os.system"}}, "damaged"),
        (CARD, "weights do not fit"),
    ],
)
def test_a_foreign_file_is_refused(tmp_path, card, message):
    path = tmp_path / "model.safetensors"
    safetensors.torch.save_file({"x": torch.zeros(1)}, path, card and {"gpr_lightning": json.dumps(card)})
    with pytest.raises(UserError, match=message):
        Detector.load(path)


def test_a_pickle_or_a_cut_file_is_refused(saved, tmp_path):
    torch.save({}, tmp_path / "model.pt")
    (tmp_path / "cut").write_bytes(saved[0].read_bytes()[:-100])
    for name in ("model.pt", "cut"):
        with pytest.raises(UserError, match="damaged"):
            Detector.load(tmp_path / name)


def test_a_threshold_in_percent_and_a_bare_path_are_refused(saved):
    with pytest.raises(UserError, match="from 0 to 1"):
        saved[1].predict(IMAGE, threshold=50)
    with pytest.raises(UserError, match="a list"):
        saved[1].predict_images("scan.png")
