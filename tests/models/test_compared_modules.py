"""What a parameter count cannot see, checked against slow and literal forms."""

import pytest
import torch
from torch import nn
from torch.nn import functional

from gpr_lightning.cli.expansion import expand
from gpr_lightning.models.attention.irmb import InterleavedAttention
from gpr_lightning.models.blocks import batch_norm, depthwise_norm
from gpr_lightning.models.network import build_network
from gpr_lightning.models.reparameterised import SummedBranches, rep_conv
from gpr_lightning.models.targets import Targets
from gpr_lightning.models.units.dynamic_conv import DynamicConv
from gpr_lightning.models.units.mlla import LinearAttention, rotate_by_position
from gpr_lightning.models.units.saconv import SwitchableAtrous
from gpr_lightning.settings.model import NetworkSpec


@pytest.fixture
def x():
    torch.manual_seed(0)
    return torch.randn(2, 16, 9, 12).contiguous(memory_format=torch.channels_last)


@pytest.mark.parametrize(
    "switch",
    [
        *(f"attention={name}" for name in ("iema", "cbam", "psa", "irmb")),
        *(f"unit={name}" for name in ("saconv", "dynamic_conv", "wtconv", "mlla")),
        *(f"neck={name}" for name in ("bifpn", "ccfm", "asf", "gold", "hs_fpn")),
    ],
)
def test_trains_every_parameter_and_predicts_each_tile_by_itself(switch):
    torch.manual_seed(0)
    model = expand(["model=yolov8n", f"model.{switch}"]).jobs[0].settings.model
    network = build_network(NetworkSpec(model=model, classes=2))
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0  # so that one step gives the statistics realistic values
    pixels = torch.randint(256, (2, 1, 64, 96), dtype=torch.uint8)
    targets = Targets(torch.tensor([[[10.0, 20, 90, 50]]] * 2), torch.tensor([[0], [1]]))
    sum(network.losses(pixels, None, targets).values()).backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())
    # In double precision, because an untrained network magnifies rounding.
    network, images = network.double().eval().requires_grad_(False), pixels.double() / 255
    in_batch = [level[1:] for level in network.body(images)]
    torch.testing.assert_close(network.folded().body(images[1:]), in_batch, atol=1e-6, rtol=1e-6)


@pytest.mark.parametrize("depthwise", [False, True])
def test_summed_branches_fold_into_one_convolution(x, depthwise):
    filters = (depthwise_norm(16, kernel, activate=False) for kernel in (7, 3))
    block = (
        SummedBranches(*filters, activation=functional.silu)
        if depthwise
        else rep_conv(16, 16, identity=batch_norm(16))
    )
    for value in block.state_dict().values():
        value.copy_(torch.rand(value.shape) + 0.1)
    expected = block.eval()(x)
    block.fold()
    assert [isinstance(module, nn.Conv2d) for module in block.modules()].count(True) == 1
    torch.testing.assert_close(block(x), expected, atol=1e-4, rtol=1e-4)


def test_dynamic_convolution_mixes_a_kernel_for_each_image(x):
    block = DynamicConv(16)
    experts = block.weight.view(4, 16, 3, 3, 16).permute(0, 4, 1, 2, 3)
    for image, output in zip(x, block(x), strict=True):
        shares = block.route(image.mean(dim=(1, 2))).sigmoid()
        mixed = sum(
            share * functional.conv2d(image, kernel, padding=1)
            for share, kernel in zip(shares, experts, strict=True)
        )
        torch.testing.assert_close(output, mixed)


@pytest.mark.parametrize(("switch", "reach"), [(1.0, 1), (0.0, 3)])
def test_the_switch_chooses_between_near_and_far_taps(x, switch, reach):
    block = SwitchableAtrous(16).eval()
    nn.init.constant_(block.switch.bias, switch)
    block.switch.register_forward_hook(lambda module, inputs, output: output.detach())
    block(x.requires_grad_())[0, 0, 4, 5].backward()
    assert x.grad[0, :, 4].abs().sum(dim=0).gt(1e-6).nonzero().flatten().tolist() == [5 - reach, 5, 5 + reach]


def test_interleaved_attention_joins_cells_a_seventh_of_the_map_apart(x):
    InterleavedAttention(16)(x.requires_grad_())[0, :, 3, 4].sum().backward()
    expected = torch.zeros(9, 12, dtype=torch.bool)
    expected[1::2, 0::2] = True  # padded to 14 × 14, the map has 2 × 2 groups
    assert torch.equal(x.grad[0].abs().sum(dim=0) > 0, expected)


def test_linear_attention_equals_its_quadratic_form(x):
    block = LinearAttention(16)
    query, key = (functional.elu(block.query_key(x)) + 1).chunk(2, dim=1)
    turned = rotate_by_position(query).flatten(2).mT @ rotate_by_position(key).flatten(2)
    weights = turned / (query.flatten(2).mT @ key.flatten(2)).sum(dim=-1, keepdim=True)
    torch.testing.assert_close(block(x), (x.flatten(2) @ weights.mT).view(x.shape) + block.position(x))


def test_the_rotary_encoding_depends_only_on_relative_position():
    query, key = (rotate_by_position(torch.randn(1, 16, 1, 1).expand(1, 16, 6, 6))[0] for _ in range(2))
    near, shifted, other = (
        query[:, 0, 1] @ key[:, 2, 2],
        query[:, 3, 4] @ key[:, 5, 5],
        query[:, 0, 1] @ key[:, 1, 3],
    )
    assert abs(near - shifted) < 1e-4 < abs(near - other)
