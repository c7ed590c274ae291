import json
import shutil

import pytest
from PIL.PngImagePlugin import PngInfo

from gpr_lightning.errors import UserError

STEMS = {"train": "a", "val": "b", "test": "c"}
NAMES = "names: [crack, void]\n"


def split_folders(folder, image, label, spelling=None):
    for split, stem in STEMS.items():
        where = {"split": (spelling or {}).get(split, split), "stem": stem}
        folder.image(image.format(**where))
        (folder.voc if label.lower().endswith("xml") else folder.yolo)(label.format(**where))


def ultralytics_with_dead_path(folder):
    split_folders(folder, "images/{split}/{stem}.png", "labels/{split}/{stem}.txt")
    folder.write(
        "data.yaml", "path: /gone/gpr\ntrain: images/train\nval: images/val\ntest: images/test\n" + NAMES
    )


def windows_paths(folder):
    split_folders(
        folder,
        "images/{split}/{stem}.png",
        "labels/{split}/{stem}.txt",
        {"train": "p", "val": "q", "test": "r"},
    )
    text = "\ufefftrain: D:\\gpr\\images\\p\r\nval: .\\Images\\Q\\\r\ntest: images\\r\r\n"
    folder.write("我的.yml", text + "names:\r\n  1: void\r\n  0: crack\r\n")


def lists_of_files(folder):
    split_folders(folder, "images/{stem}.png", "labels/{stem}.txt")
    folder.write("fit.txt", "./images/a.png\n")
    folder.write("lists/tune.txt", "/gone/gpr/images/b.png\r\n\r\n")
    folder.write("data.yaml", "train: fit.txt\nval: [lists/tune.txt]\ntest: [images/c.png]\n" + NAMES)


def roboflow(folder):
    split_folders(folder, "{split}/images/{stem}.jpg", "{split}/labels/{stem}.txt", {"val": "valid"})
    folder.write(
        "data.yaml", "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnc: 2\n" + NAMES
    )
    folder.write("README.roboflow.txt", "Exported on a Monday")


def wrapped_in_an_archive_folder(folder):
    roboflow(type(folder)(folder.root / "export"))
    folder.write("__MACOSX/export/train/images/a.jpg", b"\0\5")


def labelimg_beside_images(folder):
    split_folders(folder, "{split}/路面 1/{stem}.PNG", "{split}/路面 1/{stem}.TXT", {"train": "Training"})
    folder.write("Training/路面 1/classes.txt", "crack\nvoid\n")
    for hidden in ("val/路面 1/._b.PNG", "val/.ipynb_checkpoints/b-checkpoint.png", ".DS_Store"):
        folder.write(hidden, b"\0\5")


def voc_image_sets(folder):
    split_folders(folder, "VOC2007/JPEGImages/{stem}.bmp", "VOC2007/Annotations/{stem}.xml")
    for name, text in {"trainval": "a\nb", "val": "b", "test": "c", "crack_train": "a 1"}.items():
        folder.write(f"VOC2007/ImageSets/Main/{name}.txt", text)


def coco_from_cvat(folder):
    for split, stem in STEMS.items():
        folder.image(f"images/{stem}.tif")
        folder.coco(f"annotations/instances_{split.title()}.json", [f"{stem}.tif"])


def coco_from_label_studio(folder):
    for split, stem in STEMS.items():
        folder.image(f"{split}/images/{stem}.png")
        folder.coco(f"{split}/result.json", [f"..\\media\\upload\\1\\%{ord(stem):x}.png"])


def coco_from_roboflow(folder):
    categories = [{"id": 0, "name": "gpr", "supercategory": "none"}]
    categories += [
        {"id": i, "name": name, "supercategory": "gpr"} for i, name in ((3, "crack"), (10, "void"))
    ]
    for split, stem in STEMS.items():
        folder.image(f"{split}/{stem}.jpeg")
        folder.coco(f"{split}/_annotations.coco.json", [f"{stem}.jpeg"], categories=categories)


def labelme(folder):
    shapes = [
        {"label": "crack", "shape_type": "rectangle", "points": [[48, 24], [16, 8]]},
        {"label": "void", "shape_type": "polygon", "points": [[64, 48], [90, 32], [128, 40]]},
    ]
    for split, stem in STEMS.items():
        folder.image(f"{split}/{stem}.png")
        folder.write(f"{split}/{stem}.json", json.dumps({"shapes": shapes, "imagePath": "old.png"}))


@pytest.mark.parametrize(
    "layout",
    [
        ultralytics_with_dead_path,
        windows_paths,
        lists_of_files,
        roboflow,
        wrapped_in_an_archive_folder,
        labelimg_beside_images,
        voc_image_sets,
        coco_from_cvat,
        coco_from_label_studio,
        coco_from_roboflow,
        labelme,
    ],
)
def test_every_layout_gives_the_same_dataset_and_stays_unchanged(folder, layout):
    layout(folder)
    before = {path: path.stat().st_mtime_ns for path in folder.root.rglob("*")}
    dataset = folder.load()
    assert folder.stems_in(dataset) == {split: [stem] for split, stem in STEMS.items()}
    assert set(folder.boxes_in(dataset).values()) == {folder.boxes}
    assert (dataset.class_names, dataset.notes, dataset.simulated) == (("crack", "void"), (), False)
    assert before == {path: path.stat().st_mtime_ns for path in folder.root.rglob("*")}


def test_a_data_yaml_may_point_outside_its_folder(folder):
    split_folders(folder, "store/images/{split}/{stem}.png", "store/labels/{split}/{stem}.txt")
    folder.image("store/unrelated.png")
    splits = "train: images/train\nval: images/val\ntest: images/test\n"
    folder.write("project/gpr.yaml", f"path: {folder.root / 'store'}\n{splits}{NAMES}")
    assert list(folder.boxes_in(folder.load("project/gpr.yaml")).values()) == [folder.boxes] * 3


