"""What an antenna's name tells."""

import re

from gpr_lightning.settings.imaging import Coupling

GSSI_MODELS_MHZ = {
    "3207": 100,
    "5106": 200,
    "50270": 270,
    "5103": 400,
    "50400": 400,
    "3101": 900,
    "51600": 1600,
    "SS MINI": 1600,
    "42000": 2000,
    "62000": 2000,
}
# Outside this range, a number with no unit is more likely a model number.
BARE_MHZ = range(25, 2601, 5)

_NUMBER = r"\d{1,5}(?:[.,]\d{1,6})?"
_WITH_UNIT = re.compile(rf"(?<![\d.,])({_NUMBER})(?:\s*/\s*({_NUMBER}))?[\s_-]*([MG])HZ")
_BARE = re.compile(r"(?:GX\s*)?(\d{2,4})(?![\d.,/])")


def antenna_mhz(name: str) -> float | None:
    """None if the name is unknown, or has two frequencies and so does not tell that of one channel."""
    name = name.upper().strip()
    for model, mhz in GSSI_MODELS_MHZ.items():
        if re.match(rf"{model}(?!\d)", name):
            return float(mhz)
    if match := _WITH_UNIT.search(name):
        first, second = (float(text.replace(",", ".")) for text in (match[1], match[2] or match[1]))
        # "1.5/1.6GHz" is one antenna, sold under both figures.
        if first and abs(second - first) <= 0.1 * first:
            return first * (1000 if match[3] == "G" else 1)
    elif (match := _BARE.match(name)) and int(match[1]) in BARE_MHZ:
        return float(match[1])
    return None


def antenna_coupling(name: str) -> Coupling | None:
    """Air for a horn. Other antennas can be carried either way, so their names settle nothing."""
    return "air" if re.match(r"42000|.*\b(HORN|AIR[ -](COUPLED|LAUNCHED))\b", name.upper().strip()) else None
