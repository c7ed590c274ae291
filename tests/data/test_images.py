import cv2
import numpy as np
import pytest
from PIL import Image

from gpr_lightning.data.images import read_image
from gpr_lightning.errors import UserError

RAMP = np.tile(np.arange(256, dtype=np.uint8), (8, 1))


def with_reversed_palette(pixels):
    image = Image.fromarray(255 - pixels)
    image.putpalette([255 - index for index in range(256) for _ in "rgb"])
    return image


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("rgb.BMP", Image.fromarray(RAMP).convert("RGB")),
        ("alpha 透明.png", Image.fromarray(np.dstack([RAMP, RAMP, RAMP, RAMP[:, ::-1]]))),
        ("grey_alpha.png", Image.fromarray(RAMP).convert("LA")),
        ("palette.png", with_reversed_palette(RAMP)),
        ("16_bit.png", Image.fromarray(RAMP.astype(np.uint16) * 257)),
        ("10_bit.tif", Image.fromarray(np.rint(RAMP * (1023 / 255)).astype(np.uint16))),
        ("fractions.tif", Image.fromarray(RAMP / np.float32(255))),
        ("signed.tif", Image.fromarray((RAMP - np.float32(127.5)) * 40)),
    ],
)
def test_every_form_gives_the_same_grey(tmp_path, name, image):
    image.save(tmp_path / name)
    np.testing.assert_array_equal(read_image(tmp_path / name), RAMP, strict=True)


def test_twelve_bits_stored_as_16_bit_rgb_keep_their_steps(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.dstack([np.rint(RAMP * (4095 / 255)).astype(np.uint16)] * 3))
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), RAMP)


def test_exif_rotation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(RAMP)).save(tmp_path / "a.jpg", exif=exif, quality=100)
    np.testing.assert_allclose(read_image(tmp_path / "a.jpg"), RAMP.astype(float), atol=2)


def test_colour_maps_are_refused_but_a_coloured_marker_is_not(folder):
    marked, quiet = np.dstack([RAMP] * 3), np.full((8, 256, 3), 255, np.uint8)
    marked[:, 9] = quiet[:, 9] = 255, 0, 0
    assert read_image(folder.image("marked.png", marked))[0, 200] == 200
    for pixels in (cv2.applyColorMap(RAMP, cv2.COLORMAP_JET), quiet):
        with pytest.raises(UserError, match="polarity"):
            read_image(folder.image("mapped.png", pixels))


def test_damaged_and_disguised_images_are_named(folder):
    whole = folder.image("whole.png").read_bytes()
    folder.write("cut.png", whole[: len(whole) // 2])
    folder.write("script.png", "%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 8 8\n")
    _, cut, script = folder.refusal().splitlines()
    assert "cut.png: cannot be read" in cut
    assert "script.png: cannot be read" in script
