"""Training batches by step, and whole images for validation and testing."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from lightning import LightningDataModule
from torch.utils.data import DataLoader, Sampler
from torch.utils.data import Dataset as TorchDataset

from gpr_lightning.data.dataset import Dataset, Scan
from gpr_lightning.data.images import read_image
from gpr_lightning.data.sampling.batches import Batch, Batches
from gpr_lightning.data.sampling.crops import StripCrops
from gpr_lightning.data.sampling.device_crops import CropPainter, LayoutBatches, Layouts, bytes_on_device
from gpr_lightning.training.hardware import Hardware
from gpr_lightning.training.plan import Plan

SHARE_OF_GPU_MEMORY, MAX_BYTES_ON_DEVICE = 0.15, 2**31
# Their tiles share the network's batches.
IMAGES_PER_BATCH = 16


class NextRound(Sampler[int]):
    """The steps of the coming round. Counting from the steps done gives a resumed run the same batches."""

    def __init__(self, steps_done: Callable[[], int], steps_per_round: int) -> None:
        self.steps_done, self.steps_per_round = steps_done, steps_per_round

    def __len__(self) -> int:
        return self.steps_per_round

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.steps_done(), self.steps_done() + self.steps_per_round))


class WholeImages(TorchDataset[tuple[int, np.ndarray]]):
    def __init__(self, scans: list[Scan]) -> None:
        self.scans = scans

    def __getitem__(self, index: int) -> tuple[int, np.ndarray]:
        return index, read_image(self.scans[index].path)


class ScanDataModule(LightningDataModule):
    def __init__(
        self, dataset: Dataset, plan: Plan, hardware: Hardware, steps_done: Callable[[], int]
    ) -> None:
        super().__init__()
        self.dataset, self.plan, self.hardware, self.steps_done = dataset, plan, hardware, steps_done

    def train_dataloader(self) -> DataLoader[Batch | Layouts]:
        assert self.trainer is not None
        samples, hardware, device = self.plan.samples, self.hardware, self.trainer.strategy.root_device
        batches = Batches(samples, self.plan.batch_size, self._rank(), hardware.devices, hardware.compile)
        source: TorchDataset[Batch | Layouts] = batches
        if isinstance(samples, StripCrops) and self._keeps_on(device, samples):
            self._painter, source = CropPainter(samples, device), LayoutBatches(batches, samples)
        return DataLoader(
            source,
            batch_size=None,
            sampler=NextRound(self.steps_done, self.plan.length.steps_per_round),
            num_workers=self.hardware.workers,
            persistent_workers=self.hardware.workers > 0,
            pin_memory=self.hardware.accelerator == "cuda",
        )

    def on_after_batch_transfer(self, batch: Any, dataloader_idx: int) -> Any:
        return self._painter(batch) if isinstance(batch, Layouts) else batch

    def _keeps_on(self, device: torch.device, crops: StripCrops) -> bool:
        if self.hardware.device_data is not None or device.type != "cuda":
            return bool(self.hardware.device_data)
        # By its size and not by what is free, so that a resumed run and every rank decide alike.
        room = SHARE_OF_GPU_MEMORY * torch.cuda.get_device_properties(device).total_memory
        return bytes_on_device(crops) <= min(room, MAX_BYTES_ON_DEVICE)

    def val_dataloader(self) -> DataLoader[Any]:
        return self._whole_images("val")

    def test_dataloader(self) -> DataLoader[Any]:
        return self._whole_images("test")

    def _whole_images(self, split: str) -> DataLoader[Any]:
        scans, ranks = self.dataset.splits[split], self.hardware.devices
        # Lightning wants equal shares, so a few images repeat. Results are keyed by index and count once.
        shares = np.resize(np.arange(len(scans)), (-(-len(scans) // ranks), ranks))
        return DataLoader(
            WholeImages(scans),
            batch_size=IMAGES_PER_BATCH,
            sampler=shares[:, self._rank()].tolist(),
            collate_fn=_unchanged,
        )

    def _rank(self) -> int:
        assert self.trainer is not None
        return self.trainer.global_rank


def _unchanged(item: Any) -> Any:
    return item
