"""What training and reports ask of any network's settings."""

from typing import Literal, NamedTuple

from pydantic import PositiveFloat

from gpr_lightning.settings.base import Settings

Paper = Literal["oem_hwnet", "sesm_yolo"]
# YOLOv5's head, YOLOv8's, or the one that comes with a library's detector.
HeadKind = Literal["anchor", "anchor_free", "library"]
Optimizer = Literal["adamw", "muon"]
PLUGIN_PREFIX = "plugin:"


class Habits(NamedTuple):
    """What `recipe=strip` does for a network unless it is told otherwise. Sizes are minimums in pixels."""

    optimizer: Optimizer = "adamw"
    box_width: int = 32  # of the median box
    thin_box_height: int = 8  # of nine boxes in ten
    crop_width: int = 256
    visible_share: float = 0.35  # of each side, for a cut box to stay a target
    other_radar: float = 0.0  # the share of samples that look as if another radar had recorded them


class NetworkSettings(Settings):
    channels: Literal[1, 3] = 1
    # The paper whose protocol `recipe=paper` follows.
    paper: Paper = "sesm_yolo"
    # A factor on the learning rate of `recipe=strip`.
    rate_factor: PositiveFloat = 1.0

    @property
    def title(self) -> str:
        """A name for the network that is safe as a folder name."""
        raise NotImplementedError

    @property
    def head(self) -> HeadKind:
        return "anchor_free"

    @property
    def strides(self) -> tuple[int, ...]:
        """The stride of each detection level, finest first."""
        return (8, 16, 32)

    @property
    def anchors_per_level(self) -> tuple[int, ...]:
        """How many anchors each cell of a level has. Empty for a network without anchors."""
        return (3,) * len(self.strides) if self.head == "anchor" else ()

    @property
    def habits(self) -> Habits:
        return Habits()

    @property
    def caveats(self) -> tuple[str, ...]:
        """What a table must say about this network for the comparison to be fair."""
        return ()
