"""Applies separately drawn stoichiometric multipliers, such as `·2` or `½`, to fragments and salts."""

from inkmol.chem.assembly.diagram import DiagramGraph, DiagramNode
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.labels.salts import DOTS, MULTIPLIER, parse_multiplier
from inkmol.core.issues import IssueCode


def multiply_fragments(diagram: DiagramGraph) -> None:
    """Multiply each fragment of `diagram` with a dot and a number on its left, unless it is the only one."""
    has_dot = any(label.text[0] in DOTS for label in diagram.annotations)
    fragments = diagram.find_fragments() if has_dot else []
    for fragment in fragments if len(fragments) + len(diagram.salts) > 1 else ():
        positions = [diagram.positions[index] for node in fragment for index in node.points]
        top, bottom = min(z.imag for z in positions), max(z.imag for z in positions)
        left_edge = complex(min(z.real for z in positions), (top + bottom) / 2)
        max_dy = (bottom - top) / 2 + THRESHOLDS.same_line_bonds
        apply_prefix_multiplier(diagram, fragment, left_edge, max_dy, needs_dot=True)


def apply_prefix_multiplier(
    diagram: DiagramGraph, nodes: list[DiagramNode], position: complex, max_dy: float, needs_dot: bool = False
) -> None:
    """Multiply `nodes` by a number left of `position` and within `max_dy` bond lengths of its height.

    If `needs_dot`, the number, an annotation of `diagram`, counts only after a dot.
    """
    label = find_preceding_label(diagram, position, 1.5 if needs_dot else 1, max_dy)
    if label is None:
        return
    if not (text := label.text.lstrip(DOTS)):
        diagram.attach_modifier(label, nodes)
    elif (match := MULTIPLIER.fullmatch(text)) and text[0] != "(":
        dot = find_preceding_label(diagram, diagram.get_position(label))
        if dot is not None and dot.text in DOTS:
            diagram.attach_modifier(dot, nodes)
        elif text == label.text and (needs_dot or not (match[1].isalpha() or parse_multiplier(match[1]))):
            return  # an atom number or a compound number
        apply_multiplier(diagram, label, match[1], nodes)


def apply_multiplier(diagram: DiagramGraph, label: DiagramNode, text: str, nodes: list[DiagramNode]) -> None:
    """Multiply `nodes` by the number `text` of the annotation `label`.

    Report it to `diagram` if it is unusable.
    """
    if (multiplier := parse_multiplier(text)) is None:
        diagram.report_issue(IssueCode.INVALID_MULTIPLIER, label.points, text)
    for node in nodes:
        node.multiplier *= multiplier or 1
    diagram.attach_modifier(label, nodes)


def find_preceding_label(
    diagram: DiagramGraph, position: complex, gap_count: float = 1, max_dy: float = THRESHOLDS.same_line_bonds
) -> DiagramNode | None:
    """Return the nearest annotation of `diagram` that ends left of `position`, or None.

    It must be within `gap_count` word gaps horizontally and `max_dy` bond lengths vertically.
    """
    max_dx = gap_count * THRESHOLDS.word_gap_bonds
    offsets = {label: position - diagram.positions[label.points[-1]] for label in diagram.annotations}
    candidates = [label for label, z in offsets.items() if 0 < z.real <= max_dx and abs(z.imag) <= max_dy]
    return min(candidates, key=lambda label: offsets[label].real, default=None)
