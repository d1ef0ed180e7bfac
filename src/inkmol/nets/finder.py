"""The page finder's network, which segments a whole page at low resolution."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from inkmol.models.layout_spec import Element
from inkmol.nets.layers import make_conv_block, make_conv_norm

OPTIONAL_LAYERS = ("wide_context", "merge_elements", "elements")


class FinderNet(nn.Module):
    """A small U-Net. Attribute names are safetensors keys, and checkpoints depend on their order.

    `fine`, `middle` and `coarse` are the encoder stages at strides 4, 8 and 16, and `*context` hold dilated
    residual blocks. `from_coarse` and `merge_*` form the decoder, and `classes` and `elements` are the output
    layers. OPTIONAL_LAYERS keep their initial values if the weights that are loaded lack them.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(make_conv_block(1, 16, 4, 2), make_conv_block(16, 32, 3, 2))
        self.middle = nn.Sequential(make_conv_block(32, 48, 3, 2), make_conv_block(48, 48))
        self.coarse = make_conv_block(48, 64, 3, 2)
        self.context = nn.ModuleList(make_conv_block(64, 64, dilation=dilation) for dilation in (1, 2, 3))
        self.from_coarse = nn.Conv2d(64, 48, 1)
        self.merge_middle = make_conv_block(48, 32)
        self.merge_fine = make_conv_block(32, 16)
        self.classes = nn.Conv2d(16, 4, 1)
        self.wide_context = nn.Sequential(make_conv_block(64, 64, dilation=4), make_conv_norm(64, 64))
        nn.init.zeros_(self.wide_context.get_parameter("1.1.weight"))  # the block starts as the identity
        self.merge_elements = make_conv_block(32, 16)
        self.elements = nn.Conv2d(32, len(Element), 1)
        nn.init.constant_(self.elements.get_parameter("bias"), -4)  # elements are rare
        self.register_load_state_dict_pre_hook(_add_optional_weights)

    def forward(self, ink: Tensor) -> Tensor:
        """Map B × 1 × H × W `ink` (0 to 1) to B × C × H/4 × W/4, with the channels of `layout_spec`."""
        fine = self.fine(ink)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        for block in (*self.context, self.wide_context):
            coarse = coarse + block(coarse)
        middle = self.merge_middle(middle + F.interpolate(self.from_coarse(coarse), scale_factor=2.0))
        fine = fine + F.interpolate(middle, scale_factor=2.0)
        class_features = self.merge_fine(fine)
        element_features = torch.cat((class_features, self.merge_elements(fine)), 1)
        return torch.cat((self.classes(class_features), self.elements(element_features)), 1)


def _add_optional_weights(network: nn.Module, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    for name, tensor in network.state_dict().items():
        if name.startswith(OPTIONAL_LAYERS):
            weights.setdefault(prefix + name, tensor)
