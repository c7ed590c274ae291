"""How often the tables' verdicts are wrong, and how large a gap they find, on simulated detectors.

    python benchmarks/verdict_calibration.py [--tables 1000] [--only SCENARIO ...]

A detector gives each label a confidence: its skill, plus the label's ease, plus luck. The luck comes from the
seed, from the site and from the label, and a model has its own good and bad sites whatever the seed.
Everything after the matching is the package's own code.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpr_lightning.data.dataset import Scan
from gpr_lightning.evaluation.coco_matching import UNMATCHED, Matches, Objects
from gpr_lightning.evaluation.comparison import Comparison, Evidence, compare
from gpr_lightning.evaluation.resampling import Resampling
from gpr_lightning.evaluation.weighted_ap import weighted_map
from gpr_lightning.inference.detections import Detections

SKILL = 2.6  # gives an mAP@0.5 near the papers'
LABELS_PER_SITE = 2.5
TESTS_PER_GAP = 60
SKILL_GAPS = np.array([0.3, 0.5, 0.75, 1.0, 1.3, 1.6, 2.0, 2.5, 3.0, 4.0])


class Scenario(NamedTuple):
    sites: int = 81
    scans_per_site: int = 1  # copies of each other
    seeds: int = 3
    rows: int = 10
    seed_luck: float = 0.1  # in skill, which has the unit of a false alarm's spread of confidence
    last_row_luck: float = 1.0  # a factor on `seed_luck`
    taste: float = 0.2  # how far models differ in the sites that suit them


SCENARIOS = {
    "81 scans, 10 rows": Scenario(),
    "210 scans, 8 rows": Scenario(sites=210, rows=8),
    "5 scans": Scenario(sites=5),
    "20 sites of 4 copies": Scenario(sites=20, scans_per_site=4),
    "2 rows": Scenario(rows=2),
    "unsteady training": Scenario(seed_luck=0.4),
    "unsteady training, 2 rows": Scenario(seed_luck=0.4, rows=2),
    "one row 4 times as unsteady": Scenario(last_row_luck=4),
    "models suit different scans": Scenario(taste=0.8),
    "5 seeds": Scenario(seeds=5),
}


class TestSet:
    def __init__(self, scenario: Scenario, random: np.random.Generator) -> None:
        self.scenario, self.random = scenario, random
        counts = 1 + random.poisson(LABELS_PER_SITE - 1, scenario.sites)
        self.sites = np.repeat(np.arange(scenario.sites), counts)
        self.ease = self._luck(0.5, 0.7)
        self.labels = random.integers(2, size=len(self.sites))
        self.scans = [
            Scan(f"{site}-{copy}", Path(), 1, 1, np.zeros((0, 4)), np.zeros(0), site=site)
            for copy in range(scenario.scans_per_site)
            for site in range(scenario.sites)
        ]
        self.resampling = Resampling([self.scans])

    def _luck(self, of_site: float, of_label: float) -> np.ndarray:
        by_site = self.random.normal(0, of_site, self.scenario.sites)
        return by_site[self.sites] + self.random.normal(0, of_label, len(self.sites))

    def evidence(self, skill: float, seed_luck: float) -> Evidence:
        ease = self.ease + self._luck(self.scenario.taste, 0)
        runs = [
            self._detect(ease + self.random.normal(skill, seed_luck) + self._luck(0.2, 0.5))
            for _ in range(self.scenario.seeds)
        ]
        seeds = [weighted_map(run, np.ones((len(self.scans), 1)), [0])[0] for run in runs]
        return Evidence(np.array(seeds), np.mean([self.resampling.scores([run], "map50") for run in runs], 0))

    def _detect(self, confidences: np.ndarray) -> Matches:
        """A detection on every label, and three times as many false alarms. Copies get the same ones."""
        count, copies = len(confidences), self.scenario.scans_per_site
        shifts = np.arange(copies)[:, None] * self.scenario.sites
        scores = np.tile(np.r_[confidences, self.random.normal(size=3 * count)], copies)
        scans = (np.tile(self.sites, 4) + shifts).ravel()
        taken = np.tile(np.r_[np.arange(count), np.full(3 * count, UNMATCHED)], copies)
        found = Detections(np.zeros((len(scores), 4)), scores, np.tile(self.labels, 4 * copies))
        objects = Objects(np.zeros((0, 4)), np.tile(self.labels, copies), (self.sites + shifts).ravel())
        order = np.argsort(-scores, kind="stable")
        return Matches(found[order], scans[order], taken[order, None], objects)


class Tables:
    """Tables of equal models. Each set of models makes one table for each choice of the reference row."""

    def __init__(self, scenario: Scenario, count: int) -> None:
        random = np.random.default_rng(0)
        self.last_luck = scenario.seed_luck * scenario.last_row_luck
        lucks = [scenario.seed_luck] * (scenario.rows - 1) + [self.last_luck]
        self.tests = [TestSet(scenario, random) for _ in range(count // scenario.rows)]
        self.models = [[test.evidence(SKILL, luck) for luck in lucks] for test in self.tests]

    def false_verdict_rate(self) -> float:
        tables = [
            _against(test, models, reference)
            for test, models in zip(self.tests, self.models, strict=True)
            for reference in range(len(models))
        ]
        return float(np.mean([any(row.verdict != "not distinguishable" for row in rows) for rows in tables]))

    def detection(self, skill_gap: float) -> tuple[float, float]:
        """How often a last row that lacks `skill_gap` is called worse, and its mean loss of mAP@0.5."""
        comparisons = []
        for test, models in zip(self.tests[:TESTS_PER_GAP], self.models, strict=False):
            rows = [*models[:-1], test.evidence(SKILL - skill_gap, self.last_luck)]
            comparisons += [_against(test, rows, reference)[-1] for reference in range(len(rows) - 1)]
        found = np.mean([comparison.verdict == "worse" for comparison in comparisons])
        return float(found), -float(np.mean([comparison.difference for comparison in comparisons]))

    def detectable_gap(self) -> float:
        """The loss of mAP@0.5 that is found 80% of the time, or NaN if none is."""
        below = (0.0, 0.0)
        for skill_gap in SKILL_GAPS:
            above = self.detection(skill_gap)
            if above[0] >= 0.8:
                return float(np.interp(0.8, *zip(below, above, strict=True)))
            below = above
        return float("nan")


def _against(test: TestSet, models: list[Evidence], reference: int) -> list[Comparison]:
    others = models[:reference] + models[reference + 1 :]
    return compare(others, models[reference], test.resampling.groups, len(others))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=SCENARIOS)
    options = parser.parse_args()
    print("| Scenario | mAP@0.5 ± seeds | Tables with a false verdict | Gap found 80% of the time |")
    for name in options.only:
        tables = Tables(SCENARIOS[name], options.tables)
        scores = 100 * np.array([models[0].seeds for models in tables.models])
        usual = f"{scores.mean():.0f} ± {np.sqrt(scores.var(axis=1, ddof=1).mean()):.1f}"
        rate, gap = tables.false_verdict_rate(), 100 * tables.detectable_gap()
        print(f"| {name} | {usual} | {rate:.1%} | {gap:.0f} |", flush=True)