def test_a_copied_dataset_is_read_in_place_of_the_original(folder, tmp_path):
    lists_of_files(folder)
    folder.write("lists/tune.txt", f"{folder.root}/images/b.png")
    folder.write("data.yaml", f"path: {folder.root}\n" + (folder.root / "data.yaml").read_text())
    copy = type(folder)(shutil.copytree(folder.root, tmp_path / "copy"))
    dataset = copy.load()
    assert all(scan.path.is_relative_to(copy.root) for scans in dataset.splits.values() for scan in scans)
    assert dataset.fingerprint == folder.load().fingerprint


def test_a_wrong_path_in_data_yaml_is_not_replaced_by_a_made_split(folder):
    windows_paths(folder)
    folder.write("我的.yml", "train: images/typo\nval: images/q\ntest: images/r\n" + NAMES)
    assert "'images/typo'" in folder.refusal()


def test_a_folder_per_class_names_the_one_yolo_id(folder):
    for name in ("cavity", "pipe"):
        folder.image(f"{name}/1.png")
        folder.write(f"{name}/labels/1.txt", "0 0.25 0.25 0.25 0.25")
    assert [boxes[0][0] for boxes in folder.boxes_in(folder.read()).values()] == ["cavity", "pipe"]
    folder.write("classes.txt", "defect")
    assert folder.read().class_names == ("defect",)


def test_each_folder_uses_its_own_class_list(folder):
    for day, names in (("monday", "crack\nvoid"), ("friday", "void\ncrack")):
        folder.labelled(f"{day}/1.png")
        folder.write(f"{day}/classes.txt", names)
    boxes = folder.boxes_in(folder.read())
    assert (boxes["monday/1.png"][0][0], boxes["friday/1.png"][0][0]) == ("crack", "void")


def test_a_label_whose_image_is_gone_is_named_and_not_given_to_a_namesake(folder):
    for name in ("cavity/1.png", "intact/1.png", "intact/2.png"):
        folder.image(name)
    folder.voc("cavity/xml/1.xml")
    folder.voc("cavity/xml/2.xml")
    dataset = folder.read()
    assert folder.boxes_in(dataset) == {"cavity/1.png": folder.boxes, "intact/1.png": (), "intact/2.png": ()}
    assert "without an image are not used (1): xml/2.xml" in dataset.notes[0]
    assert "background (2)" in dataset.notes[1]


def test_two_images_for_one_label_and_two_labels_for_one_image_are_refused(folder):
    folder.labelled("a.png")
    folder.image("a.jpg")
    folder.labelled("b.png")
    folder.write("old/b.txt", "0 0.5 0.5 0.1 0.1")
    message = folder.refusal()
    assert "could label any of a.jpg, a.png" in message
    assert "gives b.png other boxes" in message


def test_marked_images_are_simulated_or_unreviewed(folder):
    for name, origin in (("a", "simulated"), ("b", "converted"), ("c", "converted")):
        text = PngInfo()
        text.add_text("gpr_lightning", origin)
        folder.image(f"{name}.png", pnginfo=text)
    folder.write("c.txt", "")
    dataset = folder.read()
    assert dataset.simulated
    assert folder.stems_in(dataset) == {"all": ["a", "c"]}


def test_data_yaml_marks_simulated_data_and_runs_nothing(folder, tmp_path):
    folder.labelled("a.png")
    marker = tmp_path / "made"
    folder.write(
        "data.yaml", f"simulated: true\nnames: [no, 01]\ndownload: !!python/object/apply:os.mkdir [{marker}]"
    )
    dataset = folder.read()
    assert (dataset.simulated, dataset.class_names) == (True, ("no", "01"))
    assert not marker.exists()


def test_links_are_followed_but_not_in_circles(folder, tmp_path):
    type(folder)(tmp_path / "disk").labelled("a.png")
    folder.labelled("own/b.png")
    (folder.root / "linked").symlink_to(tmp_path / "disk")
    (folder.root / "own/loop").symlink_to(folder.root)
    assert list(folder.boxes_in(folder.read())) == ["linked/a.png", "own/b.png"]


def test_scans_for_scoring_default_to_test_then_val_then_all(folder):
    folder.labelled("a.png")
    assert folder.stems_in(folder.read(None)) == {"all": ["a"]}
    with pytest.raises(UserError, match="no images for the split test"):
        folder.read("test")
    folder.labelled("val/b.png")
    assert folder.stems_in(folder.read(None)) == {"val": ["b"]}
    folder.labelled("test/c.png")
    assert folder.stems_in(folder.read(None)) == {"test": ["c"]}


def test_a_split_folder_on_its_own_keeps_the_class_names(folder):
    roboflow(folder)
    assert folder.boxes_in(type(folder)(folder.root / "valid").read()) == {"images/b.jpg": folder.boxes}


def test_the_label_of_an_image_called_test_is_no_list_of_images(folder):
    folder.labelled("test.png")
    folder.write("classes.txt", "crack\nvoid")
    assert folder.boxes_in(folder.read(None)) == {"test.png": folder.boxes}


def test_folders_that_cannot_be_trained_on_say_why(folder):
    assert "does not exist" in folder.refusal()
    folder.write("notes.txt", "hello")
    assert "holds no PNG" in folder.refusal()
    folder.image("test/a.png")
    assert "No boxes were found" in folder.refusal()
    folder.yolo("test/a.txt")
    assert "no boxes for train and val" in folder.refusal()
