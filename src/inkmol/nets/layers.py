"""Layers that several networks share."""

from torch import nn


class Classifier(nn.Linear):
    """A linear output layer. Its type tells the optimiser not to treat it as a hidden layer."""


def make_conv_norm(
    in_channels: int, out_channels: int, kernel: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Sequential:
    """Return a convolution from `in_channels` to `out_channels` with "same" padding, followed by BatchNorm.

    `kernel` is the side of the square kernel; `stride` and `dilation` are as in `nn.Conv2d`.
    """
    padding = (kernel - 1) // 2 * dilation
    convolution = nn.Conv2d(in_channels, out_channels, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(out_channels))


def make_conv_block(
    in_channels: int, out_channels: int, kernel: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Sequential:
    """Return a convolution from `in_channels` to `out_channels`, BatchNorm and ReLU.

    `kernel`, `stride` and `dilation` are as in `make_conv_norm`.
    """
    return make_conv_norm(in_channels, out_channels, kernel, stride, dilation).append(nn.ReLU(inplace=True))
