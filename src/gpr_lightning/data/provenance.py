"""What the images that this package wrote say about their scale and place."""

from collections.abc import Mapping
from pathlib import Path

from gpr_lightning.data.dataset import Stretch
from gpr_lightning.data.problems import BadFile, Problems
from gpr_lightning.radar.image_file import ImageRecord
from gpr_lightning.settings.imaging import Imaging


def stretch_of(record: ImageRecord | None) -> Stretch | None:
    if record is None or record.place is None:
        return None
    place, length_m = record.place, record.columns * record.imaging.metres_per_pixel
    return Stretch(place.survey_id, place.offset_m, place.offset_m + length_m)


def shared_imaging(imagings: Mapping[Path, Imaging | None], problems: Problems) -> Imaging | None:
    """The imaging of all the images, with the rows of the tallest. None if some do not record one."""
    known = {image: imaging for image, imaging in imagings.items() if imaging}
    if not known:
        return None
    first = next(iter(known))
    examples = {imaging: image for image, imaging in reversed(known.items())}
    for imaging, image in examples.items():
        if differing := [
            key for key, value in imaging if key != "rows" and value != getattr(known[first], key)
        ]:
            fault = (
                f"differs from {first.name} in {', '.join(differing)}, and a model has one scale. "
                f"Convert its survey again with --like {first}, and label the new images."
            )
            problems.error(BadFile(image, fault))
    if unknown := [image for image in imagings if image not in known]:
        problems.warn_about(unknown, "The model's scale will be unknown, because these images record none")
        return None
    return max(examples, key=lambda imaging: imaging.rows)
