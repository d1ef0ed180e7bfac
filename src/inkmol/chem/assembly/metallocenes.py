"""Converts a metal's bond to a whole ring (a haptic bond, as in ferrocene) to ions, as registries do."""

import re

from inkmol.chem.assembly.aromatic import find_enclosing_ring
from inkmol.chem.assembly.diagram import DiagramEdge, DiagramGraph, DiagramNode
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.elements import ALKALI_METALS, METALS
from inkmol.chem.labels.groups import Atom, Group, Port
from inkmol.core.drawing import BondKind, KeypointType
from inkmol.core.issues import IssueCode

# From any other metal, a bond into a benzene ring is more likely position variation.
_ARENE_METALS = frozenset("Ti Nb Ta Cr Mo Mn Tc Re Fe Ru Os Co Rh Ir".split())
_SIGMA_METALS = frozenset(("Hg", "Sn", "Pb"))  # bonded to one atom of the ring
_ELEMENT_LABEL = re.compile(r"([A-Z][a-z]?)([2-7]?)([+⊕]*)")


def resolve_metallocenes(diagram: DiagramGraph) -> None:
    """Remove each haptic bond of `diagram`.

    A five-membered ring becomes an anion, and its metal gains a plus.
    """
    labels = [node for node in diagram.nodes + diagram.annotations if node.text]
    metals = {node: symbol for node in labels if (symbol := _get_metal_symbol(diagram, node))}
    ligands: list[set[DiagramEdge]] = []
    for metal, symbol in metals.items():
        ring_count = anion_count = 0
        for point, end in _find_ring_centres(diagram, metal):
            ring = find_enclosing_ring(diagram, point)
            is_bond_consumed = end is not None and not end.edges  # by an earlier ring on the same line
            if is_bond_consumed or set(ring) in ligands or not _is_pi_ligand(symbol, ring):
                continue
            ligands.append(set(ring))
            ring_count += 1
            anion_count += _assign_ring_charge(diagram, ring, point, end)
            if end:
                if any(end in members for _, members in diagram.repeats):
                    diagram.report_issue(IssueCode.HAPTIC_RING_COUNT, end.points)
                diagram.auxiliary_points += end.points
                diagram.remove_edge(end.edges[0])
        if ring_count == 1 and not metal.edges and metal.text == symbol and symbol not in ALKALI_METALS:
            diagram.report_issue(IssueCode.INCOMPLETE_METALLOCENE, metal.points, symbol)
        if ring_count:
            _assign_metal_charge(diagram, metal, anion_count)


def _get_metal_symbol(diagram: DiagramGraph, node: DiagramNode) -> str:
    """Return the symbol of the metal that `node` denotes or is bonded through, or ""."""
    match = _ELEMENT_LABEL.fullmatch(node.text)
    if match and match[1] in METALS and (len(match[1]) == 1 or not node.edges or match[3]):
        return "" if match[1] in diagram.abbreviations else match[1]
    if not node.edges or not diagram.is_metal(node):
        return ""
    group = diagram.parse_node(node).group
    return group.atoms[group.ports[0].atom_index].symbol


def _find_ring_centres(diagram: DiagramGraph, metal: DiagramNode) -> list[tuple[int, DiagramNode | None]]:
    """Return the points that may be inside a ring of `metal`, each with the end of any bond towards it."""
    origin = diagram.compute_centre(metal)
    ends = [end for edge in metal.edges if diagram.is_free_end(end := edge.get_neighbour(metal))]
    candidates: list[tuple[int, DiagramNode | None]] = [(end.points[0], end) for end in ends]
    for circle in diagram.find_keypoints(KeypointType.CIRCLE):
        centre, max_detour = diagram.positions[circle], THRESHOLDS.metal_detour_fraction
        is_near = abs(centre - origin) < THRESHOLDS.metal_radius_bonds
        if is_near and len(find_enclosing_ring(diagram, circle)) == 5:
            end_positions = ((end, diagram.get_position(end)) for end in ends)
            paths = ((end, position - origin, centre - position) for end, position in end_positions)
            aligned = [end for end, bond, gap in paths if abs(bond) + abs(gap) < max_detour * abs(bond + gap)]
            if aligned or (not metal.edges and metal.text in _ARENE_METALS):
                candidates.append((circle, aligned[0] if aligned else None))
    return candidates


def _get_ring_nodes(ring: list[DiagramEdge]) -> list[DiagramNode]:
    return list(dict.fromkeys(node for edge in ring for node in (edge.start, edge.end)))


def _is_pi_ligand(metal_symbol: str, ring: list[DiagramEdge]) -> bool:
    nodes, is_circled = _get_ring_nodes(ring), any(edge.kind is BondKind.AROMATIC for edge in ring)
    has_oxo = any(edge.order > 1 and edge.get_neighbour(node).text for node in nodes for edge in node.edges)
    if has_oxo or any(node.text or len(node.edges) > 3 for node in nodes):
        return False
    saturated_count = sum(not _has_pi_bond(node, ring) for node in nodes)
    if len(nodes) == 6:
        return metal_symbol in _ARENE_METALS and (is_circled or not saturated_count)
    if len(nodes) != 5 or metal_symbol in _SIGMA_METALS:
        return False
    # A one-letter symbol is more likely a variable, unless the ring cannot be neutral.
    return saturated_count > 0 if is_circled else saturated_count == 1 and len(metal_symbol) > 1


def _has_pi_bond(node: DiagramNode, ring: list[DiagramEdge]) -> bool:
    """Return whether `node` has a multiple bond, or an aromatic bond outside `ring`."""
    return any(edge.order > 1 or (edge.kind is BondKind.AROMATIC and edge not in ring) for edge in node.edges)


def _assign_ring_charge(
    diagram: DiagramGraph, ring: list[DiagramEdge], point: int, end: DiagramNode | None
) -> int:
    """Return the electrons that `ring` gains. In a circled ring the charge goes to the conventional C-1."""

    def rank_node(node: DiagramNode) -> tuple[int, int, float]:
        fused_count = sum(_has_pi_bond(edge.get_neighbour(node), ring) for edge in node.edges if edge in ring)
        return fused_count, len(node.edges), diagram.compute_centre(node).real

    nodes = _get_ring_nodes(ring)
    carriers, electron_count = [*nodes, end] if end else nodes, int(len(nodes) == 5)
    sign_indices = tuple(index for node in carriers for index in node.modifier_indices)
    if sign_indices and sum(node.charge for node in carriers) != -electron_count:
        diagram.report_issue(IssueCode.HAPTIC_RING_CHARGE, sign_indices)
    for node in carriers:
        node.charge = 0
    if electron_count:
        anion = max((node for node in nodes if not _has_pi_bond(node, ring)), key=rank_node)
        anion.charge, anion.modifier_indices = -1, (point, *sign_indices)
    return electron_count


def _assign_metal_charge(diagram: DiagramGraph, metal: DiagramNode, anion_count: int) -> None:
    if metal in diagram.annotations:
        diagram.annotations.remove(metal)
        diagram.nodes.append(metal)
    match = _ELEMENT_LABEL.fullmatch(metal.text)
    drawn_charge = metal.charge + (int(match[2] or len(match[3])) if match else 0)
    if drawn_charge and drawn_charge != anion_count:
        diagram.report_issue(IssueCode.AMBIGUOUS_METAL_CHARGE, metal.points)
    metal.charge = anion_count if drawn_charge == anion_count else drawn_charge + anion_count
    if match:
        ports = tuple(Port(0, edge.order) for edge in metal.edges)
        metal.group = Group((Atom(match[1], metal.charge, hydrogen_count=0),), (), ports)
