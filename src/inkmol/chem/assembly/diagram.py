"""A drawing as a graph: each vertex or whole label is a node, and each drawn bond is an edge."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.elements import METALS
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.labels.grammar import LEFT, RIGHT, VERTICAL, DrawnBond
from inkmol.chem.labels.groups import Group
from inkmol.chem.labels.parser import ParsedLabel, parse_label
from inkmol.chem.labels.salts import Salt, parse_salts
from inkmol.chem.labels.tokens import BASE, SUB, SUPER
from inkmol.core.components import find_connected_components
from inkmol.core.drawing import BondKind, Drawing, KeypointType, Script
from inkmol.core.issues import Issue, IssueCode

BOND_ORDERS = dict.fromkeys(BondKind, 1)
BOND_ORDERS |= {BondKind.DOUBLE: 2, BondKind.CROSSED: 2, BondKind.TRIPLE: 3, BondKind.DATIVE: 0}
_ORGANIC_LABELS = frozenset("C N O S P F Cl Br I H OH HO NH HN NH2 H2N CH3 H3C CF3 F3C".split())
_SCRIPT_CODES = {Script.BASE: BASE, Script.SUB: SUB, Script.SUPER: SUPER}


@dataclass(slots=True, eq=False)
class DiagramNode:
    """A vertex or a label.

    Attributes:
        points: Indices into the drawing's points: the vertex, or each character.
        text, scripts: The label and its script codes; empty for a vertex.
        charge, multiplier: Drawn separately from the node.
        modifier_indices: The points of those charges and multipliers.
        is_radical: Whether a separately drawn dot gives the node an unpaired electron.
        group: Overrides the parse of `text`, for a counter-ion, a solvate or a metal ion.
    """

    points: tuple[int, ...]
    text: str = ""
    scripts: str = ""
    edges: list["DiagramEdge"] = field(default_factory=list)
    charge: int = 0
    modifier_indices: tuple[int, ...] = ()
    multiplier: Fraction | int = 1
    group: Group | None = None
    is_radical: bool = False

    @property
    def valence(self) -> int:
        return sum(edge.order for edge in self.edges)

    def slice_label(self, characters: slice) -> "DiagramNode":
        """Return a new unbonded label with the `characters` of this one."""
        return DiagramNode(self.points[characters], self.text[characters], self.scripts[characters])

    def remove_characters(self, characters: slice) -> "DiagramNode":
        """Remove the first or last `characters` from this label, and return them as an unbonded label."""
        removed = self.slice_label(characters)
        kept = slice(characters.start) if characters.start else slice(characters.stop, None)
        self.points, self.text, self.scripts = self.points[kept], self.text[kept], self.scripts[kept]
        for edge in self.edges:  # a bond can be linked to any character
            start, end = (self.points[0] if index in removed.points else index for index in edge.points)
            edge.points = start, end
        return removed

    def mark_attachment(self) -> None:
        """Make this node an attachment point, `*`."""
        self.text, self.scripts = "*", BASE


@dataclass(slots=True, eq=False)
class DiagramEdge:
    """A drawn bond. `points` are the indices of the drawing's points at its `start` and its `end`."""

    start: DiagramNode
    end: DiagramNode
    points: tuple[int, int]
    kind: BondKind
    confidence: float

    @property
    def order(self) -> int:
        return BOND_ORDERS[self.kind]

    def get_neighbour(self, node: DiagramNode) -> DiagramNode:
        """Return the node at the opposite end from `node`."""
        return self.end if node is self.start else self.start


