"""The graph model's network: a scale estimator, a convolutional backbone, and heads for points and pairs.

Attribute names of the modules are safetensors keys, so they cannot change.
"""

import copy
import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from inkmol.models import graph_spec
from inkmol.models.graph_spec import HEATMAP_STRIDE, STRIDE
from inkmol.models.sparse_cells import NEIGHBOUR_TABLES
from inkmol.nets.layers import Classifier, make_conv_block, make_conv_norm
from inkmol.nets.sparse import GatherOps, MaskedOps, SparseOps, flatten_kernels, to_column, to_rows

POINT_CHANNELS, LINE_CHANNELS, ENDPOINT_CHANNELS = 64, 24, 48
POINT_SAMPLE_OFFSETS_PX = ((0, 0), (-3.5, 0), (3.5, 0), (0, -3.5), (0, 3.5))
LINE_SAMPLE_COUNT = 9
POINT_CLASS_COUNTS = [len(graph_spec.SYMBOLS), len(graph_spec.SCRIPTS), graph_spec.ROTATION_COUNT]


class ResidualBlock(nn.Module):
    """Holds the weights of a residual block. It has no `forward`: `_apply_layer` runs it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(make_conv_block(channels, channels), make_conv_norm(channels, channels))


def _apply_layer(layer: nn.Module, x: Tensor, ops: SparseOps) -> Tensor:
    """Run `layer` on `x`, with every convolution delegated to `ops`."""
    if isinstance(layer, ResidualBlock):
        return F.relu(x + _apply_layer(layer.body, x, ops))
    if isinstance(layer, nn.Sequential):
        for child in layer:
            x = _apply_layer(child, x, ops)
        return x
    return ops.apply_convolution(x, layer) if isinstance(layer, nn.Conv2d) else layer(x)


class ScaleEstimator(nn.Sequential):
    """Maps ink (B × 1 × H × W, 0 to 1) to B × 2 × H/8 × W/8: a structure logit and log bond length."""

    def __init__(self) -> None:
        layers = [nn.Conv2d(1, 16, 4, 2, 1), nn.Conv2d(16, 32, 3, 2, 1), nn.Conv2d(32, 48, 3, 2, 1)]
        layers += [nn.Conv2d(48, 48, 3, 1, dilation, dilation) for dilation in (1, 2, 3)]
        for layer in layers:
            nn.init.kaiming_normal_(layer.weight)
        super().__init__(*(module for layer in layers for module in (layer, nn.ReLU())), nn.Conv2d(48, 2, 1))


class Backbone(nn.Module):
    """A small U-Net that computes only the active cells, which are those near ink.

    `fine`, `middle` and `coarse` are the encoder stages at strides 4, 8 and 16, and `merge_*` form the
    decoder. `heat` outputs the keypoint heatmap, and `lines` the features sampled between two points.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(make_conv_block(1, 16, 4, 2), make_conv_block(16, 48, 3, 2))
        self.fine.append(ResidualBlock(48))
        self.middle = nn.Sequential(make_conv_block(48, 96, 3, 2), ResidualBlock(96))
        self.coarse = nn.Sequential(make_conv_block(96, 128, 3, 2), ResidualBlock(128), ResidualBlock(128))
        self.coarse.append(make_conv_norm(128, 96, 1))
        self.merge_middle = nn.Sequential(make_conv_block(96, 96), make_conv_norm(96, 48, 1))
        self.merge_fine = make_conv_block(48, POINT_CHANNELS)
        self.heat = nn.Conv2d(POINT_CHANNELS, (STRIDE // HEATMAP_STRIDE) ** 2, 1)
        self.lines = nn.Conv2d(POINT_CHANNELS, LINE_CHANNELS, 1)
        nn.init.constant_(self.heat.get_parameter("bias"), -4.0)

    def forward(self, ink: Tensor, active_cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return heatmap logits (B × H/2 × W/2), and point and line features (B × H/4 × W/4 × C).

        `ink` is B × 1 × H × W. Cells outside the mask `active_cells` (B × H/4 × W/4) count as background.
        """
        ink, active_cells = (torch.cat((crops, torch.zeros_like(crops[:1]))) for crops in (ink, active_cells))
        ops = MaskedOps(active_cells)
        features = ops.fill_background(self.extract_features(ink, ops))[:-1]
        heatmap = F.pixel_shuffle(self.heat(features), STRIDE // HEATMAP_STRIDE)[:, 0]
        return heatmap, features.permute(0, 2, 3, 1), self.lines(features).permute(0, 2, 3, 1)

    def extract_features(self, ink: Tensor, ops: SparseOps) -> Tensor:
        """Return the point features of `ink` at stride 4, in the memory layout of `ops`."""
        fine = _apply_layer(self.fine, ink, ops)
        middle = _apply_layer(self.middle, fine, ops)
        middle = middle + ops.upsample_features(_apply_layer(self.coarse, middle, ops))
        fine = fine + ops.upsample_features(_apply_layer(self.merge_middle, middle, ops))
        return _apply_layer(self.merge_fine, fine, ops)


class SparseBackbone(nn.Module):
    """A copy of `backbone` for export, which runs on a list of active cells."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = copy.deepcopy(backbone)
        flatten_kernels(self.backbone)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Map the values of `Cells.inputs` to heatmap logits, point and line features: one row per cell."""
        patches, *tables = inputs
        ops = GatherOps(dict(zip(NEIGHBOUR_TABLES, tables, strict=True)))
        features = self.backbone.extract_features(to_column(patches), ops)
        return (
            to_rows(self.backbone.heat(features)),
            to_rows(features),
            to_rows(self.backbone.lines(features)),
        )


def _sample_bilinear(features: Tensor, cell_ids: Tensor, xy: Tensor) -> Tensor:
    """Return N × K × C samples at pixels `xy` (N × K × 2). `cell_ids` maps cells to rows of `features`."""
    (height, width), channels = cell_ids.shape, features.shape[1]
    x = (xy[..., 0] / STRIDE - 0.5).clamp(min=0).clamp(max=width - 1.001)
    y = (xy[..., 1] / STRIDE - 0.5).clamp(min=0).clamp(max=height - 1.01)
    dx, dy = x - x.floor(), y - y.floor()
    top_left = y.long() * width + x.long()
    corners = torch.stack((top_left, top_left + 1, top_left + width, top_left + width + 1), -1)
    weights = torch.stack(((1 - dx) * (1 - dy), dx * (1 - dy), (1 - dx) * dy, dx * dy), -1)
    rows = features.index_select(0, cell_ids.flatten().index_select(0, corners.flatten()))
    return (weights.reshape(-1, 1, 4) @ rows.view(-1, 4, channels)).view(-1, xy.shape[1], channels)


class Heads(nn.Module):
    """Classifies keypoints, and the links between pairs of them.

    `point` and `pair` are the hidden layers before the classifiers `point_classes` and `link_classes`. `end`
    projects a point for use as the endpoint of a pair, and `geometry` embeds the pair's direction and length.
    From that embedding, `gate` scales the line features, to select the strokes that run in that direction.
    """

    def __init__(self) -> None:
        super().__init__()
        self.point = nn.Sequential(nn.Linear(len(POINT_SAMPLE_OFFSETS_PX) * POINT_CHANNELS, 256), nn.ReLU())
        self.point_classes = Classifier(256, sum(POINT_CLASS_COUNTS))
        self.end = nn.Linear(256, ENDPOINT_CHANNELS)
        self.geometry = nn.Sequential(nn.Linear(8, 32), nn.ReLU())
        self.gate = nn.Linear(32, LINE_CHANNELS)
        pair_channels = LINE_SAMPLE_COUNT * LINE_CHANNELS + 2 * ENDPOINT_CHANNELS + 32
        self.pair = nn.Sequential(nn.Linear(pair_channels, 160), nn.ReLU(), nn.Linear(160, 96), nn.ReLU())
        self.link_classes = Classifier(96, len(graph_spec.LINKS))
        self.offsets = nn.Buffer(torch.tensor(POINT_SAMPLE_OFFSETS_PX), persistent=False)
        self.fractions = nn.Buffer(torch.linspace(0.08, 0.92, LINE_SAMPLE_COUNT)[:, None], persistent=False)
        self.link_swaps = nn.Buffer(torch.tensor(graph_spec.SWAPPED_LINKS), persistent=False)

    def forward(
        self, features: Tensor, line_features: Tensor, cell_ids: Tensor, xy: Tensor, pairs: Tensor
    ) -> tuple[Tensor, ...]:
        """Return symbol, script and rotation logits for `xy` (N × 2), and link logits for `pairs` (M × 2)."""
        hidden = self.point(_sample_bilinear(features, cell_ids, xy[:, None] + self.offsets).flatten(1))
        endpoints = self.end(hidden)
        first, second = (endpoints.index_select(0, pairs[:, column]) for column in (0, 1))
        start = xy.index_select(0, pairs[:, 0])
        vector = xy.index_select(0, pairs[:, 1]) - start
        line = _sample_bilinear(line_features, cell_ids, start[:, None] + vector[:, None] * self.fractions)
        forwards = self._classify_link(line, first, second, vector)
        backwards = self._classify_link(line.flip(1), second, first, -vector).index_select(1, self.link_swaps)
        return *self.point_classes(hidden).split(POINT_CLASS_COUNTS, 1), (forwards + backwards) / 2

    def _classify_link(self, line: Tensor, first: Tensor, second: Tensor, vector: Tensor) -> Tensor:
        """Return link logits from `first` to `second`, with the length clamped to the trained range."""
        length = (vector * vector).sum(1, keepdim=True).sqrt() + 0.01
        x, y = (vector / length).split(1, 1)
        length = length.clamp(max=graph_spec.MAX_PAIR_DISTANCE_PX)
        log_scale = length.log() - math.log(graph_spec.BOND_LENGTH_PX)
        descriptors = (x, y, x * x - y * y, 2 * x * y, 2 * log_scale, length / 30, (vector / 8).tanh())
        geometry = self.geometry(torch.cat(descriptors, 1))
        line = line * (1 + self.gate(geometry))[:, None]
        return self.link_classes(self.pair(torch.cat((line.flatten(1), first, second, geometry), 1)))


class GraphNet(nn.Module):
    """The whole network. `survey` is the scale estimator and `trunk` the backbone, like their ONNX files."""

    def __init__(self) -> None:
        super().__init__()
        self.survey, self.trunk, self.heads = ScaleEstimator(), Backbone(), Heads()
