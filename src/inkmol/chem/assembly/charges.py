"""Assigns separately drawn charge signs to atoms and ions."""

import re

from inkmol.chem.assembly.diagram import DiagramGraph, DiagramNode
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.core.drawing import BondKind, KeypointType
from inkmol.core.issues import IssueCode

_CHARGE = re.compile(r"([2-7]?)([+⊕]{1,3}|[-⊖]{1,2})|([+-])([2-7])|\(([+-])\)")


def parse_charge(text: str) -> int:
    """Return the charge that the whole of `text` denotes, or 0."""
    if (match := _CHARGE.fullmatch(text)) is None:
        return 0
    signs = match[2] or match[3] or match[5]
    return int(match[1] or match[4] or len(signs)) * (1 if signs[0] in "+⊕" else -1)


def assign_charges(diagram: DiagramGraph) -> None:
    """Remove each charge sign from the annotations of `diagram`, and add it to the lowest-cost node."""
    signs = [label for label in diagram.annotations if parse_charge(label.text)]
    diagram.annotations = [label for label in diagram.annotations if label not in signs]
    for sign in signs:
        radius = THRESHOLDS.dash_radius_bonds if sign.text == "-" else THRESHOLDS.residual_radius_bonds
        if owner := _find_charge_owner(diagram, sign):
            owner.charge += parse_charge(sign.text)
            owner.modifier_indices += sign.points
        elif sign.text[0] != "(" and diagram.is_near_structure(sign, radius):
            diagram.report_issue(IssueCode.UNASSIGNED_CHARGE, sign.points, sign.text)
        elif sign.text == "+" and len(diagram.find_fragments()) > 1:
            diagram.report_issue(IssueCode.MULTIPLE_MOLECULES, sign.points)


def _find_charge_owner(diagram: DiagramGraph, sign: DiagramNode) -> DiagramNode | None:
    """Return the cheapest node for `sign`. `(+)` is an optical rotation unless an atom needs it."""
    charge, position, costs = parse_charge(sign.text), diagram.compute_centre(sign), {}
    circles = (diagram.positions[index] for index in diagram.find_keypoints(KeypointType.CIRCLE))
    is_in_circle = any(abs(centre - position) < THRESHOLDS.ring_charge_radius_bonds for centre in circles)
    for node in diagram.nodes + diagram.annotations:
        if (distance := diagram.compute_distance(node, position)) > THRESHOLDS.required_charge_radius_bonds:
            continue
        if (cost := _compute_charge_cost(diagram, node, charge)) is not None:
            is_ring_atom = is_in_circle and any(edge.kind is BondKind.AROMATIC for edge in node.edges)
            may_be_reaction_plus = sign.text == "+" and not node.text
            radius = (
                THRESHOLDS.cation_radius_bonds if may_be_reaction_plus else THRESHOLDS.charge_radius_bonds
            )
            is_near = distance <= radius or is_ring_atom
            if cost < 0 or (is_near and sign.text[0] != "("):
                costs[node] = distance + cost
    return min(costs, key=costs.__getitem__, default=None)


def _compute_charge_cost(diagram: DiagramGraph, node: DiagramNode, charge: int) -> float | None:
    """Return the cost of `charge` on `node` in bond lengths: negative if required, None if impossible."""
    if not node.edges:
        if not diagram.parse_salts(node, node.charge + charge):
            return None
        return 0.0 if diagram.parse_salts(node, node.charge) else THRESHOLDS.required_charge_cost_bonds
    if not node.text:
        can_be_ion = node.valence <= 3 and abs(charge) == 1 and not node.charge
        return THRESHOLDS.carbon_cost_bonds if can_be_ion else None
    uncharged, charged = diagram.parse_node(node), diagram.parse_node(node, charge)
    if not charged.is_valid:
        return None
    if not uncharged.is_valid:
        return THRESHOLDS.required_charge_cost_bonds
    if uncharged.group.charge or charged.group.atoms[0].symbol in ("C", "*"):
        return THRESHOLDS.carbon_cost_bonds
    if node.text == "O":  # an O without hydrogens is far more often an anion than a cation
        return THRESHOLDS.oxide_cost_bonds if charge < 0 else THRESHOLDS.carbon_cost_bonds
    return 0.0
