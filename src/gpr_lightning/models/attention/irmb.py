"""The inverted residual mobile block, iRMB (Zhang et al., 2023), and iEMA, which puts EMA into it."""

from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.attention.heads import attend
from gpr_lightning.models.blocks import Residual, batch_norm, depthwise_norm

WINDOW = 7
HEAD_WIDTH = 8
EMA_GROUPS = 32


class InterleavedAttention(nn.Module):
    """Attention within groups of 7 × 7 cells, each of which samples the whole map on a regular grid."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.query_key = nn.Conv2d(channels, 2 * channels, 1, bias=False)
        self.value = nn.Conv2d(channels, channels, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        batch, channels, height, width = x.shape
        x = functional.pad(x, (0, -width % WINDOW, 0, -height % WINDOW))
        rows, columns = x.shape[2] // WINDOW, x.shape[3] // WINDOW
        groups = (
            x.reshape(batch, channels, WINDOW, rows, WINDOW, columns).permute(0, 3, 5, 1, 2, 4).flatten(0, 2)
        )
        query, key = self.query_key(groups).chunk(2, dim=1)
        mixed = attend(query, key, self.value(groups).relu(), channels // HEAD_WIDTH)
        whole = mixed.unflatten(0, (batch, rows, columns)).permute(0, 3, 4, 1, 5, 2).reshape(x.shape)
        return whole[:, :, :height, :width]


class EMA(nn.Module):
    """Efficient multi-scale attention (Ouyang et al., 2023), on 32 groups of channels that share weights."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.width = width = channels // EMA_GROUPS
        self.profile_gate = nn.Conv2d(width, width, 1)
        self.norm = nn.GroupNorm(width, width)
        self.local = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        groups = x.reshape(-1, self.width, *x.shape[2:])
        rows, columns = (self.profile_gate(groups.mean(dim=axis, keepdim=True)).sigmoid() for axis in (3, 2))
        gated, local = self.norm(groups * rows * columns), self.local(groups)
        crossed = _channel_shares(gated) * local + _channel_shares(local) * gated
        return (groups * crossed.sum(dim=1, keepdim=True).sigmoid()).reshape(x.shape)


def _channel_shares(x: Tensor) -> Tensor:
    return x.mean(dim=(2, 3), keepdim=True).softmax(dim=1)


def _inverted_residual(channels: int, mixer: nn.Module) -> nn.Module:
    local = Residual(depthwise_norm(channels, 3))
    return Residual(batch_norm(channels), mixer, local, nn.Conv2d(channels, channels, 1, bias=False))


def irmb(channels: int) -> nn.Module:
    return _inverted_residual(channels, InterleavedAttention(channels))


def iema(channels: int) -> nn.Module:
    return _inverted_residual(channels, EMA(channels))
