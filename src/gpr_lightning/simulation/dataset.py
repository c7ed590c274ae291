"""Write simulated scans as a YOLO dataset."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import yaml
from threadpoolctl import threadpool_limits

from gpr_lightning.errors import UserError
from gpr_lightning.files import write_text
from gpr_lightning.machine import usable_threads
from gpr_lightning.radar.image_file import ImageRecord, encode_png
from gpr_lightning.settings.data import Scene
from gpr_lightning.simulation.processing import process
from gpr_lightning.simulation.scan import Scan
from gpr_lightning.simulation.scenes import SCENES

SPLITS = ("train", "val", "test")
HELD_OUT_SHARE = 0.15


def simulate_scan(scene: Scene, seed: int, index: int) -> Scan:
    """Scan number `index` of a dataset. It depends on no other scan, nor on the dataset's size."""
    raw, defects = SCENES[scene].record_scan(np.random.default_rng([seed, index]), index)
    return Scan(process(scene, raw), [defect.box(SCENES[scene].radar) for defect in defects])


def write_dataset(out: Path, scene: Scene, images: int = 400, seed: int = 0) -> None:
    """Write `images` scans under `out`, split 70:15:15. `data.yaml` comes last and marks completion."""
    if images < len(SPLITS):
        raise UserError(f"{images} images cannot fill train, val and test. Ask for at least {len(SPLITS)}.")
    if seed < 0:
        raise UserError(f"The seed is {seed}. Give one that is 0 or more.")
    classes, radar = SCENES[scene].classes, SCENES[scene].radar
    record = ImageRecord(imaging=radar.imaging, columns=radar.traces, simulated=True)
    held_out = max(1, round(HELD_OUT_SHARE * images))
    splits = ["train"] * (images - 2 * held_out) + ["val"] * held_out + ["test"] * held_out

    (out / "data.yaml").unlink(missing_ok=True)
    for split in SPLITS:
        for folder in ("images", "labels"):
            (out / split / folder).mkdir(parents=True, exist_ok=True)

    def write_scan(index: int) -> None:
        scan, name, split = simulate_scan(scene, seed, index), f"{scene}_{index:05d}", splits[index]
        (out / split / "images" / f"{name}.png").write_bytes(encode_png(scan.image, record))
        (out / split / "labels" / f"{name}.txt").write_text(_yolo_lines(scan))

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(usable_threads()) as pool:
        write_scan(0)  # calibrates the scene, which the threads would each do
        list(pool.map(write_scan, range(1, images)))
    description = {split: f"{split}/images" for split in SPLITS} | {"names": list(classes), "simulated": True}
    write_text(out / "data.yaml", yaml.safe_dump(description, sort_keys=False))


def _yolo_lines(scan: Scan) -> str:
    height, width = scan.image.shape
    return "".join(
        f"{label} {(left + right) / 2 / width:.6f} {(top + bottom) / 2 / height:.6f} "
        f"{(right - left) / width:.6f} {(bottom - top) / height:.6f}\n"
        for label, left, top, right, bottom in scan.boxes
    )
