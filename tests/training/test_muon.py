import copy

import pytest
import torch

from gpr_lightning.models.blocks import conv_norm, depthwise_norm
from gpr_lightning.training.muon import MuonAdamW, muon_kernels, orthogonalised


@pytest.mark.parametrize("shape", [(24, 64), (64, 24)])
def test_singular_vectors_stay_and_their_values_come_near_one(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    core = left.T @ orthogonalised(left * torch.linspace(0.05, 1, 24) @ right) @ right.T
    torch.testing.assert_close(core, core.diag().diag(), atol=1e-4, rtol=0)
    assert 0.6 < core.diag().min() < core.diag().max() < 1.25


def layers_and_optimizer():
    torch.manual_seed(0)
    layers = torch.nn.Sequential(conv_norm(4, 8, 3), depthwise_norm(8, 3), torch.nn.Conv2d(8, 2, 1))
    (kernel,) = muon_kernels(layers)
    others = [parameter for parameter in layers.parameters() if parameter is not kernel]
    groups = [{"params": others}, {"params": [kernel], "muon": True}]
    return layers, MuonAdamW(groups, lr=0.01, weight_decay=0.1)


def take_steps(layers, optimizer, seeds):
    for seed in seeds:
        images = torch.randn(2, 4, 6, 6, generator=torch.Generator().manual_seed(seed))
        layers(images).square().sum().backward()
        optimizer.step()
        optimizer.zero_grad()


def test_steps_match_pytorchs_muon_and_adamw():
    layers, optimizer = layers_and_optimizer()
    kernel, *others = layers.parameters()
    matrix, twins = kernel.detach().flatten(1).clone(), [other.detach().clone() for other in others]
    references = (
        torch.optim.Muon([matrix], lr=0.01, weight_decay=0.1, momentum=0.9, ns_steps=4),
        torch.optim.AdamW(twins, lr=0.01, weight_decay=0.1),
    )
    for _ in range(3):
        for ours, theirs in zip([kernel, *others], [matrix, *twins], strict=True):
            ours.grad = torch.randn_like(ours)
            theirs.grad = ours.grad.reshape(theirs.shape).clone()
        for each in (optimizer, *references):
            each.step()
    torch.testing.assert_close(kernel.flatten(1), matrix, atol=5e-4, rtol=0)  # theirs rounds to bfloat16
    torch.testing.assert_close(others, twins)


def test_a_resumed_optimizer_goes_on_as_an_unbroken_one():
    (layers, optimizer), (resumed, fresh) = layers_and_optimizer(), layers_and_optimizer()
    take_steps(layers, optimizer, (0, 1))
    resumed.load_state_dict(layers.state_dict())
    fresh.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    take_steps(layers, optimizer, (2, 3))
    take_steps(resumed, fresh, (2, 3))
    torch.testing.assert_close(resumed.state_dict(), layers.state_dict(), atol=0, rtol=0)
