import torch
from torch.nn import functional

from gpr_lightning.models.ms_fpn import GSConv
from gpr_lightning.models.scsa import SCSA
from gpr_lightning.models.slim_block import SlimBlock


def test_gsconv_puts_even_channels_before_odd_ones():
    layer, x = GSConv(4, 8).eval(), torch.randn(1, 4, 8, 8)
    dense = layer.dense(x)
    joined = torch.cat([dense, layer.cheap(dense)], dim=1)
    torch.testing.assert_close(layer(x), joined[:, [0, 2, 4, 6, 1, 3, 5, 7]])


def test_scsa_channel_gate_is_attention_between_channels():
    layer, x = SCSA(8), torch.randn(2, 8, 14, 21)
    for norm in (layer.row_norm, layer.column_norm):
        torch.nn.init.zeros_(norm.weight)  # both spatial gates become one half
    cells = functional.group_norm(functional.avg_pool2d(x / 4, 7), 1).flatten(2)
    query, key, value = (cells * factors for factors in layer.projections)
    attended = functional.scaled_dot_product_attention(query, key, value, scale=8**-0.5)
    torch.testing.assert_close(layer(x), x / 4 * attended.mean(dim=-1).sigmoid()[..., None, None])


def test_scsa_filters_each_quarter_of_the_channels_with_its_own_length():
    block, profile = SCSA(8), torch.randn(2, 8, 11)
    apart = [conv(part) for conv, part in zip(block.profile_filters, profile.chunk(4, dim=1), strict=True)]
    together = torch.nn.functional.conv1d(profile, *block._padded_filters(), padding=4, groups=8)
    torch.testing.assert_close(together, torch.cat(apart, dim=1))


def test_slim_block_adds_its_input_once():
    layer, x = SlimBlock(6), torch.randn(2, 6, 8, 8)
    for last, bias in ((layer.star_out[-1], 2.0), (layer.glu_out, 3.0)):
        torch.nn.init.zeros_(last.weight)
        torch.nn.init.constant_(last.bias, bias)
    torch.testing.assert_close(layer(x), x + 5)
