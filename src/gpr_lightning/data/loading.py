"""From a user's folder to a `Dataset` whose splits share no ground."""

import hashlib
import json

from gpr_lightning.data.collection import Collection, read_collection
from gpr_lightning.data.dataset import SPLITS, Dataset, Scan
from gpr_lightning.data.problems import Problems, counted, some_of
from gpr_lightning.data.related.candidates import LandmarkIndex
from gpr_lightning.data.related.grouping import group_scans
from gpr_lightning.data.related.leaks import find_leaks, remove_leaks, warn_of_repeats
from gpr_lightning.data.splitting import divide
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import DataSettings

Splits = dict[str, list[Scan]]


def load_dataset(settings: DataSettings) -> Dataset:
    """The dataset at `settings.root`, with boxes in each of train, val and test."""
    collection, problems = _read_grouped(settings)
    splits = final_splits(collection, settings, problems)
    require_boxes(collection, splits)
    return _dataset(collection, splits, problems)


def load_pool(settings: DataSettings) -> Dataset:
    """Every scan with its group and site, as the one split "all"."""
    collection, problems = _read_grouped(settings)
    return _dataset(collection, {"all": collection.scans}, problems)


def _read_grouped(settings: DataSettings) -> tuple[Collection, Problems]:
    problems, index = Problems(), LandmarkIndex()
    collection = read_collection(settings, problems, index.add)
    problems.raise_errors()
    collection = group_scans(collection, index, settings, problems)
    problems.raise_errors()
    return collection, problems


def load_scans(settings: DataSettings, split: str | None) -> Dataset:
    """One split, or "all", to score a model on. None means the given test, else the given val, else all."""
    if split not in (None, "all", *SPLITS):
        raise UserError(f"There is no split called {split!r}. Choose train, val, test or all.")
    problems = Problems()
    index = LandmarkIndex()
    collection = read_collection(settings, problems, index.add)
    problems.raise_errors()
    given = given_splits(collection)
    split = split or next((name for name in ("test", "val") if given[name]), "all")
    if split == "all":
        scans = collection.scans
    elif split == "test" and given["test"]:
        scans = given["test"]
    else:
        collection = group_scans(collection, index, settings, problems)
        problems.raise_errors()
        scans = final_splits(collection, settings, problems)[split]
    if not scans:
        raise UserError(
            f"{collection.inventory.root} has no images for the split {split}. Choose the split all."
        )
    return _dataset(collection, {split: scans}, problems)


def given_splits(collection: Collection) -> Splits:
    """The folder's own split. Where it only sets val or test aside, the other scans are train."""
    pairs = list(zip(collection.scans, collection.given, strict=True))
    return {split: [scan for scan, given in pairs if split in (given or ("train",))] for split in SPLITS}


def final_splits(collection: Collection, settings: DataSettings, problems: Problems) -> Splits:
    """The given split without its leaks, and with whatever it lacks taken out of train."""
    splits = given_splits(collection)
    leaks = find_leaks(splits, settings.drop_repeats)
    if not settings.keep_leaks:
        splits = remove_leaks(splits, leaks, problems)
        warn_of_repeats(splits, problems)
    elif leaks:
        problems.warn(
            f"data.keep_leaks keeps {counted(len(leaks), 'leak')} between splits: scores will be too high."
        )

    missing = [split for split in ("val", "test") if not splits[split]]
    if missing and splits["train"]:
        shares = {
            s: share for s, share in zip(SPLITS, settings.fractions, strict=True) if s in ("train", *missing)
        }
        parts = divide(splits["train"], shares, len(collection.class_names))
        guards = set(splits["train"]).difference(*parts.values())
        problems.warn_about(
            sorted(scan.path for scan in guards), "Left out as gaps between the splits of a survey"
        )
        splits |= parts
        made = " and ".join(f"{len(splits[split]):,} for {split}" for split in missing)
        problems.warn(
            f"The dataset has no {' or '.join(missing)} split, so images were set aside, "
            f"with copies kept together: {made}, leaving {len(splits['train']):,} for train."
        )
    _warn_of_absent_classes(collection, splits, problems)
    return splits


def _warn_of_absent_classes(collection: Collection, splits: Splits, problems: Problems) -> None:
    present = {
        split: {int(label) for scan in scans for label in scan.labels} for split, scans in splits.items()
    }
    anywhere = set().union(*present.values())
    for split, labels in present.items():
        if labels and (absent := [collection.class_names[label] for label in sorted(anywhere - labels)]):
            problems.warn(f"The {split} split has no box of: {some_of(absent)}.")


def require_boxes(collection: Collection, splits: Splits) -> None:
    root = collection.inventory.root
    labelled = [scan for scan in collection.scans if len(scan.boxes)]
    if not labelled and collection.unreviewed:
        raise UserError(
            f"No boxes were found in {root}: {counted(collection.unreviewed, 'converted image')} without a "
            "label file. Label them, as with LabelImg or CVAT, and save the labels in that folder."
        )
    if not labelled:
        raise UserError(
            f"No boxes were found in {root}. Labels are read from YOLO .txt, Pascal VOC .xml and LabelMe "
            ".json files named like their images, and from COCO .json files. Give the folder above them all."
        )
    if lacking := [split for split in SPLITS if not any(len(scan.boxes) for scan in splits[split])]:
        scenes = counted(len({scan.site for scan in labelled}), "distinct scene")
        if any(scan.stretch for scan in labelled):
            raise UserError(
                f"{root} leaves no boxes for {' and '.join(lacking)}. Each split needs its own stretch of "
                "road with defects, an image's length from the next. Label more images, or convert with "
                "fewer --columns."
            )
        raise UserError(
            f"{root} leaves no boxes for {' and '.join(lacking)}. Its labelled images show {scenes}, "
            "and each split needs its own. Add labelled scans; `gpr-lightning check` shows the details."
        )


def _dataset(collection: Collection, splits: Splits, problems: Problems) -> Dataset:
    digest = hashlib.sha256(json.dumps([collection.class_names, collection.simulated]).encode())
    for split, scans in splits.items():
        for scan in scans:
            entry = [split, scan.name, scan.pixel_digest, scan.boxes.tolist(), scan.labels.tolist()]
            digest.update(json.dumps(entry).encode())
    return Dataset(
        root=collection.inventory.root,
        class_names=collection.class_names,
        splits=splits,
        simulated=collection.simulated,
        fingerprint=digest.hexdigest(),
        notes=tuple(problems.messages("warning")),
        imaging=collection.imaging,
    )
