"""The inputs and outputs of the graph network, on which training and inference must agree.

Images are resized so that bonds are BOND_LENGTH_PX long, or longer if their letters are small. Inference
is repeated at a corrected scale if the bonds are outside BOND_LENGTH_RANGE_PX. The backbone computes only
the cells within a dilation radius of the ink; the wide radius is for images that may have lost strokes.
"""

import string

import numpy as np

from inkmol.core.arrays import Floats, Indices
from inkmol.core.drawing import UNKNOWN_CHARACTER, BondKind, KeypointType, Script

NETWORK_NAMES = ("survey", "trunk", "heads")  # the ONNX files of the scale estimator, backbone and heads

BOND_LENGTH_PX = 30.0
BOND_LENGTH_RANGE_PX = (21.0, 44.0)
SCALE_ESTIMATOR_RANGE_PX = (4.5, 48.0)
SCALE_ESTIMATOR_STRIDE = 8
STRIDE = 4  # of the feature map that the heads sample
HEATMAP_STRIDE = 2
HEATMAP_SIGMA_PX = 1.35
NARROW_DILATION_CELLS, WIDE_DILATION_CELLS = 1, 4
BORDER_PX = 5  # keypoints this close to the edge of a crop are truncated, so training ignores them
MAX_PAIR_DISTANCE_PX = 100.0  # more distant points are paired only along a continuous stroke

NULL_CLASS = "nothing"  # a false peak, or no link
PUNCTUATION = "()[]±°+-=.,·'\"*:;/%&⊕⊖½"
SYMBOLS = (NULL_CLASS, *KeypointType, *string.ascii_letters, *string.digits, *PUNCTUATION, UNKNOWN_CHARACTER)
SCRIPTS = tuple(Script)
ROTATION_COUNT = 4  # quarter turns anticlockwise from upright

NEXT_CHARACTER = "next"  # links a character to the following one of its label
DIRECTED_LINKS = (BondKind.WEDGE, BondKind.HASH, BondKind.DATIVE, NEXT_CHARACTER)
# Each link class is (kind, is_reversed); a reversed link runs from a pair's second point to its first.
LINKS = (
    *((kind, False) for kind in (NULL_CLASS, *BondKind, NEXT_CHARACTER)),
    *((kind, True) for kind in DIRECTED_LINKS),
)
SWAPPED_LINKS = [LINKS.index((kind, kind in DIRECTED_LINKS and not reverse)) for kind, reverse in LINKS]


def find_nearby_pairs(xy: Floats) -> Indices:
    """Return the pairs of `xy` (n × 2) within MAX_PAIR_DISTANCE_PX, as m × 2 with the lower index first."""
    positions = np.ascontiguousarray(xy, np.float32).view(np.complex64)
    return np.argwhere(np.triu(np.abs(positions - positions.T) < MAX_PAIR_DISTANCE_PX, 1))
