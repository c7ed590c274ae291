import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from gpr_lightning.data.dataset import Scan
from gpr_lightning.evaluation.coco_matching import match
from gpr_lightning.evaluation.comparison import Evidence, compare
from gpr_lightning.evaluation.mistakes import confusion_matrix, map_by_width, worst_false_alarms, worst_misses
from gpr_lightning.evaluation.resampling import LEVELS, Resampling
from gpr_lightning.evaluation.scores import score
from gpr_lightning.evaluation.weighted_ap import weighted_map
from gpr_lightning.inference.detections import Detections

CALIBRATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/verdict_calibration.py"))


def crowded_split(seed, count=12):
    """Overlapping labels with several loose boxes each, an empty scan, and one over COCO's limit."""
    random, scans, predictions = np.random.default_rng(seed), [], []
    for index in range(count):
        corners = random.uniform(0, 40, (index % 6, 2))
        boxes = np.c_[corners, corners + random.uniform(20, 40, corners.shape)].astype(np.float32)
        labels = random.choice(3, len(boxes), p=[0.6, 0.35, 0.05])
        scans.append(Scan(f"{index}.png", Path(), 100, 100, boxes, labels))
        sources = random.integers(len(boxes) + 1, size=500 if index == 5 else 9)
        guesses = np.r_[boxes, [[50, 50, 90, 90]]][sources] + random.normal(0, 2.5, (len(sources), 4))
        classes = np.r_[labels, 0][sources]
        predictions.append(
            Detections(guesses.astype(np.float32), random.random(len(sources), np.float32), classes)
        )
    return predictions, scans


@pytest.mark.parametrize("seed", range(3))
def test_weights_give_what_torchmetrics_gives_for_repeated_scans(seed):
    predictions, scans = crowded_split(seed)
    weights = np.c_[np.ones(12), np.random.default_rng(seed).multinomial(12, [1 / 12] * 12, 3).T]
    matches = match(predictions, scans)
    for column, counts in enumerate(weights.T.astype(int)):
        drawn = np.repeat(np.arange(12), counts)
        expected = score([predictions[i] for i in drawn], [scans[i] for i in drawn], "abc", 0.5)
        for metric, levels in LEVELS.items():
            assert weighted_map(matches, weights, levels)[column] == pytest.approx(expected[metric], abs=1e-6)


def test_a_draw_without_labels_has_no_score_and_no_detections_score_zero():
    predictions, scans = crowded_split(0, count=2)
    nothing = match([found[:0] for found in predictions], scans)
    np.testing.assert_equal(weighted_map(nothing, np.eye(2), [0]), [np.nan, 0])


@pytest.mark.parametrize("kind", ["site", "group"])
def test_copies_of_a_scan_add_no_certainty(kind):
    predictions, scans = crowded_split(0)

    def draws(copies, **related):
        repeated = [
            replace(scan, name=f"{copy}/{scan.name}", **dict.fromkeys(related, index))
            for copy in range(copies)
            for index, scan in enumerate(scans)
        ]
        return Resampling([repeated]).scores([match(predictions * copies, repeated)], "map50")

    np.testing.assert_allclose(draws(4, **{kind: True}), draws(1))
    assert draws(4).std() < 0.7 * draws(1).std()


def test_with_equal_spreads_and_no_variation_over_scans_the_interval_is_students():
    seeds, steady = np.array([0.8, 0.86, 0.82]), np.zeros(9)
    for planned in (1, 9):
        expected = stats.ttest_ind(seeds + 0.1, seeds).confidence_interval(1 - 0.05 / planned)
        (comparison,) = compare([Evidence(seeds + 0.1, steady)], Evidence(seeds, steady), 80, planned)
        assert comparison.interval == pytest.approx(expected)


def test_seeds_that_agree_by_luck_earn_no_verdict_and_unsteady_ones_widen_their_own_interval():
    spreads = [0.0001, 0.0001, *[0.02] * 7, 0.08]
    reference, *rows = (Evidence(0.8 + spread * np.arange(-1, 2), np.zeros(9)) for spread in spreads)
    lucky, usual, *_, unsteady = compare(rows, reference, 80, 9)
    assert 0.02 < lucky.margin == usual.margin < unsteady.margin / 3


def test_only_the_scans_luck_that_two_models_do_not_share_widens_the_interval():
    seeds, (shared, own) = np.array([0.8, 0.801, 0.802]), np.random.default_rng(0).normal(0, 0.05, (2, 300))
    rows = [(seeds + 0.03, shared), (seeds - 0.03, shared), (seeds + 0.03, own), (seeds[:1] + 0.1, shared)]
    rows, reference = [Evidence(*row) for row in rows], Evidence(seeds, shared)
    verdicts = [row.verdict for row in compare(rows, reference, 80, 4)]
    assert verdicts == ["better", "worse", "not distinguishable", None]
    assert {row.verdict for row in compare(rows, reference, 4, 4)} == {None}


def test_models_that_find_nothing_are_not_distinguishable():
    nothing = Evidence(np.zeros(3), np.zeros(9))
    assert compare([nothing], nothing, 80, 9)[0].verdict == "not distinguishable"


def test_equal_models_rarely_get_a_verdict_and_a_large_gap_usually_does():
    scenario = CALIBRATION["Scenario"](sites=20, scans_per_site=2, rows=5, taste=0.8)
    tables = CALIBRATION["Tables"](scenario, count=200)
    assert tables.false_verdict_rate() <= 0.05
    assert tables.detection(skill_gap=2.5)[0] >= 0.8


def test_the_mistakes_of_a_small_example():
    def boxes(*spans):
        return np.array([[left, 0, right, 10] for left, right in spans], float)

    scan = Scan("", Path(), 500, 10, boxes((0, 10), (20, 30), (40, 90), (100, 160)), np.array([0, 0, 0, 1]))
    # Right; the wrong class; right but too faint; on nothing. The last label is not found at all.
    guesses = boxes((0, 10), (20, 30), (40, 90), (300, 400))
    found = Detections(guesses, np.array([0.9, 0.8, 0.2, 0.7]), np.array([0, 1, 0, 0]))
    assert confusion_matrix([found[found.scores > 0.5]], [scan], 2).tolist() == [
        [1, 0, 1],
        [1, 0, 0],
        [1, 1, 0],
    ]
    matches = match([found], [scan])
    assert worst_misses(matches, 0.5).tolist() == [3, 1, 2]
    assert matches.found.scores[worst_false_alarms(matches, 0.5)].tolist() == [0.8, 0.7]
    np.testing.assert_allclose(map_by_width(matches, np.array([30, 200])), [51 / 101, 0.25, np.nan])
