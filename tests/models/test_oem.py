import math
import operator

import pytest
import torch

from gpr_lightning.cli.expansion import expand
from gpr_lightning.data.loading import load_dataset
from gpr_lightning.data.sampling.batches import Batches
from gpr_lightning.models.network import build_network
from gpr_lightning.models.oem import edge_mask, kornia_mask, level_weights, opencv_mask
from gpr_lightning.training.fit import make_plan


@pytest.fixture(scope="module", params=["simulated", "p-gpr", "cavities"])
def crops(request):
    """Augmented training pixels, exactly as the network gets them."""
    if request.param == "simulated":
        root = request.getfixturevalue("simulated_data")
    else:
        root = request.getfixturevalue("real_data") / request.param
    settings = expand([f"data.root={root}"]).jobs[0].settings
    return Batches(make_plan(settings, load_dataset(settings.data)).samples, 48)[0].pixels


def test_kornia_and_opencv_agree(crops):
    kornia, opencv = kornia_mask(crops), opencv_mask(crops)
    assert kornia.unique().tolist() == [0, 1]
    assert (kornia * opencv).sum() / torch.maximum(kornia, opencv).sum() > 0.98


def test_the_mask_is_rarely_empty_or_full(crops):
    coverage = edge_mask(crops).mean(dim=(1, 2, 3))
    assert 0.1 < coverage.mean() < 0.6
    assert ((coverage > 0) & (coverage < 1)).float().mean() > 0.75


@pytest.mark.parametrize("mask_of", [opencv_mask, kornia_mask])
@pytest.mark.parametrize(("step", "rows"), [(56, 0), (57, 5)])
def test_a_step_of_57_grey_levels_is_the_faintest_edge(mask_of, step, rows):
    pixels = torch.full((1, 1, 64, 64), 100, dtype=torch.uint8)
    pixels[..., 32:, :] += step
    mask = mask_of(pixels)
    assert mask.shape == (1, 1, 32, 32)
    assert mask[0, 0, :, 16].sum() == rows


def test_standardised_pixels_are_refused():
    with pytest.raises(TypeError, match="grey levels"):
        edge_mask(torch.rand(1, 1, 64, 64))


def test_weights_average_one_and_span_a_factor_of_e():
    mask = torch.zeros(1, 1, 32, 64)
    mask[..., 8:16, :16] = 1
    weights = level_weights(mask, stride=16)
    assert weights.shape == (1, 1, 4, 8)
    assert weights.mean() == pytest.approx(1)
    assert weights[0, 0, 1, 0] / weights[0, 0, 0, 0] == pytest.approx(math.e, rel=1e-4)
    torch.testing.assert_close(level_weights(mask, stride=16, literal=True), weights / 32)


@pytest.mark.parametrize("value", [0.0, 1.0])
def test_an_empty_or_full_mask_is_the_identity(value):
    assert (level_weights(torch.full((2, 1, 32, 64), value), stride=8) == 1).all()


def test_the_other_readings_on_a_band_that_half_fills_a_row_of_cells():
    mask = torch.zeros(1, 1, 32, 64)
    mask[..., 8:12, :] = 1

    def inside_and_outside(**reading):
        weights = level_weights(mask, stride=16, **reading)
        return weights[0, 0, 1, 0].item(), weights[0, 0, 0, 0].item()

    def ratio(**reading):
        return operator.truediv(*inside_and_outside(**reading))

    assert ratio(normalisation="fraction") == pytest.approx(math.exp(0.5))
    assert ratio(normalisation="standard") == pytest.approx(math.exp(4 / math.sqrt(3)), rel=1e-4)
    assert inside_and_outside(softmax="none") == pytest.approx((2, 1), rel=1e-4)
    assert inside_and_outside(softmax="rows") == (1, 1)
    assert inside_and_outside(softmax="rows", literal=True) == (1 / 8, 1 / 8)


def test_every_reading_changes_the_output_and_the_control_never_sees_its_own_edges(simulated_data):
    jobs = expand(["+experiment=oem_readings", f"data.root={simulated_data}"]).jobs
    plan = make_plan(jobs[-1].settings, load_dataset(jobs[-1].settings.data))
    control, crops = plan.fresh_network(), Batches(plan.samples, 16)[100].pixels
    own, wrong = edge_mask(crops), control.prior(crops)
    remembered = edge_mask(Batches(plan.samples, 64)[0].pixels)
    assert ((wrong[:, None] != remembered).float().mean(dim=(2, 3, 4)).amin(dim=1) < 0.02).all()
    assert ((wrong != own).float().mean(dim=(1, 2, 3)) > 0.02).all()
    assert torch.equal(control.prior(crops[3:4]), wrong[3:4])

    outputs, pixels = set(), crops[:2, :, :64, :128]
    for job in jobs:
        with torch.device("meta"):
            network = build_network(plan.spec.model_copy(update={"model": job.settings.model}))
        network.load_state_dict(control.state_dict(), strict=False, assign=True)
        with torch.no_grad():
            outputs.add(network(pixels, network.prior(pixels)).square().sum().item())
    assert len(outputs) == len(jobs) == 10
