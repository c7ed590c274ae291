"""One picture of a sample of a dataset's scans with their boxes, to see that labels sit on their echoes."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.images import read_image
from gpr_lightning.files import replacing

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

SHEET_WIDTH = 1600
MAX_ROWS = 8
TILE_HEIGHT = 160
MIN_TILE_WIDTH = 40
MAX_TILE_WIDTH = 788
CAPTION_HEIGHT = 20
GAP = 8
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#F0E442", "#CC79A7", "#D55E00", "#0072B2")


def write_contact_sheet(scans: Sequence[Scan], class_names: Sequence[str], path: Path) -> None:
    """Write a PNG. Boxes carry their class's number, since the font has only Latin letters."""
    row_height = TILE_HEIGHT + CAPTION_HEIGHT + GAP
    top = CAPTION_HEIGHT + 2 * GAP
    sheet = Image.new("RGB", (SHEET_WIDTH, top + MAX_ROWS * row_height), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    _draw_legend(draw, font, class_names)

    left, row = GAP, 0
    for scan in _sample(scans, len(class_names)):
        tile = _tile(scan, font)
        if left + tile.width > SHEET_WIDTH - GAP:
            left, row = GAP, row + 1
        if row == MAX_ROWS:
            break
        sheet.paste(tile, (left, top + row * row_height))
        left += tile.width + GAP
    with replacing(path) as stream:
        sheet.crop((0, 0, SHEET_WIDTH, top + min(row + 1, MAX_ROWS) * row_height)).save(stream, "PNG")


def _sample(scans: Sequence[Scan], classes: int) -> list[Scan]:
    """Each class and the background in turn, so that rare ones are seen."""
    shuffled = sorted(scans, key=lambda scan: scan.pixel_digest)
    kinds = [[scan for scan in shuffled if label in scan.labels] for label in range(classes)]
    kinds.append([scan for scan in shuffled if not len(scan.labels)])
    return list(dict.fromkeys(scan for turn in zip_longest(*kinds) for scan in turn if scan))


def _draw_legend(draw: ImageDraw.ImageDraw, font: Font, class_names: Sequence[str]) -> None:
    left = float(GAP)
    for label, name in enumerate(class_names):
        text = f"{label} {name[:40]}"
        draw.rectangle((left, GAP, left + 14, GAP + 14), fill=COLOURS[label % len(COLOURS)])
        draw.text((left + 20, GAP), text, fill="black", font=font)
        left += 40 + draw.textlength(text, font)


def _tile(scan: Scan, font: Font) -> Image.Image:
    """Long strips are squeezed sideways to fit."""
    width = int(np.clip(scan.width * TILE_HEIGHT / scan.height, MIN_TILE_WIDTH, MAX_TILE_WIDTH))
    tile = Image.new("RGB", (width, TILE_HEIGHT + CAPTION_HEIGHT), "white")
    tile.paste(Image.fromarray(read_image(scan.path)).resize((width, TILE_HEIGHT)))
    draw = ImageDraw.Draw(tile)
    scale = np.tile([(width - 1) / scan.width, (TILE_HEIGHT - 1) / scan.height], 2)
    for box, label in zip((scan.boxes * scale).tolist(), scan.labels, strict=True):
        colour = COLOURS[label % len(COLOURS)]
        draw.rectangle(box, outline=colour, width=2)
        corner = box[0] + 1, min(box[3] + 1, TILE_HEIGHT - 16)
        draw.rectangle(draw.textbbox(corner, f" {label} ", font, stroke_width=2), fill=colour)
        draw.text(corner, f" {label} ", "black", font)
    caption = "".join(letter if letter.isprintable() else "?" for letter in scan.name)
    while draw.textlength(caption, font) > width:
        caption = "..." + caption[4:]
    draw.text((0, TILE_HEIGHT + 2), caption, fill="black", font=font)
    return tile
