from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gpr_lightning.data.dataset import Dataset, Scan
from gpr_lightning.data.folds import make_folds
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import DataSettings
from gpr_lightning.sweeps.datasets import Datasets

FRACTIONS = (0.7, 0.15, 0.15)


def pool_of(sites):
    """Sites of one to four scans. One site in six has the rare class, and one in five has no boxes."""
    random, scans = np.random.default_rng(0), []
    for site in range(sites):
        for copy in range(random.integers(1, 5)):
            labels = np.array(
                [] if site % 5 == 4 else [0] * random.integers(1, 4) + [1] * (site % 6 == 0), int
            )
            name, boxes = f"{site}_{copy}.png", np.ones((len(labels), 4), np.float32)
            scans.append(Scan(name, Path(name), 9, 9, boxes, labels, random.bytes(8).hex(), len(scans), site))
    return Dataset(Path("pool"), ("common", "rare"), {"all": scans}, simulated=False, fingerprint="pool")


def names(fold):
    return {split: {scan.name for scan in scans} for split, scans in fold.splits.items()}


@pytest.mark.parametrize("count", [2, 5])
def test_every_image_is_tested_once_and_no_site_straddles(count):
    pool = pool_of(sites=120)
    scans, folds = pool.splits["all"], make_folds(pool, count, FRACTIONS)
    assert Counter(scan for fold in folds for scan in fold.splits["test"]) == Counter(scans)
    assert len({fold.fingerprint for fold in folds}) == count
    boxes = np.bincount(np.concatenate([scan.labels for scan in scans]))
    for fold in folds:
        train, val, test = (fold.splits[split] for split in ("train", "val", "test"))
        assert Counter(train + val + test) == Counter(scans)
        assert sum(len({scan.site for scan in part}) for part in (train, val, test)) == 120
        assert len(val) / len(train + val) == pytest.approx(0.15 / 0.85, abs=0.03)
        tested = np.bincount(np.concatenate([scan.labels for scan in test]))
        assert tested == pytest.approx(boxes / count, rel=0.15)


def test_the_order_of_the_files_plays_no_part():
    pool = pool_of(sites=30)
    backwards = replace(pool, splits={"all": pool.splits["all"][::-1]})
    one, other = (list(map(names, make_folds(each, 3, FRACTIONS))) for each in (pool, backwards))
    assert one == other


def test_too_few_scenes_are_refused_and_a_missing_class_is_named():
    with pytest.raises(UserError, match=r"4 distinct scenes\. Use fewer folds"):
        make_folds(pool_of(sites=5), 5, FRACTIONS)
    assert any("has no box of: rare" in note for note in make_folds(pool_of(sites=12), 3, FRACTIONS)[0].notes)


def test_the_duplicates_of_a_leaky_set_are_tested_once(real_data, tmp_path, capsys):
    datasets, settings = Datasets(), DataSettings(root=real_data / "p-gpr", folds=5)
    folds = [datasets.get(settings.at_fold(fold), tmp_path) for fold in range(5)]
    tested = [scan.pixel_digest for fold in folds for scan in fold.splits["test"]]
    assert len(tested) == len(set(tested)) == 277 - 4
    assert capsys.readouterr().out.count("4 exact duplicates") == 1
