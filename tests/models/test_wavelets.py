import numpy as np
import pytest
import pywt
import torch
from torch.nn import functional

from gpr_lightning.models.depthwise import depthwise_conv
from gpr_lightning.models.wavelets import AnyWavelet, FastHaar
from gpr_lightning.models.wtconv import WTConv

SIZES = [(16, 32), (7, 21), (2, 4), (1, 1)]


def output_and_gradients(function, x, parameters):
    x = x.clone().requires_grad_()
    output = function(x)
    weights = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
    return output, torch.autograd.grad((output * weights).sum(), [x, *parameters])


@pytest.mark.parametrize("size", SIZES)
def test_fast_haar_equals_ptwt_with_gradients(size):
    torch.manual_seed(0)
    fast, general = WTConv(6, FastHaar()), WTConv(6, AnyWavelet("haar"))
    general.load_state_dict(fast.state_dict())
    x = torch.randn(2, 6, *size)
    results = [output_and_gradients(layer, x, list(layer.parameters())) for layer in (fast, general)]
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ["haar", "db2", "bior2.2"])
def test_bands_are_those_of_pywavelets_and_join_again(name, size):
    transform = FastHaar() if name == "haar" else AnyWavelet(name)
    x = torch.randn(2, 3, *size)
    low, details = pywt.dwt2(x.numpy(), name, mode="zero")
    bands = transform.split(x)
    np.testing.assert_allclose(bands, np.concatenate([low, *details], axis=1), atol=1e-5)
    np.testing.assert_allclose(transform.join(bands, *size), x, atol=1e-5)


def test_wtconv_with_identity_kernels_adds_up_its_levels():
    layer = WTConv(1, FastHaar(), levels=2)
    for part in (layer.direct, *layer.levels):
        torch.nn.init.dirac_(part.conv.weight, groups=len(part.scale))
    torch.nn.init.zeros_(layer.direct.conv.bias)
    x = torch.randn(1, 1, 8, 8)
    block_means = functional.interpolate(functional.avg_pool2d(x, 2), scale_factor=2.0)
    torch.testing.assert_close(layer(x), x + 0.1 * x + 0.1 * block_means)


def test_any_wavelet_trains_under_mixed_precision():
    layer = WTConv(4, AnyWavelet("db2"))
    x = torch.randn(2, 4, 8, 16)
    with torch.autocast("cpu", torch.bfloat16):
        output = layer(x.bfloat16())
    output.float().sum().backward()
    torch.testing.assert_close(output.float(), layer(x), rtol=0.05, atol=0.05)
    assert all(parameter.grad.abs().sum() > 0 for parameter in layer.parameters())


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("kernel", [5, 7])
def test_depthwise_backward_equals_pytorchs(size, kernel):
    x = torch.randn(3, 4, *size).contiguous(memory_format=torch.channels_last)
    weight, bias = torch.randn(4, 1, kernel, kernel, requires_grad=True), torch.randn(4, requires_grad=True)
    ours = output_and_gradients(lambda x: depthwise_conv(x, weight, bias), x, [weight, bias])
    reference = output_and_gradients(
        lambda x: functional.conv2d(x, weight, bias, padding=kernel // 2, groups=4), x, [weight, bias]
    )
    assert "DepthwiseOnCpu" in type(ours[0].grad_fn).__name__
    torch.testing.assert_close(ours, reference, rtol=1e-4, atol=1e-3)
