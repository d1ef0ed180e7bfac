"""The inputs and outputs of the layout-segmentation network, on which training and inference must agree."""

from enum import IntEnum

NETWORK_FILE = "finder.onnx"
STRIDE = 4
OTHER, TEXT, STRUCTURE = range(3)  # the class channels; the log of the bond length and the elements follow
BOND_LENGTH_RANGE_PX = (4.5, 40.0)  # in the training images


class Element(IntEnum):
    """The last output channels, which are independent logits."""

    PROSE = 0
    FIGURE_TEXT = 1  # captions, legends, reaction conditions and table cells
    RULING_LINE = 2
    PLUS_SIGN = 3
    ARROW = 4
    ARROW_TAIL = 5
    ARROW_HEAD = 6
    BOUNDARY = 7  # between two structures that are less than a bond length apart
