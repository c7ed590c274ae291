"""The modules that YOLOv8n's settings name."""

from collections.abc import Callable
from functools import partial

from torch import nn

from gpr_lightning.models import plugins
from gpr_lightning.models.attention.cbam import CBAM
from gpr_lightning.models.attention.irmb import iema, irmb
from gpr_lightning.models.attention.psa import PSA
from gpr_lightning.models.blocks import Body, Residual, UnitFactory, batch_norm, conv_norm, two_convs
from gpr_lightning.models.ms_fpn import MultiScaleBlock
from gpr_lightning.models.necks.asf import ASF
from gpr_lightning.models.necks.bifpn import BiFPN
from gpr_lightning.models.necks.ccfm import CCFM
from gpr_lightning.models.necks.gold import Gold
from gpr_lightning.models.necks.hs_fpn import HSFPN
from gpr_lightning.models.scsa import SCSA
from gpr_lightning.models.slim_block import SlimBlock
from gpr_lightning.models.units.dynamic_conv import DynamicConv
from gpr_lightning.models.units.mlla import MLLA
from gpr_lightning.models.units.saconv import SwitchableAtrous
from gpr_lightning.models.wavelets import FastHaar
from gpr_lightning.models.wtconv import WTConv
from gpr_lightning.settings.yolov8 import YoloV8Settings

_ATTENTION: dict[str, UnitFactory] = {"iema": iema, "cbam": CBAM, "psa": PSA, "irmb": irmb}
_NECKS: dict[str, Callable[[], Body]] = {
    "bifpn": BiFPN,
    "ccfm": CCFM,
    "asf": ASF,
    "gold": Gold,
    "hs_fpn": HSFPN,
    "hs_fpn_wide": partial(HSFPN, width=128, finest_width=256),
}


def _unit(settings: YoloV8Settings, width: int, *, residual: bool) -> nn.Module:
    layers: list[nn.Module]
    match settings.unit:
        case "plain":
            layers = list(two_convs(width))
        case "saconv":
            layers = [conv_norm(width, width, 3), SwitchableAtrous(width)]
        case "dynamic_conv":
            layers = [DynamicConv(width), batch_norm(width), nn.SiLU()]
        case "wtconv":
            layers = [conv_norm(width, width, 3), WTConv(width, FastHaar(), settings.wavelet_levels)]
        case "mlla":  # it has its own residuals, and a plugin decides for itself
            return MLLA(width)
        case name:
            return plugins.blocks[name](width)
    return Residual(*layers) if residual else nn.Sequential(*layers)


def backbone_unit(settings: YoloV8Settings) -> UnitFactory:
    return SlimBlock if settings.slim_block else partial(_unit, settings, residual=True)


def neck_unit(settings: YoloV8Settings) -> UnitFactory:
    if settings.ms_fpn:
        return partial(MultiScaleBlock, local=settings.ms_local)
    return partial(_unit, settings, residual=False) if settings.unit_in_neck else two_convs


def other_neck(name: str) -> Body:
    return (_NECKS.get(name) or plugins.necks[name])()


def attention(settings: YoloV8Settings, level: str, width: int) -> nn.Module:
    """What stands between the neck and the head at `level`: p3, p4 or p5."""
    if settings.attention_at not in (level, "all"):
        return nn.Identity()
    if settings.scsa:
        return SCSA(width)
    if settings.attention == "none":
        return nn.Identity()
    return (_ATTENTION.get(settings.attention) or plugins.blocks[settings.attention])(width)
