import pytest
import torch

from gpr_lightning.cli.expansion import expand
from gpr_lightning.data.loading import load_dataset
from gpr_lightning.models.network import build_network
from gpr_lightning.settings.recipe import Budget
from gpr_lightning.training.fit import make_plan
from gpr_lightning.training.plan import budget_length
from gpr_lightning.training.record import Record


@pytest.fixture(scope="module")
def plans(simulated_data):
    def make(*overrides):
        jobs = expand([f"data.root={simulated_data}", *overrides]).jobs
        dataset = load_dataset(jobs[0].settings.data)
        return [make_plan(job.settings, dataset) for job in jobs]

    return make


def rates(plan, optimizer, step):
    plan.schedule(optimizer, step)
    return [group["lr"] for group in optimizer.param_groups]


def test_the_papers_models_get_the_same_crops(plans):
    first, *others = plans("model=yolov8n,yolov5s,oem_hwnet")
    for plan in others:
        assert (plan.framing, plan.length) == (first.framing, first.length)
        assert (plan.samples[7].image == first.samples[7].image).all()


@pytest.mark.parametrize(
    ("overrides", "muon"),
    [([], True), (["recipe.optimizer=adamw"], False), (["model=oem_hwnet"], False),
     (["model=oem_hwnet", "recipe.optimizer=muon"], True)],
)  # fmt: skip
def test_every_weight_has_one_optimiser(plans, overrides, muon):
    (plan,) = plans(*overrides)
    network = build_network(plan.spec)
    groups = plan.make_optimizer(network, fused=False).param_groups
    assert any(group.get("muon") for group in groups) == muon
    assert sorted(id(weight) for group in groups for weight in group["params"]) == sorted(
        map(id, network.parameters())
    )


def test_a_budget_grows_only_with_a_large_dataset():
    budget = Budget(name="standard", samples=48_000, passes=40, validations=8)
    assert budget_length(budget, batch_size=8, samples_per_pass=500).steps == 6000
    assert budget_length(budget, batch_size=8, samples_per_pass=20_000).steps == 100_000


def test_strip_warms_up_and_follows_a_cosine(plans):
    (plan,) = plans(
        "budget.samples=3200", "budget.passes=0", "recipe.learning_rate=0.003", "recipe.warmup=0.05"
    )
    optimizer = plan.make_optimizer(build_network(plan.spec), fused=False)
    assert [rates(plan, optimizer, step)[0] for step in (0, 19, 210, 399)] == pytest.approx(
        [0.00015, 0.003, 0.0015, 0], abs=1e-7
    )
    assert rates(plan, optimizer, 19) == pytest.approx([0.003, 0.003, 0.03])
    assert plan.average_decay(399) == pytest.approx(1 - 4 / 20)


@pytest.mark.parametrize(
    ("model", "epochs", "patience", "at_three_quarters"),
    [("oem_hwnet", 200, 100, 0.01 + 0.99 * 0.14645), ("sesm_yolo", 300, 50, 0.01 + 0.99 * 0.25)],
)
def test_each_paper_has_its_own_protocol(plans, model, epochs, patience, at_three_quarters):
    (plan,) = plans(f"model={model}", "recipe=paper")  # 14 training images make one step an epoch
    optimizer = plan.make_optimizer(build_network(plan.spec), fused=False)
    assert (plan.length, plan.patience) == ((epochs, 1), patience)
    assert rates(plan, optimizer, 0) == [0, 0, 0.1]
    assert optimizer.param_groups[0]["momentum"] == 0.8
    assert rates(plan, optimizer, epochs * 3 // 4) == pytest.approx([0.01 * at_three_quarters] * 3, rel=1e-4)
    assert [group["weight_decay"] for group in optimizer.param_groups] == [0.0005, 0, 0]
    assert plan.samples.plain_from == 16 * (200 if model == "oem_hwnet" else 290)


def test_a_budget_replaces_the_papers_length_and_gradients_add_up_to_64_samples(plans):
    (plan,) = plans(
        "model=sesm_yolo", "recipe=paper", "budget=standard", "budget.samples=6400", "budget.validations=1"
    )
    assert (plan.length.steps, plan.patience) == (400, None)
    assert all(plan.updates_at(step) for step in range(10))
    assert sum(plan.updates_at(step) for step in range(200, 280)) == 20


def test_the_best_round_is_judged_mostly_by_the_strict_map():
    record = Record(best_scores={"map50": 0.8, "map50_95": 0.5})
    assert not record.is_new_best({"map50": 0.9, "map50_95": 0.45})
    assert record.is_new_best({"map50": 0.75, "map50_95": 0.52})


def test_each_family_gets_an_optimiser_that_suits_it(plans):
    network = torch.nn.Sequential(torch.nn.Conv2d(1, 2, 1), torch.nn.BatchNorm2d(2))
    yolo, ssd, detr = plans("model=yolov8s,ssd_vgg,rtdetr", "recipe=paper")
    optimizers = [plan.make_optimizer(network, fused=False) for plan in (yolo, ssd, detr)]
    assert [type(optimizer).__name__ for optimizer in optimizers] == ["SGD", "SGD", "AdamW"]
    assert [plan.loss_gain("box") for plan in (yolo, ssd, detr)] == [16, 1 / 4, 1 / 4]
    assert [plan.length.rounds for plan in (yolo, ssd, detr)] == [200, 300, 200]  # by the paper it is in
    assert rates(ssd, optimizers[1], 0) == [0, 0, 0]
    assert rates(detr, optimizers[2], 100) == pytest.approx([1e-4 * 0.505] * 3)
    assert [group["weight_decay"] for group in optimizers[2].param_groups] == [0.0005, 0, 0]

    (detr,) = plans("model=rtdetr", "budget=quick", "budget.samples=3200", "model.rate_factor=0.1")
    assert rates(detr, detr.make_optimizer(network, fused=False), 19) == pytest.approx([3e-4] * 2)
