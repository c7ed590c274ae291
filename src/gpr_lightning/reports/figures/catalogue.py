"""The figures that a report has, in their order, with their captions."""

from collections.abc import Callable
from typing import NamedTuple

from gpr_lightning.reports.figures.curves import draw_precision_recall, draw_training
from gpr_lightning.reports.figures.labels import draw_labels
from gpr_lightning.reports.figures.mistakes import draw_confusion, draw_widths
from gpr_lightning.reports.figures.scans import draw_detections, draw_worst
from gpr_lightning.reports.figures.scores import draw_bars, draw_differences, draw_speed
from gpr_lightning.reports.figures.style import Drawing
from gpr_lightning.reports.notes import speed_note
from gpr_lightning.reports.study import Study, Variant


class Entry(NamedTuple):
    name: str  # of its files
    title: str
    caption: str
    draw: Callable[[Study], Drawing]


def catalogue(study: Study) -> list[Entry]:
    """`study` has a finished row."""
    several = len(study.drawn) > 1
    repeated = any(len(row.runs) > 1 for row in study.drawn)
    mean = " Averaged over each row's runs." * repeated
    first = " From each row's first run." * repeated
    comparisons = [
        Entry(
            "bars",
            "The table as bars",
            "Scores in percent. Hatched bars are size and speed, each as a share of its largest value.",
            draw_bars,
        ),
        Entry(
            "differences",
            "Differences from the reference",
            "A difference counts only if its 95% interval leaves out zero.",
            draw_differences,
        ),
        Entry(
            "speed",
            "Accuracy against speed",
            "Lines show the standard deviation over seeds. " * repeated + speed_note(study),
            draw_speed,
        ),
    ]
    entries = [
        *comparisons * several,
        Entry(
            "precision-recall",
            "Precision and recall",
            f"On the test images at IoU 0.5. The area under a curve is its AP.{mean}",
            draw_precision_recall,
        ),
        Entry(
            "training",
            "Training",
            "The weights that did best on validation were kept and tested."
            + " Networks of different families have different losses." * several
            + mean,
            draw_training,
        ),
        Entry(
            "confusion",
            "Confusion",
            "Test boxes at IoU 0.5 and the threshold chosen on validation, as a share of their column and as "
            "a count. The background row holds the misses, and the background column the false alarms."
            + " Summed over each row's runs."
            * repeated,
            draw_confusion,
        ),
        Entry(
            "widths",
            "AP by box width",
            f"Each range holds about a quarter of the test labels.{mean}",
            draw_widths,
        ),
        Entry(
            "labels",
            "Labels",
            "The boxes of all splits. The shapes and points are a sample if there are many.",
            lambda study: draw_labels(study.drawn[0].runs[0].dataset),
        ),
        Entry(
            "detections",
            "Detections",
            f"Test scans of each class, chosen without regard to any result.{first}",
            draw_detections,
        ),
        Entry(
            "worst",
            "The worst misses and false alarms",
            "Framed in red: the labels found with the lowest score or not at all, and the most confident "
            "detections with no label of their class at IoU 0.5. Some may be faults in the labels."
            + f" From {study.best.label}, the best row on validation."
            * several,
            draw_worst,
        ),
        Entry(
            "grad-cam",
            "Grad-CAM",
            "Where the maps that the head reads raise the scores of its detections, summed over its "
            f"levels. Each picture has its own scale. Grad-CAM averages its gradients over the picture, "
            f"so it can also light places that no detection used.{first}",
            _draw_grad_cam,
        ),
    ]
    with_oem = [row for row in study.drawn if "mask_coverage" in row.runs[0].metrics]
    if with_oem:
        caption = "One input tile through the OEM in its default reading. The weights average 1."
        entries.append(Entry("oem", "The OEM, step by step", caption, lambda s: _draw_oem(s, with_oem[0])))
    return entries


def _draw_grad_cam(study: Study) -> Drawing:
    from gpr_lightning.reports.figures.inside import draw_grad_cam  # PyTorch loads only for these two

    return draw_grad_cam(study)


def _draw_oem(study: Study, row: Variant) -> Drawing:
    from gpr_lightning.reports.figures.inside import draw_oem_tile

    return draw_oem_tile(study, row)
