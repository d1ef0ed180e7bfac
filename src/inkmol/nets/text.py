"""The network that reads one line of text."""

from torch import Tensor, nn

from inkmol.models.text_spec import CHARACTERS, HEIGHT_PX, STYLE_COUNT
from inkmol.nets.layers import Classifier, make_conv_block

WIDTH = 176


def _make_row_block(in_channels: int, kernel: tuple[int, int], dilation: int = 1) -> nn.Sequential:
    padding = 0, kernel[1] // 2 * dilation
    convolution = nn.Conv2d(in_channels, WIDTH, kernel, 1, padding, (1, dilation), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(WIDTH), nn.ReLU(inplace=True))


class TextNet(nn.Module):
    """`features` reduces the image to one row, which the residual `context` blocks convolve."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            make_conv_block(1, 32, 4, 2),
            make_conv_block(32, 48, 3, 2),
            make_conv_block(48, 64),
            nn.MaxPool2d((2, 1)),
            make_conv_block(64, 64),
            _make_row_block(64, (HEIGHT_PX // 8, 1)),
        )
        self.context = nn.ModuleList(_make_row_block(WIDTH, (1, 3), dilation) for dilation in (1, 2, 4, 8, 1))
        self.classes = Classifier(WIDTH, len(CHARACTERS) + STYLE_COUNT)

    def forward(self, ink: Tensor) -> Tensor:
        """Map B × 1 × 32 × W `ink` (0 to 1) to B × W/4 frames of character logits and style logits."""
        row = self.features(ink)
        for block in self.context:
            row = row + block(row)
        return self.classes(row[:, :, 0].mT)
