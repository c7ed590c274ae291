import numpy as np
import pytest
import yaml
from PIL import Image

from gpr_lightning.errors import UserError
from gpr_lightning.simulation import dataset
from gpr_lightning.simulation.dataset import simulate_scan, write_dataset


@pytest.mark.parametrize(
    ("scene", "names", "size"),
    [
        ("interlayer", ["debonding", "seepage"], (1005, 210)),
        ("crack_cavity", ["crack", "cavity"], (448, 256)),
    ],
)
def test_the_files_hold_the_marked_scans_and_their_boxes(tmp_path, scans, scene, names, size):
    write_dataset(tmp_path, scene, images=20)
    folders = {split: f"{split}/images" for split in ("train", "val", "test")}
    description = yaml.safe_load((tmp_path / "data.yaml").read_text())
    assert description == folders | {"names": names, "simulated": True}
    splits = [sorted((tmp_path / folder).iterdir()) for folder in folders.values()]
    assert [len(paths) for paths in splits] == [14, 3, 3]

    for path, scan in zip([path for paths in splits for path in paths], scans[scene], strict=False):
        with Image.open(path) as image:
            assert (image.mode, image.size, image.info["gpr_lightning"]) == ("L", size, "simulated")
            np.testing.assert_array_equal(image, scan.image)
        rows = np.loadtxt(path.parents[1] / "labels" / f"{path.stem}.txt", ndmin=2)
        centres, sides = rows[:, 1:3] * size, rows[:, 3:] * size
        boxes = np.hstack([rows[:, :1], centres - sides / 2, centres + sides / 2])
        np.testing.assert_allclose(boxes, scan.boxes, atol=0.01)


def test_every_seed_and_index_gives_another_road():
    keys = [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert len({simulate_scan("interlayer", *key).image.tobytes() for key in keys}) == len(keys)


def test_an_interrupted_rewrite_is_not_marked_complete(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_dataset(tmp_path, "interlayer", images=3)
    monkeypatch.setattr(dataset, "simulate_scan", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_dataset(tmp_path, "interlayer", images=3, seed=1)
    assert not (tmp_path / "data.yaml").exists()


@pytest.mark.parametrize(("request_", "advice"), [({"images": 2}, "at least 3"), ({"seed": -1}, "0 or more")])
def test_an_impossible_request_is_refused_before_writing(tmp_path, request_, advice):
    with pytest.raises(UserError, match=advice):
        write_dataset(tmp_path, "interlayer", **request_)
    assert not list(tmp_path.iterdir())
