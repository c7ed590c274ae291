"""Write simulated scans as a YOLO dataset."""

import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import yaml
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gpr_lightning.errors import UserError
from gpr_lightning.files import write_text
from gpr_lightning.settings.data import Scene
from gpr_lightning.simulation import crack_cavity, interlayer
from gpr_lightning.simulation.scan import Scan

SCENES: dict[Scene, tuple[tuple[str, ...], Callable[[np.random.Generator, int], Scan]]] = {
    "interlayer": (interlayer.CLASSES, lambda rng, _: interlayer.simulate(rng)),
    # Alternating keeps the two classes level in every split.
    "crack_cavity": (crack_cavity.CLASSES, lambda rng, index: crack_cavity.simulate(rng, index % 2)),
}
SPLITS = ("train", "val", "test")
HELD_OUT_SHARE = 0.15
# A PNG text chunk, so that an image copied out of its dataset is still known to be simulated.
MARK_KEY, MARK_VALUE = "gpr_lightning", "simulated"


def simulate_scan(scene: Scene, seed: int, index: int) -> Scan:
    """Scan number `index` of a dataset. It depends on no other scan, nor on the dataset's size."""
    _, simulate = SCENES[scene]
    return simulate(np.random.default_rng([seed, index]), index)


def write_dataset(out: Path, scene: Scene, images: int = 400, seed: int = 0) -> None:
    """Write `images` scans under `out`, split 70:15:15. `data.yaml` comes last and marks completion."""
    if images < len(SPLITS):
        raise UserError(f"{images} images cannot fill train, val and test. Ask for at least {len(SPLITS)}.")
    if seed < 0:
        raise UserError(f"The seed is {seed}. Give one that is 0 or more.")
    classes, _ = SCENES[scene]
    held_out = max(1, round(HELD_OUT_SHARE * images))
    splits = ["train"] * (images - 2 * held_out) + ["val"] * held_out + ["test"] * held_out

    (out / "data.yaml").unlink(missing_ok=True)
    for split in SPLITS:
        for folder in ("images", "labels"):
            (out / split / folder).mkdir(parents=True, exist_ok=True)
    for index, split in enumerate(splits):
        scan, name = simulate_scan(scene, seed, index), f"{scene}_{index:05d}"
        _write_image(out / split / "images" / f"{name}.png", scan.image)
        (out / split / "labels" / f"{name}.txt").write_text(_yolo_lines(scan))
    description = {split: f"{split}/images" for split in SPLITS} | {"names": list(classes), "simulated": True}
    write_text(out / "data.yaml", yaml.safe_dump(description, sort_keys=False))


def _write_image(path: Path, image: np.ndarray) -> None:
    mark = PngInfo()
    mark.add_text(MARK_KEY, MARK_VALUE)
    # Speckle has no repeats to search for.
    Image.fromarray(image).save(path, pnginfo=mark, compress_level=1, compress_type=zlib.Z_HUFFMAN_ONLY)


def _yolo_lines(scan: Scan) -> str:
    height, width = scan.image.shape
    return "".join(
        f"{label} {(left + right) / 2 / width:.6f} {(top + bottom) / 2 / height:.6f} "
        f"{(right - left) / width:.6f} {(bottom - top) / height:.6f}\n"
        for label, left, top, right, bottom in scan.boxes
    )
