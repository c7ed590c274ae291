"""A block, a neck and a network of one's own. docs/networks.md says how to use them."""

from torch import nn

from gpr_lightning.models import plugins
from gpr_lightning.models.blocks import Body, Residual, conv_norm, down
from gpr_lightning.models.yolo_networks import AnchorFreeNetwork


@plugins.blocks.register("along_layers")
def along_layers(channels):
    """Looks far along the survey line, as pavement layers run."""
    wide = nn.Conv2d(channels, channels, (1, 9), padding=(0, 4), groups=channels)
    return Residual(wide, conv_norm(channels, channels, 3))


@plugins.necks.register("no_neck")
class NoNeck(Body):
    widths = (64, 128, 256)

    def forward(self, maps):
        return [maps.level3, maps.level4, maps.level5]


class TinyBody(Body):
    """One map, of stride 8."""

    def __init__(self, channels, width):
        super().__init__()
        self.widths = (width,)
        self.layers = nn.Sequential(
            down(channels, width), down(width, width), down(width, width), along_layers(width)
        )

    def forward(self, images):
        return [self.layers(images)]


@plugins.networks.register("tiny")
def tiny(spec):
    return AnchorFreeNetwork(spec, TinyBody(spec.model.channels, spec.model.options["width"]))
