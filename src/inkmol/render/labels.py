"""The arrangement of an atom's label relative to its bonds. Positions are in canvas pixels."""

import math
from random import Random

from inkmol.core.drawing import Script
from inkmol.core.geometry import cross_product, find_largest_angular_gap, normalise_vector
from inkmol.render.depiction import Node
from inkmol.render.lexicon import MINUS_SIGNS
from inkmol.render.style import Style
from inkmol.render.typeset import BOND_PX, Glyph, compute_bounds, shift_glyphs, typeset_line


def format_charge(charge: int, style: Style, rng: Random) -> str:
    """Return the markup of a non-zero `charge`, with a circled sign for ±1 if `style` has those."""
    signs = "⊕⊖" if style.has_circled_charges and abs(charge) == 1 else "+" + rng.choice(MINUS_SIGNS)
    return (f"^{abs(charge)}" if abs(charge) > 1 else "") + "^" + signs[charge < 0]


def typeset_label(
    node: Node, bond_directions: list[complex], charge: str, style: Style, rng: Random
) -> list[Glyph]:
    """Return the glyphs of the label of `node` in reading order, with the bonded atom at the origin.

    `bond_directions` are the unit vectors along the node's bonds, and `charge` is markup. `style` gives the
    font and the probability of a stacked label.
    """
    head, *tail = (part.replace("^-", "^" + rng.choice(MINUS_SIGNS)) for part in node.parts)
    if node.parts == ["*"] and not charge and rng.random() < 0.5:  # centred, whereas fonts raise a star
        return [glyph._replace(centre=0) for glyph in typeset_line(head, style.font_style)]
    free_direction, _ = find_largest_angular_gap(bond_directions)
    dx, dy, font_style = free_direction.real, free_direction.imag, style.font_style
    is_terminal, is_inner = len(bond_directions) == 1, len(bond_directions) > 1
    is_vertical = abs(dy) > 0.75 and (is_inner or (tail == ["H"] and rng.random() < 0.03))
    is_vertical |= all(any(bond.real * side > 0.8 for bond in bond_directions) for side in (1, -1))
    can_stack = len(tail) == 1 and is_vertical and not node.span
    if can_stack and (rng.random() < style.stacked_label_probability or abs(dx) > 0.75):
        offset = font_style.cap_height * BOND_PX * rng.uniform(1.12, 1.4) * (1j if dy > 0 else -1j)
        tail_glyphs = shift_glyphs(_align_on_atom(typeset_line(tail[0], font_style)), offset)
        return _align_on_atom(typeset_line(head + charge, font_style)) + tail_glyphs
    is_reversed = dx < -0.15 if is_terminal or not is_vertical else rng.random() < 0.3
    if node.span or not is_reversed:
        glyphs = typeset_line(head + "".join(tail) + charge, font_style)
        can_centre = (is_inner or abs(dx) < 0.15) and not tail and not node.span
        if can_centre and rng.random() < (0.2 if is_inner else 0.4):
            return shift_glyphs(glyphs, -compute_bounds(glyphs).centre.real)
        return _align_on_atom(glyphs)
    if is_terminal and dx < -0.9 and rng.random() < 0.15:
        tail, head = [], head + "".join(tail)  # not reversed after all, so the bond meets the last part
    prefix = "".join(reversed(tail))
    if rng.random() < 0.5:
        prefix, charge = charge + prefix, ""
    glyphs = typeset_line(prefix + head + charge, font_style)
    if is_terminal and (dx < -0.9 or len(head) > 2 or rng.random() < 0.5):
        anchor = next(glyph for glyph in reversed(glyphs) if glyph.script is Script.BASE)
        overhang = (glyphs[-1].centre - anchor.centre).real * (dx < -0.9)
        return shift_glyphs(glyphs, -anchor.centre.real - overhang)
    return _align_on_atom(glyphs, first_index=len(typeset_line(prefix, font_style)))


def clip_bond(glyphs: list[Glyph], start: complex, end: complex, margin_px: float) -> tuple[complex, int]:
    """Clip the bond from `start` to `end` against the label `glyphs` at `start`, expanded by `margin_px`.

    Return the start of the visible bond, and the index of the glyph that it is attached to.
    """
    direction, clipped_length = normalise_vector(end - start), 0.0
    margin_px *= 1 - 0.5 * abs(direction.real * direction.imag)  # rounds the corners of each glyph's box
    for glyph in glyphs:  # ray-box intersection by the slab method
        offset, (height, width) = glyph.centre - start, glyph.bitmap.shape
        entry_distance, exit_distance = 0.0, 1e9
        for centre, size, step in (offset.real, width, direction.real), (offset.imag, height, direction.imag):
            low, high = sorted((centre + side * (size / 2 + margin_px)) / (step or 1e-9) for side in (-1, 1))
            entry_distance, exit_distance = max(entry_distance, low), min(exit_distance, high)
        if entry_distance < exit_distance:
            clipped_length = max(clipped_length, exit_distance)
    tip = start + direction * clipped_length

    def compute_cost(index: int) -> float:
        character, script, centre, _ = glyphs[index]
        can_bond = script is Script.BASE and (character.isalnum() or character in "()*")
        penalty = 0 if can_bond else 10 * BOND_PX
        return abs(centre - tip) + abs(cross_product(centre - tip, direction)) + penalty

    return tip, min(range(len(glyphs)), key=compute_cost)


def clip_at_disc(tip: complex, direction: complex, centre: complex, radius: float) -> complex:
    """Move `tip` in the unit `direction` until it is outside the disc of `radius` around `centre`."""
    offset = (centre - tip) / direction
    return tip + direction * max(0, offset.real + math.sqrt(max(0, radius**2 - offset.imag**2)))


def _align_on_atom(glyphs: list[Glyph], first_index: int = 0) -> list[Glyph]:
    """Shift `glyphs` horizontally so that the first full-size glyph from `first_index` is at x = 0."""
    anchor = next((glyph for glyph in glyphs[first_index:] if glyph.script is Script.BASE), glyphs[-1])
    return shift_glyphs(glyphs, -anchor.centre.real)
