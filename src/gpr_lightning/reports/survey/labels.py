"""Detections as a labelled folder, to correct in a labelling tool and train on."""

from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import numpy as np

from gpr_lightning.data.boxes import clip_boxes
from gpr_lightning.data.conversion import write_images
from gpr_lightning.files import replacing, write_text
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.inference.survey_view import view_survey
from gpr_lightning.radar.reading import open_survey
from gpr_lightning.reports.survey.findings import Findings, Source
from gpr_lightning.settings.prediction import PredictOptions

LabelFormat = Literal["yolo", "voc"]
# A defect that runs on into the next image is labelled there too, unless only a sliver is left.
LEAST_WIDTH = 4


def write_labels(findings: Findings, options: PredictOptions, kind: LabelFormat, folder: Path) -> None:
    """A survey is cut as `convert` cuts it, and an image is copied. One without boxes gets no label file."""
    names, taken = findings.card.class_names, set()
    write_text(folder / "classes.txt", "".join(f"{name}\n" for name in names))
    for source in findings.sources:
        stem = Path(source.name.replace("/", "_")).stem
        while stem.casefold() in taken or stem.casefold() == "classes":
            stem += "_"
        taken.add(stem.casefold())
        found = source.found[source.found.scores >= findings.threshold]
        for path, start, stop in _images(source, findings.card, options, folder, stem):
            size = stop - start, source.height
            boxes = clip_boxes(found.boxes - [start, 0, start, 0], *size)
            least = np.minimum(LEAST_WIDTH, (found.boxes[:, 2] - found.boxes[:, 0]) / 2)
            if not len(inside := found.with_boxes(boxes)[boxes[:, 2] - boxes[:, 0] >= least]):
                continue
            if kind == "yolo":
                write_text(path.with_suffix(".txt"), _yolo(inside, size))
            else:
                write_text(path.with_suffix(".xml"), _voc(inside, size, names, path.name))


def _images(
    source: Source, card: ModelCard, options: PredictOptions, folder: Path, stem: str
) -> list[tuple[Path, int, int]]:
    if source.road:
        return list(write_images(view_survey(open_survey(source.path, options), card, options), folder))
    copy = folder / (stem + source.path.suffix)
    with replacing(copy) as stream:
        stream.write(source.path.read_bytes())
    return [(copy, 0, source.width)]


def _yolo(found: Detections, size: tuple[int, int]) -> str:
    starts, ends = found.boxes[:, :2] / size, found.boxes[:, 2:] / size
    return "".join(
        f"{label} {' '.join(f'{value:.6f}' for value in box)}\n"
        for label, box in zip(found.labels, np.c_[(starts + ends) / 2, ends - starts], strict=True)
    )


def _voc(found: Detections, size: tuple[int, int], names: tuple[str, ...], image_name: str) -> str:
    def add(parent: ElementTree.Element, **children: object) -> ElementTree.Element:
        for tag, value in children.items():
            ElementTree.SubElement(parent, tag).text = str(value)
        return parent

    root = add(ElementTree.Element("annotation"), filename=image_name)
    add(ElementTree.SubElement(root, "size"), width=size[0], height=size[1], depth=1)
    # Labelling tools expect whole pixels.
    for label, (left, top, right, bottom) in zip(found.labels, found.boxes.round().astype(int), strict=True):
        entry = add(ElementTree.SubElement(root, "object"), name=names[label], difficult=0)
        corners = ElementTree.SubElement(entry, "bndbox")
        add(corners, xmin=left, ymin=top, xmax=max(right, left + 1), ymax=max(bottom, top + 1))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"
