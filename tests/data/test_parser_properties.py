"""Label files of any content are read correctly or refused with a message."""

import contextlib
import json
from xml.sax.saxutils import escape

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gpr_lightning.errors import UserError

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def spans(length):
    return st.lists(st.integers(0, length), min_size=2, max_size=2, unique=True).map(sorted)


corners = st.builds(lambda x, y: (x[0], y[0], x[1], y[1]), spans(128), spans(64))
names = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=6) | st.dictionaries(names, inner), max_leaves=8
)


def write_yolo(folder, name, boxes):
    rows = [
        f"0 {(x0 + x1) / 256} {(y0 + y1) / 128} {(x1 - x0) / 128} {(y1 - y0) / 64}"
        for x0, y0, x1, y1 in boxes
    ]
    folder.write("classes.txt", name)
    return folder.write("a.txt", "\n".join(rows))


def write_voc(folder, name, boxes):
    return folder.voc("a.xml", [(escape(name), *box) for box in boxes])


def write_coco(folder, name, boxes):
    entries = [
        {"image_id": 0, "category_id": 1, "bbox": [x0, y0, x1 - x0, y1 - y0]} for x0, y0, x1, y1 in boxes
    ]
    return folder.coco("coco.json", ["a.png"], annotations=entries, categories=[{"id": 1, "name": name}])


def write_labelme(folder, name, boxes):
    shapes = [{"label": name, "shape_type": "rectangle", "points": [box[2:], box[:2]]} for box in boxes]
    return folder.write("a.json", json.dumps({"shapes": shapes, "imageWidth": 128, "imageHeight": 64}))


def write_data_yaml(folder, name, boxes):
    write_yolo(folder, "unused", boxes)
    text = f"path: .\ntest: [.]\nnc: 1\nnames:\n  0: {json.dumps(name, ensure_ascii=False)}\n"
    return folder.write("data.yaml", text)


WRITERS = [write_yolo, write_voc, write_coco, write_labelme, write_data_yaml]


def assert_valid_or_refused(folder):
    with contextlib.suppress(UserError):
        dataset = folder.read()
        (scan,) = dataset.splits["all"]
        assert np.all((scan.boxes >= 0) & (scan.boxes <= [128, 64, 128, 64]))
        assert np.all(scan.boxes[:, 2:] > scan.boxes[:, :2])
        assert np.all(scan.labels < len(dataset.class_names))


@pytest.mark.parametrize("write", WRITERS)
@seeded
@given(name=names, boxes=st.lists(corners, min_size=1, max_size=4, unique=True))
def test_written_boxes_are_read_back(folder, write, name, boxes):
    folder.image("a.png")
    write(folder, name, boxes)
    assert folder.boxes_in(folder.read()) == {"a.png": tuple((name, *box) for box in boxes)}


@pytest.mark.parametrize("write", WRITERS)
@seeded
@given(
    place=st.floats(0, 1),
    removed=st.integers(0, 4),
    inserted=st.binary(max_size=3) | st.text('0123456789-e.,:[]{}<>"&*\\ \n', max_size=4).map(str.encode),
)
def test_damaged_files(folder, write, place, removed, inserted):
    folder.image("a.png")
    path = write(folder, "void", [(16, 8, 48, 24), (64, 32, 128, 48)])
    content = path.read_bytes()
    start = int(place * len(content))
    path.write_bytes(content[:start] + inserted + content[start + removed :])
    assert_valid_or_refused(folder)


@pytest.mark.parametrize("write", [write_coco, write_labelme])
@seeded
@given(data=st.data(), value=values)
def test_json_with_any_value_anywhere(folder, write, data, value):
    folder.image("a.png")
    path = write(folder, "void", [(16, 8, 48, 24)])
    document = node = json.loads(path.read_bytes())
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not isinstance(node[key], list | dict) or data.draw(st.integers(0, 3)) == 3:
            break
        node = node[key]
    node[key] = value
    path.write_text(json.dumps(document))
    assert_valid_or_refused(folder)
