"""Converts a drawing to the shapes that the page displays and lets the user select."""

import statistics
from collections.abc import Sequence
from itertools import accumulate, pairwise

from inkmol.chem import OK_CONFIDENCE, Assembly
from inkmol.core.drawing import KEYPOINT_TYPES, Drawing, Point
from inkmol.core.issues import Issue
from inkmol.models.graph_spec import BOND_LENGTH_PX
from inkmol.web.editing.label_placement import SCRIPT_OFFSETS_BONDS
from inkmol.web.marks import find_named_bond_kinds, find_named_points, iter_named_regions
from inkmol.web.schema import BoxSides, OverlayAtom, OverlayBond, OverlayCharacter, OverlayShapes, ReviewState
from inkmol.write.strokes import Stroke, compute_bond_strokes

WIDE_CHARACTERS = set("ABCDHMNORSaceho")
NARROW_CHARACTERS = set("Iijlfrt()[],.'-")
MIN_LEGIBLE_ADVANCE_FRACTION = 0.7  # of a character's normal advance


def build_overlay(
    drawing: Drawing, assembly: Assembly, state: ReviewState, issues: Sequence[Issue]
) -> OverlayShapes:
    """Return the shapes of `drawing`, flagging those with a low confidence or an issue.

    The `state` "confirmed" clears the flags for low confidence, but not those for the issues of
    `assembly` or for the structure's other `issues`.
    """
    points, bonded = drawing.points, drawing.get_bonded_points()
    bond_length = drawing.compute_bond_length() or BOND_LENGTH_PX
    min_confidence = 0 if state == "confirmed" else OK_CONFIDENCE
    issue_indices = {index for issue in assembly.issues for index in issue.point_indices}
    used_indices = issue_indices.union(assembly.point_indices, bonded)
    flagged_indices = issue_indices | {i for i in used_indices if points[i].confidence < min_confidence}
    flagged_indices |= find_named_points(drawing, issues)
    flagged_kinds = find_named_bond_kinds(issues)
    font_size = _estimate_font_size_bonds(drawing, bond_length) * bond_length
    keypoints = [(index,) for index, point in enumerate(points) if point.symbol in KEYPOINT_TYPES]
    atoms = []
    for indices in (*keypoints, *drawing.labels):
        anchor = next((index for index in indices if index in bonded), indices[0])
        characters = [points[index] for index in indices if points[index].symbol not in KEYPOINT_TYPES]
        far_ends = [points[b.start + b.end - anchor] for b in drawing.bonds if anchor in (b.start, b.end)]
        ends_at_anchor = bool(far_ends) and all(end.x > points[anchor].x + font_size / 2 for end in far_ends)
        characters = _spread_characters(characters, points[anchor], ends_at_anchor, font_size, bond_length)
        atoms.append(
            OverlayAtom(
                point=anchor,
                x=points[anchor].x,
                y=points[anchor].y,
                text=drawing.get_label_text(indices),
                letters=[OverlayCharacter(**character._asdict()) for character in characters],
                is_ignored=used_indices.isdisjoint(indices),
                is_doubtful=not flagged_indices.isdisjoint(indices),
            )
        )
    bonds = [
        OverlayBond(
            ends=(points[bond.start][:2], points[bond.end][:2]),
            kind=bond.kind,
            path="".join(map(_to_svg_path, strokes)),
            is_doubtful=bond.confidence < min_confidence or bond.kind in flagged_kinds,
        )
        for bond, strokes in zip(drawing.bonds, compute_bond_strokes(drawing, bond_length), strict=True)
    ]
    regions: list[BoxSides] = list(iter_named_regions(drawing, assembly, issues, bond_length))
    return OverlayShapes(unit=bond_length, letter_size=font_size, atoms=atoms, bonds=bonds, regions=regions)


def _spread_characters(
    characters: list[Point], anchor: Point, ends_at_anchor: bool, font_size: float, bond_length: float
) -> list[Point]:
    """Return typed `characters` at normal advances from `anchor`, or up to it, if they overlap.

    They do where they were fitted to a shorter printed label. The drawing keeps those positions for training.
    """
    widths = [font_size * _estimate_width_ems(character) for character in characters]
    advances = [(first + second) / 2 for first, second in pairwise(widths)]
    distances = (abs(first.position - second.position) for first, second in pairwise(characters))
    is_legible = all(d >= MIN_LEGIBLE_ADVANCE_FRACTION * a for d, a in zip(distances, advances, strict=True))
    if is_legible or any(character.confidence < 1 for character in characters):
        return characters
    offsets = list(accumulate(advances, initial=0.0))
    anchor_index = -1 if ends_at_anchor else 0
    baseline = anchor.y - SCRIPT_OFFSETS_BONDS[anchor.script] * bond_length
    return [
        c._replace(
            x=anchor.x + offset - offsets[anchor_index],
            y=baseline + SCRIPT_OFFSETS_BONDS[c.script] * bond_length,
        )
        for c, offset in zip(characters, offsets, strict=True)
    ]


def _estimate_width_ems(character: Point) -> float:
    width = 0.3 if character.symbol in NARROW_CHARACTERS else 0.75 if character.symbol.isupper() else 0.56
    return width if character.script == "base" else 0.72 * width


def _estimate_font_size_bonds(drawing: Drawing, bond_length: float) -> float:
    """Return the font size, in bond lengths, that matches the spacing of the printed characters."""
    pairs = (pair for label in drawing.labels for pair in pairwise(drawing.points[index] for index in label))
    advances = ((b.x - a.x) / bond_length for a, b in pairs if {a.symbol, b.symbol} <= WIDE_CHARACTERS)
    median_advance = statistics.median([advance for advance in advances if advance > 0.1] or [0.36])
    return min(max(1.35 * median_advance, 0.3), 0.65)


def _to_svg_path(stroke: Stroke) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in stroke) + "Z" * (stroke[0] == stroke[-1])
