import cv2
import numpy as np
import pytest

from gpr_lightning.data.related.sibling_names import sibling_keys

WIDTH, HEIGHT = 384, 96


def rolled_unevenly(pixels):
    """The same ground under a survey wheel that slips."""
    ys, xs = np.indices(pixels.shape, np.float32)
    return cv2.remap(pixels, xs + np.sin(xs / 20), ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


COPIES = {
    "identical": lambda a: a,
    "jpeg": lambda a: cv2.imdecode(cv2.imencode(".jpg", a, [cv2.IMWRITE_JPEG_QUALITY, 40])[1], 0),
    "mirrored": lambda a: a[:, ::-1],
    "noised": lambda a: np.clip(a + np.random.default_rng(0).normal(0, 12, a.shape), 0, 255).astype(np.uint8),
    "brightened": lambda a: (255 * (a / 255) ** 0.7).astype(np.uint8),
    "cropped": lambda a: a[9:85, 101:260],
    "zoomed": lambda a: cv2.resize(a[8:-8, 30:-34], (WIDTH, HEIGHT)),
    "enlarged": lambda a: cv2.resize(a[20:80, 70:310], (WIDTH, HEIGHT)),
    "stretched": lambda a: cv2.resize(a, (160, 160), interpolation=cv2.INTER_AREA),
}


@pytest.fixture
def split_set(folder, ground):
    """Unrelated scans that share strong bands, four to a split."""
    for seed in range(12):
        folder.labelled(f"{('train', 'val', 'test')[seed // 4]}/{seed:02}.png", ground(seed, WIDTH, HEIGHT))
    folder.write("classes.txt", "crack\nvoid")
    return folder


def sizes(dataset):
    return [len(scans) for scans in dataset.splits.values()]


def test_shared_bands_are_no_leak(split_set):
    dataset = split_set.load()
    assert dataset.notes == ()
    assert len({scan.site for scans in dataset.splits.values() for scan in scans}) == 12


@pytest.mark.parametrize("alter", COPIES.values(), ids=COPIES)
def test_a_copy_of_a_test_image_is_left_out_of_training(split_set, ground, alter):
    split_set.labelled("train/other.png", alter(ground(8, WIDTH, HEIGHT)))
    dataset = split_set.load()
    assert sizes(dataset) == [4, 4, 4]
    assert dataset.notes == ("Left 1 image out of train for having a twin in test: train/other.png.",)


def test_overlapping_stretches_leave_training_and_validation_but_not_test(split_set, ground):
    survey = ground(99, 1000, HEIGHT)
    for name, start in (("train/x", 0), ("val/y", 290), ("test/z", 580)):
        split_set.labelled(f"{name}.png", survey[:, start : start + WIDTH])
    dataset = split_set.load()
    assert sizes(dataset) == [4, 4, 5]
    assert split_set.stems_in(split_set.read("val"))["val"] == split_set.stems_in(dataset)["val"]
    kept = split_set.load(keep_leaks=True)
    assert sizes(kept) == [5, 5, 5]
    assert "scores will be too high" in kept.notes[0]


def test_a_repeated_pass_is_reported_and_dropped_on_request(split_set, ground):
    split_set.labelled("train/again.png", rolled_unevenly(ground(8, WIDTH, HEIGHT)))
    dataset = split_set.load()
    assert sizes(dataset) == [5, 4, 4]
    assert "data.drop_repeats=true" in dataset.notes[0]
    assert sizes(split_set.load(drop_repeats=True)) == [4, 4, 4]


def test_an_image_listed_for_two_splits_stays_in_the_later(split_set):
    split_set.write("data.yaml", "train: [train, val/04.png]\nval: val\ntest: test\n")
    assert sizes(split_set.load()) == [4, 4, 4]


def test_the_users_groups_count_as_copies(split_set, tmp_path):
    table = tmp_path / "groups.csv"
    table.write_text(
        "\ufeffImage;Group\r\ntrain\\00.png;road A\r\n01;Road\xa0A\r\n08.png;road A\r\n;\r\n", "utf-8"
    )
    assert sizes(split_set.load(groups=table)) == [2, 4, 4]
    table.write_text("group,image\na,77.png")
    assert "line 2: '77.png' is not in the dataset" in split_set.refusal(groups=table)
    assert sizes(split_set.load(group_pattern=r"(\d)\.png")) == [2, 4, 4]
    assert "matches no image" in split_set.refusal(group_pattern="road")


@pytest.mark.parametrize(
    ("names", "together"),
    [
        (["train/images/7_jpg.rf.1f3a.jpg", "valid/images/7_jpg.rf.99c0.jpg"], True),
        (["train/7_aug_2.png", "test/7.png"], True),
        (["7_flip_rot90.png", "7 - Copy (2).png"], True),
        (["cavity/7_aug_1.png", "intact/7_aug_2.png"], False),
        (["train/7.png", "test/7.png"], False),
        (["train/7_aug_1.png", "test/7_aug_1.png"], False),
        (["line_1.png", "line_2.png"], False),
        (["road_aug_2023.png", "road_aug_2024.png"], False),
    ],
)
def test_sibling_names(names, together):
    first, second = sibling_keys(names)
    assert (first is not None and first == second) == together
