"""The Mamba-like linear attention block, MLLA (Han et al., 2024)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.attention.heads import split_heads
from gpr_lightning.models.blocks import Residual
from gpr_lightning.models.depthwise import Depthwise

HEAD_WIDTH = 64


class ChannelNorm(nn.LayerNorm):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


def rotate_by_position(x: Tensor) -> Tensor:
    """The 2-D rotary encoding: half of the channel pairs turn with the row, and half with the column."""
    channels, height, width = x.shape[1:]
    rates = 10000 ** -(torch.arange(channels // 4, device=x.device) / (channels // 4))
    rows, columns = torch.meshgrid(
        *(torch.arange(side, device=x.device) for side in (height, width)), indexing="ij"
    )
    angles = torch.cat([rates[:, None, None] * rows, rates[:, None, None] * columns])
    first, second = x.unflatten(1, (-1, 2)).unbind(2)
    cosine, sine = angles.cos(), angles.sin()
    return torch.stack([first * cosine - second * sine, first * sine + second * cosine], dim=2).flatten(1, 2)


class LinearAttention(nn.Module):
    """Attention whose cost grows with the number of cells, not with its square."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.heads = max(1, channels // HEAD_WIDTH)
        self.query_key = nn.Conv2d(channels, 2 * channels, 1)
        self.position = Depthwise(channels, 3)

    def forward(self, x: Tensor) -> Tensor:
        features = (functional.elu(self.query_key(x)) + 1).chunk(2, dim=1)
        query, key, value = (split_heads(part, self.heads) for part in (*features, x))
        turned_query, turned_key = (split_heads(rotate_by_position(part), self.heads) for part in features)
        # Scaling both factors keeps the sum over cells within half precision.
        scale = value.shape[2] ** -0.5
        summary = (turned_key * scale).transpose(2, 3) @ (value * scale)
        mixed = turned_query @ summary / (query @ key.mean(dim=2)[..., None] + 1e-6)
        return self.position(x) + mixed.transpose(2, 3).reshape(x.shape)


class MLLA(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.position_before = Residual(Depthwise(channels, 3))
        self.norm = ChannelNorm(channels)
        self.gate = nn.Sequential(nn.Conv2d(channels, channels, 1), nn.SiLU())
        self.attention = nn.Sequential(
            nn.Conv2d(channels, channels, 1), Depthwise(channels, 3), nn.SiLU(), LinearAttention(channels)
        )
        self.project = nn.Conv2d(channels, channels, 1)
        self.position_after = Residual(Depthwise(channels, 3))
        self.feed_forward = Residual(
            ChannelNorm(channels),
            nn.Conv2d(channels, 4 * channels, 1),
            nn.GELU(),
            nn.Conv2d(4 * channels, channels, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = self.position_before(x)
        normalised = self.norm(x)
        x = x + self.project(self.attention(normalised) * self.gate(normalised))
        return self.feed_forward(self.position_after(x))
