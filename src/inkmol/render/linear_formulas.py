"""Formulas written along a line with vertical branches, as in older patents and in polymer chemistry."""

import cmath
import math
from random import Random

from inkmol.core.drawing import BondKind
from inkmol.render import lexicon
from inkmol.render.depiction import Depiction, Edge, Node
from inkmol.render.style import Style
from inkmol.render.typeset import BOND_PX, FontStyle, measure_label_span, measure_label_width, typeset_line

BRANCHING_GROUPS = [*"C C C C CH CH N N Si P S CH2CH CHCH2 CH3CCH3 NHC OC".split(), ""]


def sample_linear_formula(style: Style, rng: Random) -> Depiction:
    """Return a horizontal chain of up to seven rings, linkers and branching groups between two end groups.

    The spacing depends on the font and the label margin of `style`.
    """
    depiction, font_style = Depiction(), style.font_style
    previous = depiction.add_node(Node(0, _sample_chain_end(rng)))
    spacing = rng.uniform(0.15, 0.8) + font_style.cap_height + 2 * style.label_margin
    for _ in range(rng.choice((0, 1, 3, 4, 5, 6, 7))):
        position = _locate_label_end(depiction.nodes[previous], font_style) + spacing
        kind = rng.choices((BondKind.SINGLE, BondKind.DOUBLE, BondKind.TRIPLE), (20, 3, 1))[0]
        if (selector := rng.random()) < 0.2:
            previous = _add_hexagon(depiction, previous, position, style, rng)
            continue
        has_branches = selector >= 0.6
        parts = lexicon.parse_group(rng.choice(BRANCHING_GROUPS if has_branches else lexicon.LINKERS))
        span = measure_label_span(parts, font_style) if parts else 0
        previous = depiction.add_node(Node(position, parts, span=span), previous, kind)
        if has_branches:
            glyphs = typeset_line("".join(parts), font_style)
            atom_xs = [glyph.centre.real / BOND_PX for glyph in glyphs if glyph.character in "CNOPS"]
            anchor = position + (rng.choice(atom_xs) - atom_xs[0] if atom_xs else 0)
            length = max(spacing * rng.uniform(0.85, 1.1), 2 * font_style.cap_height)
            _add_branches(depiction, previous, anchor, length, rng)
    position = _locate_label_end(depiction.nodes[previous], font_style) + spacing
    depiction.add_node(Node(position, _sample_chain_end(rng)), previous)
    return depiction


def _sample_chain_end(rng: Random) -> list[str]:
    return lexicon.sample_end_group(rng) if rng.random() < 0.85 else []


def _locate_label_end(node: Node, font_style: FontStyle) -> complex:
    """Return the centre of a letter whose right edge is that of the label of `node`."""
    if not node.span:
        return node.position
    return node.position + measure_label_width(node.parts, font_style) - 0.85 * font_style.cap_height


def _add_branches(depiction: Depiction, parent: int, anchor: complex, length: float, rng: Random) -> None:
    """Add a substituent `length` above `anchor`, below it, or both."""
    for direction in rng.choice(((1j,), (-1j,), (1j, -1j))):
        position = anchor + direction * length
        if not _has_label_space(depiction, position):
            depiction.add_node(Node(position - direction * length * 0.2), parent)
        elif rng.random() < 0.4:
            depiction.add_node(Node(position, [rng.choice("OOOS")]), parent, BondKind.DOUBLE)
        else:
            group = rng.choice(("C.H3", "C.H3", "O.H", "H", "F", "", rng.choice(lexicon.COMMON_GROUPS)))
            depiction.add_node(Node(position, lexicon.parse_group(group)), parent)


def _has_label_space(depiction: Depiction, position: complex) -> bool:
    """Return whether a letter at `position` avoids the other branch labels in its row."""
    row = (node for node in depiction.nodes if node.position.imag == position.imag)
    return all(len("".join(node.parts)) * 0.3 + 0.3 < abs(node.position - position) for node in row)


def _add_hexagon(depiction: Depiction, parent: int, position: complex, style: Style, rng: Random) -> int:
    """Add a six-membered ring whose leftmost node is at `position`, and return its rightmost node."""
    radius, scale_y = rng.uniform(0.8, 1.1), rng.choice((1, 1, rng.uniform(0.7, 1)))
    vertices = [cmath.rect(radius, math.pi + step * math.pi / 3) for step in range(6)]
    depiction.edges.append(Edge(parent, len(depiction.nodes)))
    ring = depiction.add_ring(position + radius + complex(z.real, z.imag * scale_y) for z in vertices)
    # `parity` selects the alternate edges that are double bonds; None gives a saturated ring.
    has_circle, parity = style.circles or rng.random() < 0.15, rng.choice((0, 0, 1, 1, None))
    if has_circle:
        depiction.circled_rings.append(ring)
    elif parity is not None:
        for edge in depiction.edges[-6:][parity::2]:
            edge.kind = BondKind.DOUBLE
    return ring[3]
