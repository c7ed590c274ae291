"""CPU time and peak memory of loading N small images, a tenth of them copies: dataset_scaling.py N"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from gpr_lightning.data.loading import load_dataset
from gpr_lightning.settings.data import DataSettings


def write_images(folder, count):
    rng = np.random.default_rng(0)
    bands = 128 + 70 * np.sin(np.arange(64) / 2.5)[:, None]
    for number in range(count):
        if number % 10 != 9:
            echoes = cv2.GaussianBlur(rng.normal(size=(64, 128)), (0, 0), 3, sigmaY=1.2)
            pixels = bands + 15 * echoes / echoes.std()
        else:
            pixels = pixels[:, :20:-1] + rng.normal(0, 5, (64, 107))
        cv2.imwrite(str(folder / f"{number}.png"), pixels.clip(0, 255).astype(np.uint8))
        (folder / f"{number}.txt").write_text(f"{number % 2} 0.5 0.5 0.2 0.2\n")


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        write_images(Path(folder), count)
        start = time.process_time()
        dataset = load_dataset(DataSettings(root=Path(folder)))
        seconds = time.process_time() - start
    site = {int(scan.path.stem): scan.site for scans in dataset.splits.values() for scan in scans}
    found = sum(site[number] == site[number - 1] for number in range(9, count, 10))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{count} images: {seconds:.1f} s of CPU, peak {peak:.0f} MiB")
    print(f"{found} of {count // 10} copies found, {count - found - len(set(site.values()))} false links")


if __name__ == "__main__":
    main(int(sys.argv[1]))
