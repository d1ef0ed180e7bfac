"""The papers' baseline encoders, from timm, with random initial weights."""

from typing import Any, Literal

from torch import Tensor

from inkmol.core.settings import Settings
from inkmol.nets.sequence.protocols import Encoder, Memory, TokenSelection, flatten_grid

# A model directory is untrusted input, and timm's other options can name files or hubs to load from.
ALLOWED_OPTIONS = frozenset(
    "layers channels stem_width channel_multiplier depth_multiplier drop_path_rate "
    "embed_dim depths num_heads window_size img_size strict_img_size".split()
)


class TimmSpec(Settings):
    """`name` and `options` go to `timm.create_model`. `stage` is the index of the feature map to use."""

    kind: Literal["timm"] = "timm"
    name: str
    options: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies the default
    stage: int = -1

    def build_encoder(self, in_channels: int, image_size: int | None) -> Encoder:
        """Build the timm encoder for `in_channels`. It does not depend on `image_size`."""
        return TimmEncoder(self, in_channels)


class TimmEncoder(Encoder):
    def __init__(self, spec: TimmSpec, in_channels: int) -> None:
        super().__init__()
        try:
            import timm
        except ModuleNotFoundError as error:
            raise ValueError(f"the encoder {spec.name} requires timm: pip install '.[baselines]'") from error
        if spec.name not in timm.list_models():
            raise ValueError(f"encoder.name={spec.name!r} is not a timm model")
        if unknown := sorted(spec.options.keys() - ALLOWED_OPTIONS):
            raise ValueError(f"the option {unknown[0]!r} is not one of {', '.join(sorted(ALLOWED_OPTIONS))}")
        self.net: Any = timm.create_model(
            spec.name, features_only=True, out_indices=(spec.stage,), in_chans=in_channels, **spec.options
        )
        feature_info: Any = self.net.feature_info
        self.width, self.stride = feature_info.channels()[0], feature_info.reduction()[0]
        self.is_nhwc = getattr(self.net, "output_fmt", None) == "NHWC"

    def forward(self, pixels: Tensor, selection: TokenSelection | None = None) -> Memory:
        (grid,) = self.net(pixels)
        return flatten_grid(grid if self.is_nhwc else grid.movedim(1, -1), self.stride, selection)
