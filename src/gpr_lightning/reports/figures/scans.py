"""Test scans with their labels and detections."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.lines import Line2D

from gpr_lightning.data.boxes import shift_boxes
from gpr_lightning.data.dataset import Scan
from gpr_lightning.evaluation.mistakes import worst_false_alarms, worst_misses
from gpr_lightning.reports.figures.gallery import DASHES, Mark, Panel, gallery
from gpr_lightning.reports.figures.style import OTHER_CLASSES, Drawing, main_classes, styled
from gpr_lightning.reports.results import Result
from gpr_lightning.reports.study import Study

MAX_ASPECT = 3.0
MISTAKES_SHOWN = 6
MISTAKE_COLOUR = "#FF2020"


class View(NamedTuple):
    """A stretch of a test scan that is short enough to see."""

    position: int  # in the test split
    scan: Scan
    left: int
    pixels: np.ndarray
    colours: dict[int, str]

    @property
    def right(self) -> int:
        return self.left + self.pixels.shape[1]

    def marks(self, boxes: np.ndarray, labels: np.ndarray, scores: np.ndarray | None = None) -> list[Mark]:
        return [
            Mark(
                box,
                self.colours.get(labels[i], OTHER_CLASSES),
                tag="" if scores is None else f"{scores[i]:.2f}",
            )
            for i, box in enumerate(shift_boxes(boxes, -self.left, 0))
            if box[2] > 0 and box[0] < self.pixels.shape[1]
        ]

    def labelled(self) -> list[Mark]:
        return self.marks(self.scan.boxes, self.scan.labels)

    def detected(self, run: Result) -> list[Mark]:
        found = run.detections[self.position]
        return self.marks(found.boxes, found.labels, found.scores)


def view_around(study: Study, run: Result, index: int, box: np.ndarray, aspect: float) -> View:
    scan = run.scans[index]
    width = min(scan.width, round(max(aspect * scan.height, 1.2 * (box[2] - box[0]))))
    left = int(np.clip((box[0] + box[2] - width) / 2, 0, scan.width - width))
    return View(index, scan, left, study.image(scan)[:, left : left + width], main_classes(run.dataset))


def example_views(study: Study) -> tuple[list[View], int, float]:
    """Views of each class in turn, chosen without regard to any score, and the grid that suits them."""
    run, panels = study.drawn[0].runs[0], len(study.drawn) + 1
    aspect = _usual_aspect(run.scans)
    columns = min(panels, 3 if aspect > 2 else 5)
    count = 4 if panels <= columns else 2
    shuffled = sorted(enumerate(run.scans), key=lambda item: item[1].pixel_digest)
    views: dict[int, View] = {}
    for label in list(main_classes(run.dataset)) * count:
        unused = ((index, scan) for index, scan in shuffled if index not in views and label in scan.labels)
        if len(views) < count and (chosen := next(unused, None)):
            index, scan = chosen
            views[index] = view_around(study, run, index, scan.boxes[scan.labels == label][0], aspect)
    return list(views.values()), columns, aspect


def example_gallery(
    study: Study, views: Sequence[View], panels: Sequence[Sequence[Panel]], columns: int, aspect: float
) -> Drawing:
    """Each view with its labels, followed by its `panels`."""
    groups = [
        [Panel(f"Labels: {view.scan.name}", view.pixels, view.labelled()), *others]
        for view, others in zip(views, panels, strict=True)
    ]
    if len(groups[0]) == 2 and aspect <= 2:  # two pairs to a line, or they would be huge
        groups, columns = [[panel for group in groups for panel in group]], 4
    return _with_class_key(gallery(groups, columns, aspect, simulated=study.simulated), study)


@styled
def draw_detections(study: Study) -> Drawing:
    """The labels beside what each row's first run detects at its own threshold."""
    views, columns, aspect = example_views(study)
    panels = [[Panel(row.label, v.pixels, v.detected(row.runs[0])) for row in study.drawn] for v in views]
    return example_gallery(study, views, panels, columns, aspect)


@styled
def draw_worst(study: Study) -> Drawing:
    """The worst misses and false alarms of the first run of the row that is best on validation."""
    run = study.best.runs[0]
    matches, names, aspect = run.matches, run.dataset.class_names, min(_usual_aspect(run.scans), 2.0)
    objects, found = matches.objects, matches.found

    def panel(caption: str, index: int, box: np.ndarray) -> Panel:
        view = view_around(study, run, index, box, aspect)
        ring = shift_boxes(box, -view.left, 0) + np.array([-1, -1, 1, 1]) * view.scan.height / 30
        labelled = [mark._replace(dashed=True) for mark in view.labelled()]
        marks = [*view.detected(run), *labelled, Mark(ring, MISTAKE_COLOUR)]
        return Panel(f"{caption}: {view.scan.name.rpartition('/')[2]}", view.pixels, marks)

    misses = [
        panel(f"Missed {names[objects.labels[i]]}", objects.scans[i], objects.boxes[i])
        for i in worst_misses(matches, run.threshold)[:MISTAKES_SHOWN]
    ]
    alarms = [
        panel(f"False {names[found.labels[i]]}", matches.scans[i], found.boxes[i])
        for i in worst_false_alarms(matches, run.threshold)[:MISTAKES_SHOWN]
    ]
    blank = np.full((1, 1), 255, np.uint8)
    groups = [misses or [Panel("No label was missed", blank)], alarms or [Panel("No false alarm", blank)]]
    return _with_class_key(gallery(groups, 3, aspect, simulated=study.simulated), study, both_kinds=True)


def _usual_aspect(scans: Sequence[Scan]) -> float:
    return float(np.clip(np.median([scan.width / scan.height for scan in scans]), 1, MAX_ASPECT))


def _with_class_key(figure: Drawing, study: Study, *, both_kinds: bool = False) -> Drawing:
    dataset = study.drawn[0].runs[0].dataset
    classes = main_classes(dataset)
    lines = [Line2D([], [], color=colour) for colour in classes.values()]
    names = [dataset.class_names[label] for label in classes]
    if both_kinds:
        lines += [Line2D([], [], color="grey", linestyle=style) for style in (DASHES, "-")]
        names += ["label", "detection"]
    figure.key(lines, names)
    return figure
