"""Sizes beyond which a file is refused before it can exhaust memory. All are far above real use."""

MIB = 1 << 20

MAX_IMAGE_PIXELS = 64_000_000
MAX_BOXES_PER_IMAGE = 10_000
MAX_CLASSES = 1_000
MAX_XML_ELEMENTS = 200_000
# YOLO, VOC, data.yaml, class lists, image lists and group tables.
MAX_TEXT_BYTES = 8 * MIB
MAX_YAML_BYTES = 1 * MIB
# COCO describes a whole dataset in one file, and LabelMe embeds the image.
MAX_JSON_BYTES = 128 * MIB
