import json

import pytest


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff0 0.25 0.25 0.25 0.25\r\n\r\n1 0.75 0.625 0.5 0.25\r\n",
        " 0\t0.25\t.25  2.5e-1\t0.25 \n1.0 0.75 0.625 0.5 0.25",
        "0 0.125 0.125 0.375 0.125 0.25 0.375\n1 0.75 0.625 0.5 0.25",
        "0 0.25 0.25 0.25 0.25\n1 0.75 0.625 0.5 0.25\n0 0.25 0.25 0.25 0.25",
        "0 0,25 0,25 0,25 0,25\n1,0.75,0.625,0.5,0.25",
    ],
)
def test_yolo_spellings(folder, text):
    folder.image("a.png")
    folder.write("a.txt", text)
    folder.write("classes.txt", "\ufeffcrack \r\nvoid\r\n\r\n")
    assert folder.boxes_in(folder.read()) == {"a.png": folder.boxes}


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("0 0.5 0.5 0.1", "has 4 values"),
        ("0 0.5 0.5 0.1 0.1 0.9", "has 6 values"),
        ("0 0.5 nan 0.1 0.1", "'nan' is not a number"),
        ("0.5 0.5 0.5 0.1 0.1", "not a class id"),
        ("2 0.5 0.5 0.1 0.1", "class id 2 has no name in classes.txt"),
        ("0 64 32 20 10", "not fractions"),
        ("0 0.5 0.5 0 0.1", "is empty"),
        ("0 0.5 0.5 -0.1 0.1", "is inverted"),
        ("0 1.04 0.5 0.1 0.1", "mostly outside"),
    ],
)
def test_bad_yolo_rows_are_all_named(folder, row, fault):
    folder.image("a.png")
    path = folder.write("a.txt", f"{row}\n\n0 0.5 0.5 0.1 0.1\n{row}")
    folder.write("classes.txt", "crack\nvoid")
    _, first, second = folder.refusal().splitlines()
    assert f"{path}, line 1: " in first
    assert f"{path}, line 4: " in second
    assert fault in second


def test_voc_with_decimals_no_size_and_a_box_over_the_edge(folder):
    folder.image("a.png")
    folder.voc("a.xml", [("脱空", " 16.5 ", -2, "130.0", 24)], size=(0, 0))
    dataset = folder.read()
    assert folder.boxes_in(dataset) == {"a.png": (("脱空", 16.5, 0, 128, 24),)}
    assert "clipped at the edge: 1," in dataset.notes[0]


def test_voc_faults_name_their_line(folder):
    for stem in "abcd":
        folder.image(f"{stem}.png")
    folder.voc("a.xml", [folder.boxes[0], ("void", 50, 8, 20, 24)])
    folder.voc("b.xml", size=(256, 128))
    folder.write("c.xml", "<annotation>\n<object></annotation>")
    folder.write("d.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>')
    message = folder.refusal()
    assert "a.xml, line 3: the box from (50, 8) to (20, 24) is inverted" in message
    assert "states 256 × 128 pixels, but the image has 128 × 64" in message
    assert "c.xml, line 2: is not valid XML" in message
    assert "d.xml: defines XML entities" in message


@pytest.mark.parametrize(
    ("annotation", "fault"),
    [
        ({"image_id": 7}, "image_id 7 is not in"),
        ({"category_id": 0}, "category_id 0 is not in"),
        ({"bbox": [1, 2, 3]}, "needs a bbox"),
        ({"bbox": [0.1, 0.1, 0.5, 0.5]}, "smaller than a pixel"),
    ],
)
def test_coco_faults_name_their_annotation(folder, annotation, fault):
    folder.image("a.png")
    good = {"id": 5, "image_id": "0", "category_id": 3.0, "bbox": ["16", 8, 32, 16]}
    folder.coco("coco.json", ["a.png"], annotations=[good, good | annotation])
    _, line = folder.refusal().splitlines()
    assert "coco.json, annotation 2 (id 5): " in line
    assert fault in line


def test_a_labelme_circle_is_not_read_as_two_corners(folder):
    folder.image("a.png")
    shape = {"label": "void", "shape_type": "circle", "points": [[30, 30], [40, 40]]}
    folder.write("a.json", json.dumps({"shapes": [shape]}))
    assert "a.json, shape 1: is of type 'circle'" in folder.refusal()


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("classes.txt", "脱空\n裂缝".encode("gbk"), "not UTF-8"),
        ("classes.txt", "crack\n\nvoid", "line 2: is blank"),
        ("a.txt", "0 0.5 0.5 0.1 0.1".encode("utf-16-le"), "not UTF-8"),
        ("data.yaml", "names: crack void", "`names` is not a list"),
        ("data.yaml", "nc: 3\nnames: [crack, void]", "`nc` is '3'"),
        ("data.yaml", 'names: [crack, void]\npath: "C:\\Users"', "line 2: is not valid YAML"),
        (
            "data.yaml",
            "names:\n  0: crack\n  1: void\n  1: pipe",
            "line 4: is not valid YAML ('1' is given twice)",
        ),
        ("coco.json", '{"images": [],\n}', "is not valid JSON"),
    ],
)
def test_unclear_files_are_refused_by_name(folder, name, content, fault):
    folder.labelled("a.png")
    path = folder.write(name, content)
    message = folder.refusal()
    assert str(path) in message
    assert fault in message


def test_spellings_of_a_class_are_one_and_classes_can_be_merged(folder):
    folder.image("a.png")
    names = ["water pipe", "Water Pipe", "Water  Pipe ", "Void", "cavity"]
    folder.voc("a.xml", [(name, 10 * i, 8, 10 * i + 8, 24) for i, name in enumerate(names)])
    assert folder.read().class_names == ("cavity", "Void", "Water Pipe")
    merged = folder.read(rename={"void": "cavity", "waterpipe": "pipe"})
    assert [box[0] for box in folder.boxes_in(merged)["a.png"]] == ["pipe"] * 3 + ["cavity"] * 2
    assert merged.class_names == ("cavity", "pipe")
    assert "the classes are: cavity, Void, Water Pipe" in folder.refusal(rename={"viod": "cavity"})
