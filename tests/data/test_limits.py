import os
import struct
import subprocess
import sys
import zlib

import pytest

from gpr_lightning.data.limits import MAX_BOXES_PER_IMAGE, MAX_JSON_BYTES, MAX_TEXT_BYTES

LOAD_WITH_100_MIB_TO_SPARE = """
import resource, sys, psutil
from gpr_lightning.data.loading import DataSettings, UserError, load_dataset
cap = psutil.Process().memory_info().vms + (100 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    load_dataset(DataSettings(root=sys.argv[1]))
except UserError as error:
    print(error)
assert "torch" not in sys.modules
"""


def claiming_size(png, side):
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_oversized_files_are_refused_under_a_memory_cap(folder):
    png = folder.image("many.png").read_bytes()
    folder.write("many.txt", "0 0.5 0.5 0.1 0.1\n" * (MAX_BOXES_PER_IMAGE + 1))
    folder.write("large.png", claiming_size(png, 12_000))
    folder.write("huge.png", claiming_size(png, 100_000))
    for stem in ("long", "dense", "flood"):
        folder.write(f"{stem}.png", png)
    os.truncate(folder.write("long.xml", ""), MAX_TEXT_BYTES + 1)
    os.truncate(folder.write("coco.json", ""), MAX_JSON_BYTES + 1)
    folder.write("dense.xml", "<annotation>" + "<a/>" * (MAX_TEXT_BYTES // 5) + "</annotation>")
    folder.write("flood.txt", "0 \n" * (MAX_TEXT_BYTES // 4))

    result = subprocess.run(
        [sys.executable, "-c", LOAD_WITH_100_MIB_TO_SPARE, folder.root],
        capture_output=True,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
    )
    assert (result.returncode, result.stderr) == (0, "")
    for expected in (
        "many.txt: gives one image more than 10,000 boxes",
        "flood.txt: gives one image more than 10,000 boxes",
        "large.png: has more than 64,000,000 pixels",
        "huge.png: has more than 64,000,000 pixels",
        "long.xml: is larger than the limit",
        "dense.xml: has more than 200,000 XML elements",
        "coco.json: is larger than the limit",
    ):
        assert expected in result.stdout
