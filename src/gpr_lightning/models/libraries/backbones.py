"""The bodies of torchvision's detectors: standardised images to one map per level."""

from torch import Tensor, nn
from torchvision.models import resnet50
from torchvision.models.detection.ssd import SSDFeatureExtractorVGG
from torchvision.models.vgg import cfgs, make_layers
from torchvision.ops import Conv2dNormActivation, FeaturePyramidNetwork
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool, LastLevelP6P7

from gpr_lightning.models.libraries.common import LibraryBody

PYRAMID_WIDTH = 256


def _read_channels(conv: nn.Conv2d, channels: int) -> None:
    conv.in_channels = channels
    conv.weight = nn.Parameter(conv.weight.detach()[:, :channels].clone())


class ResNet50(nn.Module):
    """Its first `stages` stages, of stride 4 to 32, under the names that ImageNet weights use."""

    def __init__(self, channels: int, stages: int = 4) -> None:
        super().__init__()
        # Starting every block as the identity helps a deep network that is trained from scratch.
        whole = resnet50(zero_init_residual=True)
        _read_channels(whole.conv1, channels)
        for name, layer in list(whole.named_children())[: 4 + stages]:
            self.add_module(name, layer)

    def forward(self, x: Tensor) -> list[Tensor]:
        outputs = []
        for layer in self.children():
            outputs.append(x := layer(x))
        return outputs[4:]


class ResNetPyramid(LibraryBody):
    """Five levels of 256 channels, from stride 4 for Faster R-CNN or from stride 8 for RetinaNet."""

    def __init__(self, channels: int, finest_stride: int) -> None:
        super().__init__()
        self.first_stage = 0 if finest_stride == 4 else 1
        coarser = LastLevelMaxPool() if finest_stride == 4 else LastLevelP6P7(PYRAMID_WIDTH, PYRAMID_WIDTH)
        self.resnet = ResNet50(channels)
        self.pyramid = FeaturePyramidNetwork(
            [256, 512, 1024, 2048][self.first_stage :], PYRAMID_WIDTH, coarser
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        stages = self.resnet(images)[self.first_stage :]
        return list(self.pyramid({str(level): stage for level, stage in enumerate(stages)}).values())


class ResNetC4(LibraryBody):
    """One map of stride 16 and 1,024 channels. The last stage runs on the regions, in the head."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.resnet = ResNet50(channels, stages=3)

    def forward(self, images: Tensor) -> list[Tensor]:
        return self.resnet(images)[-1:]


# SSD300's last two levels have no padding and so need a 300 × 300 input. In both bodies below they are
# padded and strided like the others, which keeps the weights' shapes and takes images of any size.


class SsdResNet(LibraryBody):
    widths = (1024, 512, 512, 256, 256, 256)

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.resnet = ResNet50(channels, stages=3)
        for layer in self.resnet.get_submodule("layer3.0").modules():
            if isinstance(layer, nn.Conv2d):
                layer.stride = (1, 1)
        self.extras = nn.ModuleList(
            nn.Sequential(
                Conv2dNormActivation(inputs, outputs // 2, 1),
                Conv2dNormActivation(outputs // 2, outputs, 3, stride=2),
            )
            for inputs, outputs in zip(self.widths, self.widths[1:], strict=False)
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = self.resnet(images)[-1:]
        for extra in self.extras:
            maps.append(extra(maps[-1]))
        return maps


class SsdVgg(LibraryBody):
    widths = (512, 1024, 512, 256, 256, 256)

    def __init__(self, channels: int) -> None:
        super().__init__()
        layers = make_layers(cfgs["D"])  # VGG-16 without its 124 million classifier weights
        for layer in layers:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, mode="fan_out")
                nn.init.zeros_(layer.get_parameter("bias"))
        _read_channels(layers[0], channels)
        self.vgg = SSDFeatureExtractorVGG(layers, highres=False)
        for extra in self.vgg.extra[-2:]:
            extra[2].stride, extra[2].padding = (2, 2), (1, 1)

    def forward(self, images: Tensor) -> list[Tensor]:
        return list(self.vgg(images).values())
