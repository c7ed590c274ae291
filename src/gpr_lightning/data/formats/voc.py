"""Pascal VOC XML labels."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from gpr_lightning.data.formats.labels import Labels, WrittenBox, class_name, limit_boxes, number, stated_size
from gpr_lightning.data.formats.text import read_bytes
from gpr_lightning.data.limits import MAX_XML_ELEMENTS
from gpr_lightning.data.problems import BadFile, Problems

CORNER_TAGS = ("xmin", "ymin", "xmax", "ymax")


class _LineRecorder(ElementTree.XMLParser):
    """Notes the line on which each element starts, for error messages."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.lines: dict[Element, int] = {}
        expat: Any = self.parser
        start = expat.StartElementHandler

        def record(tag: str, attributes: list[str]) -> None:
            if len(self.lines) == MAX_XML_ELEMENTS:
                raise BadFile(
                    path, f"has more than {MAX_XML_ELEMENTS:,} XML elements. Export it again as VOC."
                )
            self.lines[start(tag, attributes)] = expat.CurrentLineNumber

        expat.StartElementHandler = record


def read_voc(path: Path, problems: Problems) -> Labels:
    """`<filename>` is ignored, as it goes stale whenever images are renamed."""
    parser = _LineRecorder(path)
    try:
        parser.feed(read_bytes(path))
        root = parser.close()
    except ParseError as error:
        fault = f"is not valid XML ({str(error).partition(':')[0]}). Correct it, or save it again as UTF-8."
        raise BadFile(path, fault, f"line {error.position[0]}") from None
    except DefusedXmlException:
        raise BadFile(path, "defines XML entities, which are not read. Remove its <!DOCTYPE>.") from None
    except (ValueError, LookupError):
        raise BadFile(path, "declares an encoding that is not read. Save it again as UTF-8.") from None
    if root.tag.rpartition("}")[2] != "annotation":
        raise BadFile(path, "is not Pascal VOC: it does not start with <annotation>. Export it as VOC.")

    objects = root.findall(".//{*}object")
    limit_boxes(len(objects), path)
    boxes = []
    for element in objects:
        with problems.collecting():
            boxes.append(_object(element, path, f"line {parser.lines[element]}"))
    width, height = (root.findtext(f"{{*}}size/{{*}}{side}", "").strip() for side in ("width", "height"))
    return Labels(path, "VOC", boxes, stated_size(width, height, path, "<size>"))


def _object(element: Element, path: Path, place: str) -> WrittenBox:
    texts = [element.findtext(f"{{*}}bndbox/{{*}}{tag}") for tag in CORNER_TAGS]
    if None in texts:
        raise BadFile(path, "the object needs a <bndbox> with xmin, ymin, xmax and ymax. Add them.", place)
    left, top, right, bottom = (number(text, path, place) for text in texts)
    return WrittenBox(class_name(element.findtext("{*}name"), path, place), (left, top, right, bottom), place)
