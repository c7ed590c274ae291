import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.split_file import load_split, save_split
from gpr_lightning.data.splitting import divide
from gpr_lightning.errors import UserError

SHARES = {"train": 0.7, "val": 0.15, "test": 0.15}


def scan(site, labels):
    boxes = np.zeros((len(labels), 4), np.float32)
    return Scan("", Path(), 1, 1, boxes, np.array(labels, np.int64), f"{site:04}", site, site)


def test_sites_stay_whole_and_every_kind_gets_its_share():
    rng = np.random.default_rng(0)
    scans = [scan(int(rng.integers(150)), rng.choice(2, rng.integers(4), p=[0.85, 0.15])) for _ in range(400)]
    splits = divide(scans, SHARES, 2)
    assert sum(len({s.site for s in part}) for part in splits.values()) == len({s.site for s in scans})

    def counts(part):
        return np.array([len(part), *np.bincount(np.concatenate([s.labels for s in part]))])

    for split, share in SHARES.items():
        np.testing.assert_allclose(counts(splits[split]) / counts(scans), share, atol=0.02)


@pytest.mark.parametrize("labels", [[[0]] * 3, [[0], [0], [1], [1]], [[0]] * 3 + [[]] * 20])
def test_three_labelled_scans_are_enough_for_boxes_in_every_split(labels):
    splits = divide([scan(site, own) for site, own in enumerate(labels)], SHARES, 3)
    assert all(any(len(s.labels) for s in part) for part in splits.values())


def test_a_rare_class_reaches_every_split():
    splits = divide([scan(site, [int(site < 3)]) for site in range(40)], SHARES, 2)
    assert [sum(s.labels[0] for s in part) for part in splits.values()] == [1, 1, 1]


@pytest.fixture
def unsplit(folder):
    for number in range(20):
        folder.labelled(f"train/{number}.png")
    folder.write("classes.txt", "crack\n脱空")
    return folder


def test_a_made_split_does_not_depend_on_the_location(unsplit, tmp_path):
    dataset = unsplit.load()
    assert [len(scans) for scans in dataset.splits.values()] == [14, 3, 3]
    assert (
        type(unsplit)(shutil.copytree(unsplit.root, tmp_path / "test")).load().fingerprint
        == dataset.fingerprint
    )
    assert unsplit.stems_in(unsplit.read("test"))["test"] == unsplit.stems_in(dataset)["test"]


def test_only_the_missing_split_is_taken_out_of_train(unsplit):
    unsplit.labelled("valid/own.png")
    dataset = unsplit.load()
    assert unsplit.stems_in(dataset)["val"] == ["own"]
    assert "no test split" in dataset.notes[0]


def test_validating_on_the_training_folder_is_replaced(unsplit):
    unsplit.write("data.yaml", "train: train\nval: train\n")
    dataset = unsplit.load()
    assert [len(scans) for scans in dataset.splits.values()] == [14, 3, 3]
    assert "is the training set itself" in dataset.notes[0]


def test_the_fingerprint_follows_pixels_boxes_names_and_split(unsplit):
    seen = {unsplit.load().fingerprint, unsplit.load(fractions=(2, 1, 1)).fingerprint}
    unsplit.write("classes.txt", "crack\nvoid")
    seen.add(unsplit.load().fingerprint)
    unsplit.write("train/0.txt", unsplit.yolo_text.replace("0.625", "0.626"))
    seen.add(unsplit.load().fingerprint)
    unsplit.image("train/0.png", np.zeros((64, 128), np.uint8))
    seen.add(unsplit.load().fingerprint)
    assert len(seen) == 5


def test_a_saved_split_holds_everything(unsplit, tmp_path):
    unsplit.image("train/background.png")
    dataset, path = unsplit.load(), tmp_path / "split.json"
    save_split(dataset, path)
    loaded = load_split(path)
    assert vars(loaded) | {"splits": None} == vars(dataset) | {"splits": None}
    for split, scans in dataset.splits.items():
        for before, after in zip(scans, loaded.splits[split], strict=True):
            for field, value in vars(before).items():
                np.testing.assert_array_equal(getattr(after, field), value, strict=True)
    path.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(UserError, match="format version 99"):
        load_split(path)


@pytest.mark.parametrize("holder", range(3))
def test_one_box_of_a_rare_class_neither_shrinks_train_nor_empties_a_split(holder):
    scans = [scan(site, [0, 1]) for site, size in enumerate((41, 9, 8)) for _ in range(size)]
    sizes = [len(part) for part in divide([*scans, scan(holder, [2])], SHARES, 3).values()]
    assert sizes[0] >= 41
    assert min(sizes) >= 8
