from pathlib import Path

from gpr_lightning.data.audit import audit_dataset
from gpr_lightning.data.loading import load_dataset
from gpr_lightning.settings.data import DataSettings


def test_p_gpr_loses_exactly_its_four_duplicates(real_data):
    audit = audit_dataset(DataSettings(root=real_data / "p-gpr"))
    summary = audit.summary()
    assert (summary["images"], summary["boxes"]) == (277, {"steel": 1123, "pipe": 381})
    assert [len({Path(name).stem for name in leak}) for leak in summary["leaks"]] == [1] * 4
    used = {scan for scans in audit.splits.values() for scan in scans}
    assert [scan.name for scan in audit.collection.scans if scan not in used] == [
        "train/images/AIR_0983.png",
        "train/images/AIR_1017.png",
        "train/images/AIR_1029.png",
        "val/images/AIR_0999.png",
    ]


def test_cavities_keeps_its_split(real_data):
    summary = audit_dataset(DataSettings(root=real_data / "cavities")).summary()
    assert (summary["boxes"], summary["background_images"]) == ({"cavities": 86, "Utility": 169}, 75)
    assert [split["images"] for split in summary["splits"].values()] == [176, 55, 54]


def test_published_cavities_are_grouped_by_scene(real_data):
    dataset = load_dataset(DataSettings(root=real_data / "cavities-as-published"))
    assert dataset.class_names == ("cavities", "Utility")
    same = {"cavities/9": "cavities/8", "cavities/22": "cavities/17", "utilities/033": "utilities/027"}
    found = set()
    for split, scans in dataset.splits.items():
        for scan in scans:
            original = scan.name.removeprefix("augmented_").partition("_aug_")[0]
            found.add((same.get(original, original), scan.site, split))
    assert len(found) == len({scene for scene, _, _ in found}) == len({site for _, site, _ in found}) == 12
