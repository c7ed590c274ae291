"""What the losses are given, and how they average it."""

from typing import NamedTuple

from torch import Tensor, distributed


class Targets(NamedTuple):
    """A batch's objects, padded to one length so that no loss has to wait for the device."""

    boxes: Tensor  # (batch, objects, 4): left, top, right, bottom in input pixels
    labels: Tensor  # (batch, objects): class index, or -1 for padding


def share_of_global(count: Tensor) -> Tensor:
    """This process's even share of `count` summed over the global batch, that sum being at least 1.

    DDP averages gradients, so dividing by the share gives what one process would get from the whole batch.
    """
    count = count.detach().clone()
    if not distributed.is_initialized():
        return count.clamp(min=1)
    distributed.all_reduce(count)
    return count.clamp(min=1) / distributed.get_world_size()
