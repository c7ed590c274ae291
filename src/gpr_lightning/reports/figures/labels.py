"""What a dataset's labels look like."""

import numpy as np
from matplotlib.collections import PolyCollection

from gpr_lightning.data.boxes import box_sizes
from gpr_lightning.data.dataset import Dataset
from gpr_lightning.evaluation.coco_matching import all_objects
from gpr_lightning.reports.figures.style import Drawing, main_classes, short, styled

MAX_POINTS = 2000
MAX_OUTLINES = 200
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


@styled
def draw_labels(dataset: Dataset) -> Drawing:
    """Boxes per class, their shapes, their centres and their width against height, over all splits."""
    scans = [scan for split in dataset.splits.values() for scan in split]
    objects, classes = all_objects(scans), main_classes(dataset)
    figure = Drawing(4.4, simulated=dataset.simulated)
    counts, shapes, places, sizes = figure.panels(4, 2)

    names = [short(dataset.class_names[label], 20) for label in classes]
    totals = np.bincount(objects.labels)[list(classes)]
    counts.bar_label(counts.barh(range(len(names)), totals, color=list(classes.values())), padding=2)
    counts.set_yticks(range(len(names)), names)
    counts.set(xlabel=f"Boxes in {len(scans):,} scans", xlim=(0, 1.15 * totals.max()))
    counts.invert_yaxis()

    sample = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(objects.labels, list(classes))))[
        :MAX_POINTS
    ]
    boxes, colours = objects.boxes[sample], [classes[label] for label in objects.labels[sample]]
    outlines = box_sizes(boxes[:MAX_OUTLINES])[:, None] * _CORNERS
    shapes.add_collection(PolyCollection(list(outlines), facecolors="none", edgecolors=colours, lw=0.3))
    shapes.autoscale_view()
    shapes.set(xlabel="Across, from the box's centre (px)", ylabel="Down (px)")

    extents = np.array([(scan.width, scan.height) for scan in scans])[objects.scans[sample]]
    across, down = ((boxes[:, :2] + boxes[:, 2:]) / 2 / extents).T
    places.scatter(across, down, s=5, c=colours, lw=0, alpha=0.7)
    places.set(xlabel="Centre, as a share of the scan's length", ylabel="Share of its height")
    places.set(xlim=(0, 1), ylim=(1, 0))
    widths, heights = box_sizes(boxes).T
    sizes.scatter(widths, heights, s=5, c=colours, lw=0, alpha=0.7)
    sizes.set(xlabel="Width (px)", ylabel="Height (px)", xlim=(0, None), ylim=(0, None))
    return figure
