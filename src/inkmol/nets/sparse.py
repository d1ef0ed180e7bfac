"""Two equivalent implementations of sparse convolution, in which only the active cells, near ink, count."""

from typing import Protocol

from torch import Tensor, nn
from torch.nn import functional as F


class SparseOps(Protocol):
    """The operations that depend on how a feature map is stored. Upsampling doubles the resolution."""

    def apply_convolution(self, x: Tensor, convolution: nn.Conv2d) -> Tensor:
        """Apply `convolution` to the features `x`, which are in this backend's memory layout."""

    def upsample_features(self, x: Tensor) -> Tensor:
        """Double the resolution of the features `x` by nearest-neighbour interpolation."""


class MaskedOps:
    """For training: dense feature maps, whose inactive cells are overwritten with background features.

    The last crop of the batch must be blank: it supplies those features.
    """

    def __init__(self, active_cells: Tensor) -> None:
        masks = (F.max_pool2d(active_cells[:, None].float(), pool_size) > 0 for pool_size in (1, 2, 4))
        self._masks_by_height = {mask.shape[2]: mask for mask in masks}

    def apply_convolution(self, x: Tensor, convolution: nn.Conv2d) -> Tensor:
        return convolution(x if convolution.kernel_size == (1, 1) else self.fill_background(x))

    def upsample_features(self, x: Tensor) -> Tensor:
        return F.interpolate(x, scale_factor=2.0)

    def fill_background(self, x: Tensor) -> Tensor:
        """Return `x` (B × C × H × W) with the background features in every inactive cell."""
        if (mask := self._masks_by_height.get(x.shape[2])) is None:
            return x
        background = x[-1, :, x.shape[2] // 2, x.shape[3] // 2]
        return x.permute(0, 2, 3, 1).where(mask.permute(0, 2, 3, 1), background).permute(0, 3, 1, 2)


class GatherOps:
    """For inference: a feature map is a column of active cells (1 × C × N × 1).

    `tables[source, target]` lists, for each cell of the resolution level `target`, its input cells in the
    level `source`. An instance tracks the current level, so it serves a single forward pass.
    """

    def __init__(self, tables: dict[tuple[int, int], Tensor]) -> None:
        self._tables, self._level = tables, -1

    def apply_convolution(self, x: Tensor, convolution: nn.Conv2d) -> Tensor:
        if convolution.kernel_size != (1, 1):
            x = self._gather_neighbours(x, self._level + (convolution.stride != (1, 1)))
        return F.conv2d(x, convolution.weight, convolution.bias)

    def upsample_features(self, x: Tensor) -> Tensor:
        return self._gather_neighbours(x, self._level - 1)

    def _gather_neighbours(self, x: Tensor, target_level: int) -> Tensor:
        source_level, self._level = self._level, target_level
        if source_level < 0:  # the input pixels arrive as patches, already gathered
            return x
        return to_column(F.embedding(self._tables[source_level, target_level], to_rows(x)).flatten(1))


def flatten_kernels(network: nn.Module) -> None:
    """Reshape the kernels of `network` to 1 × 1, since `GatherOps` concatenates neighbours as channels."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            layer.weight = nn.Parameter(layer.weight.permute(0, 2, 3, 1).flatten(1)[..., None, None])


def to_rows(column: Tensor) -> Tensor:
    """Reshape `column` from 1 × C × N × 1 to N × C."""
    return column.permute(0, 2, 3, 1).reshape(-1, column.shape[1])


def to_column(rows: Tensor) -> Tensor:
    """Reshape `rows` from N × C to 1 × C × N × 1."""
    return rows.reshape(1, -1, 1, rows.shape[1]).permute(0, 3, 1, 2)
