"""A diagram expanded to atoms and bonds that keep their origin in the drawing, and its RDKit molecule."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from rdkit import Chem

from inkmol.chem.assembly.diagram import BOND_ORDERS, DiagramGraph, DiagramNode
from inkmol.chem.cxsmiles_features import Repeat, Variation
from inkmol.chem.elements import ATOMIC_NUMBERS, METALS, get_valences
from inkmol.chem.labels.groups import Atom
from inkmol.chem.layout import BOND_LENGTH_ANGSTROMS
from inkmol.chem.markush.variables import NAME_PROPERTY
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode

CARBON = Atom("C")
MAX_ATOM_COUNT = 1023  # InChI's limit; far larger molecules overflow a small stack in RDKit's SMILES writer
_BOND_TYPES = (Chem.BondType.DATIVE, Chem.BondType.SINGLE, Chem.BondType.DOUBLE, Chem.BondType.TRIPLE)

type Ring = tuple[int, ...]


@dataclass(slots=True)
class AtomNode:
    atom: Atom
    position: complex  # in bond lengths, y down
    points: tuple[int, ...]  # indices into the drawing's points
    confidence: float
    is_drawn: bool = True  # False for an atom that a label or a repeat unit only implies


@dataclass(slots=True)
class BondEdge:
    start: int
    end: int
    order: int  # 0 for a dative bond
    confidence: float
    kind: BondKind | None = None  # None inside a label
    points: tuple[int, ...] = ()

    def get_neighbour(self, index: int) -> int:
        """Return the index of the atom at the opposite end from atom `index`."""
        return self.start + self.end - index


class MolecularGraph:
    """The atoms (`nodes`) and bonds (`edges`) of `diagram`, with labels expanded and multipliers applied.

    Methods take atom indices. Issues are reported to `diagram`.
    """

    def __init__(self, diagram: DiagramGraph) -> None:
        self.diagram = diagram
        self.nodes: list[AtomNode] = []
        self.edges: list[BondEdge] = []
        self.repeats: list[Repeat] = []
        self.variations: list[Variation] = []
        sources = diagram.nodes + diagram.salts
        copy_counts = self._count_copies(sources)
        self._add_nodes(sources, 0j)
        for copy_index in range(1, max(copy_counts.values(), default=1)):
            copied = [source for source, count in copy_counts.items() if count > copy_index]
            # Each copy is translated below the existing atoms, which preserves its layout and its stereo.
            top = min(diagram.positions[index].imag for source in copied for index in source.points)
            self._add_nodes(copied, complex(0, max(node.position.imag for node in self.nodes) + 1.5 - top))
        if len(self.nodes) > MAX_ATOM_COUNT:
            points = (index for source in sources for index in source.points)
            diagram.report_issue(IssueCode.TOO_MANY_ATOMS, points, MAX_ATOM_COUNT)
            self.nodes, self.edges = [], []
        self.index_edges()

    def index_edges(self) -> None:
        """Rebuild `adjacency`, the edges of each atom. Call this after adding or reconnecting edges."""
        self.adjacency: list[list[BondEdge]] = [[] for _ in self.nodes]
        for edge in self.edges:
            self.adjacency[edge.start].append(edge)
            self.adjacency[edge.end].append(edge)

    def get_neighbours(self, index: int) -> list[int]:
        """Return the atoms bonded to atom `index`, in the order of its edges."""
        return [edge.get_neighbour(index) for edge in self.adjacency[index]]

    def compute_bond_vector(self, edge: BondEdge, index: int) -> complex:
        """Return the vector along `edge` away from atom `index`, in bond lengths."""
        return self.nodes[edge.get_neighbour(index)].position - self.nodes[index].position

    def compute_valence(self, index: int) -> int:
        """Return the sum of the bond orders and explicit hydrogens of atom `index`."""
        hydrogen_count = self.nodes[index].atom.hydrogen_count or 0
        return sum(edge.order for edge in self.adjacency[index]) + hydrogen_count

    def has_free_valence(self, index: int) -> bool:
        """Return whether atom `index` is below its lowest valence, which implicit hydrogens then complete."""
        atom = self.nodes[index].atom
        allowed = get_valences(atom.symbol, atom.charge) if atom.symbol != "*" else ()
        return bool(allowed) and self.compute_valence(index) < allowed[0]

    def set_charge(self, index: int, charge: int) -> None:
        """Set the formal charge of the atom at `index` to `charge`."""
        self.nodes[index].atom = self.nodes[index].atom._replace(charge=charge)

    def report_issue(self, code: IssueCode, indices: Iterable[int], *arguments: str | float) -> None:
        """Record an issue with `code` and its template's `arguments` at the points of the atoms `indices`."""
        points = (point for index in indices for point in self.nodes[index].points)
        self.diagram.report_issue(code, points, *arguments)

    def add_ammonium_charges(self) -> None:
        """Charge four-valent nitrogens to balance anions: older drawings omit the plus sign."""
        if (total_charge := sum([node.atom.charge for node in self.nodes])) >= 0:
            return
        nitrogens = [
            index
            for index, node in enumerate(self.nodes)
            if node.atom[:2] == ("N", 0)
            and self.compute_valence(index) == 4
            and not any(self.nodes[other].atom.symbol in METALS for other in self.get_neighbours(index))
        ]
        for index in nitrogens[:-total_charge]:
            self.set_charge(index, 1)

    def to_mol(self) -> Chem.RWMol:
        """Return an unsanitised molecule with the atoms and bonds in this graph's order."""
        mol = Chem.RWMol()
        add_atom, add_bond = mol.AddAtom, mol.AddBond
        for node in self.nodes:
            add_atom(_make_rdkit_atom(node.atom[:5]))
        for edge in self.edges:
            add_bond(edge.start, edge.end, _BOND_TYPES[edge.order])
        return mol

    def to_conformer(self) -> Chem.Conformer:
        """Return the atom positions in ångströms, with y up and the origin at the bottom left."""
        positions = [node.position for node in self.nodes]
        lengths = [abs(positions[edge.start] - positions[edge.end]) for edge in self.edges if edge.kind]
        scale = BOND_LENGTH_ANGSTROMS / max(statistics.median(lengths or [1.0]), 0.01)
        origin = complex(min([z.real for z in positions]), max([z.imag for z in positions]))
        conformer = Chem.Conformer(len(positions))
        conformer.Set3D(False)
        offsets = [(position - origin) * scale for position in positions]
        conformer.SetPositions(np.array([(z.real, 0.0 - z.imag, 0.0) for z in offsets]).reshape(-1, 3))
        return conformer

    def _count_copies(self, sources: list[DiagramNode]) -> dict[DiagramNode, int]:
        """Return the multipliers of `sources`, scaled to integers; {} means one copy of everything."""
        if not (multiplied := [source for source in sources if source.multiplier != 1]):
            return {}
        scale = math.lcm(*(Fraction(source.multiplier).denominator for source in multiplied))
        copy_counts = {source: int(source.multiplier * scale) for source in sources}
        if sum(copy_counts.values()) > MAX_ATOM_COUNT:
            points = [index for source in multiplied for index in source.modifier_indices or source.points]
            self.diagram.report_issue(IssueCode.MULTIPLIER_TOO_LARGE, points)
            return {}
        return copy_counts

    def _add_nodes(self, sources: list[DiagramNode], shift: complex) -> None:
        """Add the atoms, repeat units and bonds of the diagram nodes `sources`, translated by `shift`."""
        diagram, points, nodes = self.diagram, self.diagram.drawing.points, self.nodes
        first_index = len(nodes)
        vertex_atoms: dict[DiagramNode, int] = {}
        port_atoms: dict[DiagramNode, list[int]] = {}
        for source in sources:
            if source.text or source.group:
                port_atoms[source] = self._add_label(source, shift)
                continue
            vertex_atoms[source], point = len(nodes), source.points[0]
            node = AtomNode(CARBON, diagram.positions[point] + shift, source.points, points[point].confidence)
            if source.modifier_indices:
                hydrogen_count = 3 - source.valence - abs(source.charge) if source.is_radical else None
                node.atom = Atom("C", source.charge, hydrogen_count)
                node.points = source.points + source.modifier_indices
                node.confidence = min(points[index].confidence for index in node.points)
            nodes.append(node)

        for repeat_count, members in diagram.repeats:
            first_points = {source.points[0] for source in members.intersection(sources)}
            if atoms := [i for i in range(first_index, len(nodes)) if nodes[i].points[0] in first_points]:
                self.repeats.append(Repeat(repeat_count, frozenset(atoms)))

        bonded_pairs = set()
        for edge in diagram.edges:
            start, end = vertex_atoms.get(edge.start), vertex_atoms.get(edge.end)
            if start is None and edge.start in port_atoms:
                start = port_atoms[edge.start][edge.start.edges.index(edge)]
            if end is None and edge.end in port_atoms:
                end = port_atoms[edge.end][edge.end.edges.index(edge)]
            if (start, end) in bonded_pairs or (end, start) in bonded_pairs:
                diagram.report_issue(IssueCode.DUPLICATE_BOND, edge.points)
            elif start is not None and end is not None:
                bonded_pairs.add((start, end))
                order = BOND_ORDERS[edge.kind]
                self.edges.append(BondEdge(start, end, order, edge.confidence, edge.kind, edge.points))

    def _add_label(self, label: DiagramNode, shift: complex) -> list[int]:
        """Add the atoms and bonds of `label`, and return the atom at which each of its edges ends."""
        diagram, offset, points = self.diagram, len(self.nodes), label.points + label.modifier_indices
        if (group := label.group) is None:
            group, issue, _ = diagram.parse_node(label)
            if issue:
                diagram.report_issue(issue.code, points, *issue.arguments)
        confidence = min([diagram.drawing.points[index].confidence for index in points])
        centre = diagram.compute_centre(label) + shift
        self.nodes += [AtomNode(atom, centre, points, confidence, is_drawn=False) for atom in group.atoms]
        self.edges += [BondEdge(offset + a, offset + b, order, confidence) for a, b, order in group.bonds]
        for repeat in {atom.repeat for atom in group.atoms if atom.repeat}:
            atoms = (index for index, atom in enumerate(group.atoms, offset) if atom.repeat == repeat)
            self.repeats.append(Repeat(repeat[0], frozenset(atoms)))

        bond_ends: dict[int, list[int]] = {}
        for port, edge in zip(group.ports, label.edges, strict=True):
            bond_ends.setdefault(port.atom_index, []).append(edge.points[edge.end is label])
        for atom_index, ends in bond_ends.items():
            node = self.nodes[offset + atom_index]
            node.is_drawn, character = True, node.atom.character_index
            # In an unmirrored label the atom's symbol is far from its bond, and would distort the bond angle.
            if character is not None and any(abs(label.points.index(end) - character) <= 2 for end in ends):
                node.position = diagram.positions[label.points[character]] + shift
            else:
                node.position = sum(diagram.positions[end] for end in ends) / len(ends) + shift
        return [offset + port.atom_index for port in group.ports]


@lru_cache(maxsize=512)
def _make_rdkit_atom(fields: tuple[str, int, int | None, int, str]) -> Chem.Atom:
    """Return a cached atom for the first five `fields` of an `Atom`. `AddAtom` copies it, so it is shared."""
    symbol, charge, hydrogen_count, isotope, name = fields
    atom = Chem.Atom(0 if symbol == "*" else ATOMIC_NUMBERS.get(symbol) or symbol)
    atom.SetFormalCharge(charge)
    atom.SetIsotope(isotope)
    if hydrogen_count is not None or symbol == "*":
        atom.SetNumExplicitHs(hydrogen_count or 0)
        atom.SetNoImplicit(True)
    if name:
        atom.SetProp(NAME_PROPERTY, name)
    return atom
