"""From a raw survey through `convert` and a labelling tool to a dataset."""

import json
import shutil

import numpy as np
import pytest
import typer
from PIL import Image
from typer.testing import CliRunner

from gpr_lightning import UserError, read_survey
from gpr_lightning.cli.convert import convert
from gpr_lightning.data.folds import make_folds
from gpr_lightning.data.images import decode_image
from gpr_lightning.data.loading import load_dataset, load_pool
from gpr_lightning.data.split_file import load_split, save_split
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.data import DataSettings
from gpr_lightning.settings.imaging import PRESETS, changed
from gpr_lightning.simulation.survey_file import write_survey

SMALL = ("--columns", "201", "--window-ns", "8")
IMAGING = changed(PRESETS["interlayer"], rows=101)
BOX = "0 0.5 0.5 0.2 0.2\n"


def run(*arguments):
    tool = typer.Typer()
    tool.command()(convert)
    return CliRunner().invoke(tool, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw")
    write_survey(folder, "interlayer", 0.08)
    run(folder / "survey.rd3", "--out", folder / "images", *SMALL)
    return folder


@pytest.fixture
def images(raw, tmp_path):
    """Twenty images of 4 m, in the order of the road."""
    return sorted(shutil.copytree(raw / "images", tmp_path / "images").glob("*.png"))


def label(images, text=BOX):
    """As LabelImg does in YOLO mode."""
    for image in images:
        image.with_suffix(".txt").write_text(text)
        (image.parent / "classes.txt").write_text("seepage\n")


def load(folder, **settings):
    return load_dataset(DataSettings(root=folder, **settings))


def layout(dataset):
    """A letter for each image along the road: r, a, e for train, val, test, and a dot for none."""
    letters = {int(s.name[-9:-4]): split[1] for split, scans in dataset.splits.items() for s in scans}
    return "".join(letters.get(number, ".") for number in range(20))


def test_the_images_join_up_to_the_survey_and_say_where_they_lie(raw, images):
    whole = SurveyImage(read_survey(raw / "survey.rd3"), IMAGING).columns()
    decoded = [decode_image(image) for image in images]
    np.testing.assert_array_equal(np.hstack([image.pixels for image in decoded]), whole)
    places = [(image.record.place.start_m, image.record.place.end_m) for image in decoded]
    np.testing.assert_allclose(places, [(4 * number, 4 * number + 4) for number in range(20)], atol=1e-3)
    (manifest,) = (json.loads(file.read_text()) for file in images[0].parent.glob("*.json"))
    assert [entry["file"] for entry in manifest["images"]] == [image.name for image in images]
    assert manifest["images"][0]["start"] == {"chainage_m": 0, "latitude": 24, "longitude": 26}
    assert (manifest["survey"], manifest["polarity"]) == ("survey.rd3", "keep")


def test_a_survey_is_split_in_blocks_with_gaps_and_its_scale_reaches_the_split_file(images, tmp_path):
    label(images)
    save_split(load(images[0].parent), tmp_path / "split.json")
    dataset = load_split(tmp_path / "split.json")
    assert layout(dataset) in ("rrrrrrrrrrrr.aaa.eee", "rrrrrrrrrrrr.eee.aaa")
    assert (dataset.imaging, dataset.simulated) == (IMAGING, True)
    assert len(dataset.notes) == 2


def test_unreviewed_images_are_left_out_and_an_empty_file_marks_a_clean_one(images):
    label(images[:4] + images[10:12] + images[18:])
    label(images[4:8], "")
    dataset = load(images[0].parent)
    assert layout(dataset)[:10] == "rrrrrrrr.."
    assert layout(dataset)[12:18] == "......"
    assert sum(len(scan.boxes) == 0 for scan in dataset.splits["train"]) == 4
    assert "unreviewed and left out (8)" in dataset.notes[0]


def test_five_images_are_enough_and_four_are_refused_with_advice(images):
    label(images[:4])
    with pytest.raises(UserError, match="Label more images"):
        load(images[0].parent)
    label(images[:5])
    assert sorted(layout(load(images[0].parent))[:5:2]) == ["a", "e", "r"]


def test_no_fold_trains_next_to_what_it_is_scored_on(images):
    label(images)
    settings = DataSettings(root=images[0].parent)
    layouts = [layout(fold) for fold in make_folds(load_pool(settings), 3, settings.fractions)]
    assert all(len(set(block)) <= 1 for letters in layouts for block in letters.split("."))
    assert sorted(letters.count("e") for letters in zip(*layouts, strict=True)) == [0] * 2 + [1] * 18


@pytest.mark.parametrize("export", ["yolo", "voc", "coco"])
def test_cvat_exports_are_read_beside_the_images(images, folder, export):
    """Its task holds every image, and it puts them all in one subset."""
    folder.root, names = images[0].parent, [image.stem for image in images]
    if export == "yolo":
        folder.write("obj.names", "seepage\n")
        folder.write("obj.data", "classes = 1\ntrain = data/train.txt\nnames = data/obj.names\n")
        folder.write("train.txt", "".join(f"data/obj_train_data/{name}.png\n" for name in names))
        for name in names:
            folder.write(f"obj_train_data/{name}.txt", BOX)
    elif export == "voc":
        folder.write("labelmap.txt", "# label:color_rgb:parts:actions\nbackground:0,0,0::\nseepage:9,9,9::\n")
        folder.write("ImageSets/Main/default.txt", "\n".join(names))
        for name in names:
            folder.voc(f"Annotations/{name}.xml", [("seepage", 80.4, 40.4, 120.6, 60.6)], (201, 101))
    else:
        document = {
            "categories": [{"id": 1, "name": "seepage"}],
            "images": [{"id": i, "file_name": f"{name}.png"} for i, name in enumerate(names)],
            "annotations": [
                {"image_id": i, "category_id": 1, "bbox": [80.4, 40.4, 40.2, 20.2]} for i in range(20)
            ],
        }
        folder.write("annotations/instances_default.json", json.dumps(document))
    dataset = load(folder.root)
    assert (dataset.class_names, dataset.imaging, layout(dataset).count(".")) == (("seepage",), IMAGING, 2)
    np.testing.assert_allclose(dataset.splits["test"][0].boxes, [[80.4, 40.4, 120.6, 60.6]], atol=0.01)


def test_mixed_scales_are_refused_and_like_settles_it(raw, images):
    other = images[0].parent / "other"
    run(raw / "survey.rd3", "--out", other, "--metres-per-pixel", 0.04)
    label([*images, *other.glob("*.png")])
    with pytest.raises(UserError, match=r"in metres_per_pixel.*--like"):
        load(images[0].parent)
    shutil.rmtree(other)
    run(raw / "survey.rd3", "--out", other, "--like", images[0])
    assert {decode_image(image).record.imaging for image in other.glob("*.png")} == {IMAGING}


def test_an_image_of_unknown_scale_leaves_the_datasets_unknown(images):
    label(images)
    with Image.open(images[3]) as image:
        image.resize((100, 50)).save(images[3])
    dataset = load(images[0].parent)
    assert dataset.imaging is None
    assert images[3].name in dataset.notes[0]


def test_converting_again_completes_a_folder_but_never_changes_an_image(raw, images):
    before = [image.read_bytes() for image in images]
    images[5].unlink()
    run(raw / "survey.rd3", "--out", images[0].parent, *SMALL)
    for change in (["--polarity", "invert"], ["--columns", 300], ["--trace-spacing", 0.03]):
        with pytest.raises(UserError, match="converted with other settings"):
            run(raw / "survey.rd3", "--out", images[0].parent, *SMALL, *change)
    assert [image.read_bytes() for image in images] == before


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ([], True),
        (["--window-ns", 9], False),
        (["--columns", 300], False),
        (["--trace-spacing", 0.03], False),
    ],
)
def test_images_share_a_name_only_if_their_labels_would_fit(raw, images, tmp_path, change, same):
    run(raw / "survey.rd3", "--out", tmp_path / "other", *SMALL, *change)
    assert (min((tmp_path / "other").glob("*.png")).name == images[0].name) == same


def test_a_folder_keeps_the_names_that_it_has(raw, images):
    shorter = [image.rename(image.with_name(image.name[:-14] + image.name[-10:])) for image in images]
    shorter[0].unlink()
    run(raw / "survey.rd3", "--out", images[0].parent, *SMALL)
    assert sorted(images[0].parent.glob("*.png")) == shorter


def test_training_before_labelling_says_so(images):
    with pytest.raises(UserError, match="20 converted images without a label file"):
        load(images[0].parent)


def test_a_bad_file_is_reported_and_the_rest_are_converted_with_their_warnings(raw, tmp_path):
    (tmp_path / "a.rd3").write_bytes(b"no header")
    (tmp_path / "b.rd3").write_bytes((raw / "survey.rd3").read_bytes()[:200_000])
    shutil.copy(raw / "survey.rad", tmp_path / "b.rad")
    tool = typer.Typer()
    tool.command()(convert)
    result = CliRunner().invoke(tool, [str(tmp_path), "--out", str(tmp_path / "out")])
    assert "1 of 2 surveys" in str(result.exception)
    assert "a.rd3" in result.stderr
    assert "b.rd3: The file ends within trace 391" in result.stderr
    assert len(list((tmp_path / "out").glob("b_*.png"))) == 1
