"""The value of one variable of a scaffold."""

from typing import NamedTuple

POSITION = "position"  # the variable whose value locates the scaffold's one bond to any position of a ring
CONFIGURATION = "configuration"  # the variable whose value, R or S, defines the one undefined stereocentre


class Substituent(NamedTuple):
    """Gives `variable`, such as `R1`, `n` or `NR1R2`, the typed value `text`, or else a drawn one.

    Attributes:
        cxsmiles: The drawn value. Its open bonds end at unnamed dummy atoms, in the order of their map
            numbers.
        confidence: The probability that the value was read correctly.
        ambiguity: Why the drawing's open bonds could be others, or empty.
        port_angles: The direction of each open bond's end from their centre, in radians anticlockwise from
            the right. Without them, two ends are left and right.
    """

    variable: str
    text: str = ""
    cxsmiles: str = ""
    confidence: float = 1.0
    ambiguity: str = ""
    port_angles: tuple[float, ...] = ()
