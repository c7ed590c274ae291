"""The settings of GPR-Net, this project's own detector."""

from typing import Literal

from gpr_lightning.settings.model_base import Habits, NetworkSettings


class GprNetSettings(NetworkSettings):
    family: Literal["gpr_net"]
    # Predict on the mirror image too, and average.
    mirror: bool = True

    @property
    def title(self) -> str:
        return "gpr_net"

    @property
    def strides(self) -> tuple[int, ...]:
        return (8,)

    @property
    def habits(self) -> Habits:
        return Habits(
            optimizer="muon",
            box_width=24,
            thin_box_height=20,
            crop_width=128,
            visible_share=0.55,
            other_radar=0.3,
        )
