"""Precision and recall of the leak search on the public sets: leak_search.py DATA"""

import sys
import tempfile
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from gpr_lightning.data.audit import audit_dataset
from gpr_lightning.data.images import read_image
from gpr_lightning.settings.data import DataSettings

rng = np.random.default_rng(1)


def jpeg(pixels, quality):
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)


def noised(pixels, sigma):
    return np.clip(pixels + rng.normal(0, sigma, pixels.shape), 0, 255).astype(np.uint8)


def cropped(pixels, share):
    height, width = (int(side * share) for side in pixels.shape)
    top, left = rng.integers(0, np.subtract(pixels.shape, (height, width)))
    return pixels[top : top + height, left : left + width]


def rotated(pixels, degrees):
    height, width = pixels.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(pixels, turn, (width, height), borderMode=cv2.BORDER_REFLECT)


def stretches(pixels):
    width = pixels.shape[1]
    return pixels[:, : width * 2 // 3], pixels[:, width // 3 :]


PAIRS = {
    "JPEG, quality 50": lambda a: (a, jpeg(a, 50)),
    "Mirrored": lambda a: (a, a[:, ::-1]),
    "Gamma 0.7": lambda a: (a, (255 * (a / 255) ** 0.7).astype(np.uint8)),
    "Noise, σ = 5": lambda a: (a, noised(a, 5)),
    "Noise, σ = 15": lambda a: (a, noised(a, 15)),
    "Stretched to 416 × 416": lambda a: (a, cv2.resize(a, (416, 416), interpolation=cv2.INTER_AREA)),
    "Cropped to 80%": lambda a: (a, cropped(a, 0.8)),
    "Cropped to 60%": lambda a: (a, cropped(a, 0.6)),
    "Stretches that overlap by half": stretches,
    "Cropped to 90%, noised, mirrored, JPEG": lambda a: (a, jpeg(noised(cropped(a, 0.9), 8)[:, ::-1], 75)),
    "Rotated 5°": lambda a: (a, rotated(a, 5)),
}


def grouped(root):
    return audit_dataset(DataSettings(root=root)).collection.scans


def grouped_by_pixels(images):
    """Under shuffled, meaningless names, in the order given."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.bmp") for number in rng.permutation(len(images))]
        for path, pixels in zip(paths, images, strict=True):
            cv2.imwrite(str(path), pixels)
        by_path = {scan.path: scan for scan in grouped(Path(folder))}
    return [by_path[path] for path in paths]


def pairs_sharing(keys):
    return {(a, b) for a, b in combinations(range(len(keys)), 2) if keys[a] == keys[b]}


def score(found, truth):
    found, truth = pairs_sharing(found), pairs_sharing(truth)
    return f"{len(found & truth)} of {len(truth)} pairs, {len(found - truth)} false"


def main(data):
    scans = grouped(data / "cavities-as-published")
    same = {"cavities/9": "cavities/8", "cavities/22": "cavities/17", "utilities/033": "utilities/027"}
    originals = [scan.name.removeprefix("augmented_").partition("_aug_")[0] for scan in scans]
    scenes = [same.get(original, original) for original in originals]
    print("cavities-as-published:", score([scan.site for scan in scans], scenes))
    renamed = grouped_by_pixels([read_image(scan.path) for scan in scans])
    print("  renamed:", score([scan.site for scan in renamed], scenes))
    for kind in ("cavities", "utilities", "intact"):
        own = [i for i, scene in enumerate(scenes) if scene.startswith(kind)]
        print(f"  renamed, {kind}:", score([renamed[i].site for i in own], [scenes[i] for i in own]))

    for name in ("p-gpr", "cavities"):
        # One scan of each site, so that the only true pairs are those made here.
        images = [read_image(scan.path) for scan in {s.site: s for s in grouped(data / name)}.values()]
        for change, pair_of in PAIRS.items():
            found = grouped_by_pixels([pixels for image in images for pixels in pair_of(image)])
            truth = [position // 2 for position in range(len(found))]
            groups, sites = [scan.group for scan in found], [scan.site for scan in found]
            print(f"{name}, {change}: copies {score(groups, truth)}; with repeats {score(sites, truth)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