class DiagramGraph:
    """The mutable state that the steps of assembly share.

    Attributes:
        positions: Of each point of `drawing`, as a complex number in bond lengths with y down.
        nodes: The nodes that have an edge.
        annotations: The labels without an edge. A step removes each one that it interprets.
        salts: The counter-ions and solvates that were parsed from annotations.
        repeats: The count, as printed, and the nodes of each repeat unit.
        auxiliary_points: Points of the structure that belong to no atom, such as circles and brackets.
    """

    def __init__(self, drawing: Drawing, abbreviations: Abbreviations) -> None:
        self.drawing, self.abbreviations = drawing, abbreviations
        scale = 1 / max(drawing.compute_bond_length() or 1.0, 1e-6)
        self.positions = [complex(point.x * scale, point.y * scale) for point in drawing.points]
        self._symbols = [point.symbol for point in drawing.points]
        self.issues: list[Issue] = []
        self.auxiliary_points: list[int] = []
        self.edges: list[DiagramEdge] = []
        self.salts: list[DiagramNode] = []
        self.repeats: list[tuple[str, frozenset[DiagramNode]]] = []

        labels = []
        for label in drawing.labels:
            scripts = "".join([_SCRIPT_CODES[drawing.points[index].script] for index in label])
            labels.append(DiagramNode(label, drawing.get_label_text(label), scripts))
        node_by_point = {index: node for node in labels for index in node.points}
        for start, end, kind, confidence in sorted(drawing.bonds, key=lambda bond: -bond.confidence):
            for index in (start, end):
                if index not in node_by_point:
                    node_by_point[index] = DiagramNode((index,))
            edge = DiagramEdge(node_by_point[start], node_by_point[end], (start, end), kind, confidence)
            if edge.start is not edge.end and not _is_duplicate(edge):
                self.edges.append(edge)
                edge.start.edges.append(edge)
                edge.end.edges.append(edge)
        all_nodes = sorted(dict.fromkeys(node_by_point.values()), key=lambda node: node.points[0])
        self.nodes = [node for node in all_nodes if node.edges]
        self.annotations = [node for node in labels if not node.edges]

    def report_issue(self, code: IssueCode, points: Iterable[int], *arguments: str | float) -> None:
        """Record an issue with `code` and its template's `arguments` at the point indices `points`."""
        self.issues.append(Issue(code, arguments, tuple(dict.fromkeys(points))))

    def find_keypoints(self, keypoint_type: KeypointType) -> list[int]:
        """Return the indices of the points of `keypoint_type`."""
        if keypoint_type not in self._symbols:  # the common case, and much faster than the scan below
            return []
        return [index for index, symbol in enumerate(self._symbols) if symbol == keypoint_type]

    def add_edge(self, edge: DiagramEdge) -> None:
        """Add `edge`; an annotation at either end becomes a node."""
        self.edges.append(edge)
        for node in (edge.start, edge.end):
            if not node.edges:
                self.annotations.remove(node)
                self.nodes.append(node)
            node.edges.append(edge)

    def remove_edge(self, edge: DiagramEdge) -> None:
        """Remove `edge` and any node that it leaves isolated; an isolated label becomes an annotation."""
        self.edges.remove(edge)
        for node in (edge.start, edge.end):
            node.edges.remove(edge)
            if not node.edges:
                self.nodes.remove(node)
                if node.text:
                    self.annotations.append(node)

    def attach_modifier(self, annotation: DiagramNode, nodes: list[DiagramNode]) -> None:
        """Move `annotation` into the structure as a modifier of `nodes`, whose confidence it then limits."""
        self.annotations.remove(annotation)
        for node in nodes:
            node.modifier_indices += annotation.points

    def is_vertex(self, point_index: int) -> bool:
        """Return whether `point_index` is a vertex. A circle's centre counts, like any bond end in a ring."""
        return self._symbols[point_index] in (KeypointType.VERTEX, KeypointType.CIRCLE)

    def is_free_end(self, node: DiagramNode) -> bool:
        """Return whether `node` is an unlabelled vertex with one edge."""
        return len(node.edges) == 1 and not node.text and self.is_vertex(node.points[0])

    def get_position(self, node: DiagramNode) -> complex:
        """Return the position of the first point of `node`."""
        return self.positions[node.points[0]]

    def compute_distance(self, node: DiagramNode, position: complex) -> float:
        """Return the distance, in bond lengths, from `position` to the nearest point of `node`."""
        return min([abs(self.positions[index] - position) for index in node.points])

    def compute_centre(self, node: DiagramNode) -> complex:
        """Return the mean position of the points of `node`."""
        return sum(self.positions[index] for index in node.points) / len(node.points)

    def is_near_structure(self, label: DiagramNode, radius_bonds: float) -> bool:
        """Return whether the first or last point of `label` is within `radius_bonds` of a bonded node."""
        first, last = self.positions[label.points[0]], self.positions[label.points[-1]]
        positions = [self.positions[index] for node in self.nodes for index in node.points]
        return any(abs(z - first) <= radius_bonds or abs(z - last) <= radius_bonds for z in positions)

    def find_fragments(self) -> list[list[DiagramNode]]:
        """Return the nodes of each connected component."""
        return find_connected_components(self.nodes, lambda node: [e.get_neighbour(node) for e in node.edges])

    def parse_node(self, node: DiagramNode, added_charge: int = 0, adds_dot: bool = False) -> ParsedLabel:
        """Parse the label of `node` with one port per edge, plus `added_charge` and, if `adds_dot`, a dot."""
        bonds = []
        for edge in node.edges:
            near_point, far_point = edge.points if edge.start is node else edge.points[::-1]
            side = VERTICAL
            if len(node.points) > 1:
                vector = self.positions[far_point] - self.positions[near_point]
                if abs(vector.real) > THRESHOLDS.vertical_cosine * abs(vector):
                    side = LEFT if vector.real < 0 else RIGHT
            is_aromatic = edge.kind is BondKind.AROMATIC
            bonds.append(DrawnBond(BOND_ORDERS[edge.kind], node.points.index(near_point), side, is_aromatic))
        text, scripts = node.text, node.scripts
        if adds_dot or node.is_radical:
            text, scripts = text + "·", scripts + SUPER
        return parse_label(text, scripts, tuple(bonds), node.charge + added_charge, self.abbreviations)

    def compute_total_charge(self) -> Fraction | int:
        """Return the sum of the charges of all nodes and salts, each times its multiplier."""
        groups = {
            node: node.group or (self.parse_node(node).group if node.text else None)
            for node in self.nodes + self.salts
        }
        return sum(node.multiplier * (group or node).charge for node, group in groups.items())

    def parse_salts(self, annotation: DiagramNode, charge: int) -> tuple[Salt, ...]:
        """Parse `annotation` as molecules or ions with the separately drawn `charge`; () if it is not."""
        return parse_salts(annotation.text, annotation.scripts, charge, self.abbreviations)

    def is_metal(self, node: DiagramNode) -> bool:
        """Return whether `node` is a label whose edges all end at metal atoms."""
        if not node.text or node.text in _ORGANIC_LABELS:  # saves parsing the most common labels
            return False
        group = self.parse_node(node).group
        return all(group.atoms[port.atom_index].symbol in METALS for port in group.ports)


def _is_duplicate(edge: DiagramEdge) -> bool:
    """Return whether an existing edge joins the same nodes, at the same or nearby characters."""
    for existing in edge.start.edges:
        if existing.start is edge.end or existing.end is edge.end:
            existing_points = existing.points if existing.start is edge.start else existing.points[::-1]
            ends = zip((edge.start, edge.end), edge.points, existing_points, strict=True)
            if all(abs(node.points.index(a) - node.points.index(b)) < 3 for node, a, b in ends):
                return True
    return False
