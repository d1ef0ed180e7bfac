"""Converts one CDX fragment to a molecule with RDKit's reader.

That reader omits an invalid fragment, and reads most variables and unknown labels as carbon. So it gets one
fragment at a time, in which each such node is replaced by a placeholder element with a unique isotope.
"""

import re
import statistics
import struct
import unicodedata
from enum import IntEnum
from typing import NamedTuple

from rdkit import Chem, rdBase

from inkmol.chem.layout import BOND_LENGTH_ANGSTROMS
from inkmol.chem.markush.variables import NAME_PROPERTY, assign_stereo
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode
from inkmol.load.chemdraw.objects import HEADER, CdxObject, Tag

CARBON, PLACEHOLDER_ELEMENT = 6, 104  # rutherfordium has no valence rule, and is never aromatic
BOND_ORDERS = {0x01: 1, 0x02: 2, 0x04: 3, 0x80: 1, 0x1000: 1}  # line counts; then aromatic, and dative
_VARIABLE = re.compile(r"(?:[ARXYZGLMQWE]|Ar|Het|Alk|[PLE]G|E[WD]G)(?:\d+[a-z]?)?['′\"]*|R[a-z]")
_ELEMENTS_LIKE_VARIABLES = {23: "V", 39: "Y", 74: "W"}
_PAGE_IDENTIFIER = 2**31 - 1  # no object of a document has it
_DOCUMENT_PROPERTIES: dict[int, bytes] = {Tag.BOND_LENGTH: struct.pack("<i", 1 << 20)}  # RDKit needs one
_ARGON = 18  # `Ar` is an aryl group
_KEPT_PROPERTIES = {Tag.POSITION, Tag.POSITION_3D, Tag.CHARGE}  # of a node that a placeholder replaces


class NodeType(IntEnum):
    UNSPECIFIED = 0
    ELEMENT = 1
    FRAGMENT = 5
    GENERIC_NICKNAME = 7
    MULTI_ATTACHMENT = 10
    VARIABLE_ATTACHMENT = 11
    EXTERNAL_CONNECTION = 12


class BondDisplay(IntEnum):
    HASH = 2
    HASH_FROM_BEGIN = 3
    HASH_FROM_END = 4
    BOLD = 5
    WEDGE_FROM_BEGIN = 6
    WEDGE_FROM_END = 7


class Fragment(NamedTuple):
    """A `mol`, which is None if it is invalid, with its `issues`, `box` and bond `segments` in points."""

    mol: Chem.Mol | None
    issues: tuple[Issue, ...]
    box: Box
    segments: tuple[tuple[complex, complex], ...]


def get_node_positions(fragment: CdxObject) -> dict[int, complex]:
    """Map the identifier of each node of `fragment` to its position."""
    nodes = fragment.get_children(Tag.NODE)
    return {node.identifier: (node.get_points(Tag.POSITION) or [0j])[0] for node in nodes}


def list_bonds(fragment: CdxObject) -> list[tuple[CdxObject, complex, complex]]:
    """Return each bond of `fragment`, with the positions of its beginning and end."""
    positions = get_node_positions(fragment)
    return [
        (bond, positions[begin], positions[end])
        for bond in fragment.get_children(Tag.BOND)
        if (begin := bond.get_integer(Tag.BOND_BEGIN)) in positions
        and (end := bond.get_integer(Tag.BOND_END)) in positions
    ]


def read_fragment(fragment: CdxObject, margin: float) -> Fragment:
    """Return the molecule of `fragment`. Its box holds its labels, and its nodes with `margin` points."""
    names, issues = list[str](), list[Issue]()
    page = CdxObject(
        Tag.PAGE, _PAGE_IDENTIFIER, {}, [_replace_variables(fragment, names, issues, is_nested=False)]
    )
    parameters = Chem.CDXMLParserParams()
    parameters.format = Chem.CDXMLFormat.CDX
    with rdBase.BlockLogs():
        try:
            data = HEADER + CdxObject(Tag.DOCUMENT, 0, _DOCUMENT_PROPERTIES, [page]).serialise() + b"\0\0"
            (mol,) = Chem.MolsFromCDXML(data, parameters)
        except (RuntimeError, ValueError):
            mol, issues = None, [Issue(IssueCode.SANITISATION_FAILED)]
        else:
            _name_variables(mol, names)
            _normalise_layout(mol, fragment)
            if any(atom.GetNumRadicalElectrons() and atom.GetDegree() for atom in mol.GetAtoms()):
                issues.append(Issue(IssueCode.RADICAL_DOT))
    nodes = Box.from_points((z.real, z.imag) for z in get_node_positions(fragment).values())
    labels = (item.get_box() for item in fragment.iter_descendants(Tag.FRAGMENT) if item.tag == Tag.TEXT)
    box = Box.from_union([nodes.expand_by(margin), *filter(None, labels)])
    return Fragment(mol, tuple(issues), box, tuple((begin, end) for _, begin, end in list_bonds(fragment)))


def _replace_variables(
    fragment: CdxObject, names: list[str], issues: list[Issue], *, is_nested: bool
) -> CdxObject:
    """Return `fragment` with placeholders, append their `names`, and append what is unclear to `issues`."""
    children = []
    for node in fragment.get_children(Tag.NODE):
        node_type, label = node.get_integer(Tag.NODE_TYPE, NodeType.ELEMENT), node.get_label()
        element, name = node.get_integer(Tag.ELEMENT, CARBON), unicodedata.normalize("NFKC", label)
        is_element = node_type == NodeType.ELEMENT or (node_type == NodeType.UNSPECIFIED and not label)
        if expansions := node.get_children(Tag.FRAGMENT):
            nested = [_replace_variables(item, names, issues, is_nested=True) for item in expansions]
            children.append(node._replace(children=nested))
        elif (is_element and element != _ARGON) or (is_nested and node_type == NodeType.EXTERNAL_CONNECTION):
            if symbol := _ELEMENTS_LIKE_VARIABLES.get(element):
                issues.append(Issue(IssueCode.AMBIGUOUS_LABEL, (symbol, "an element")))
            children.append(node._replace(children=[]))  # RDKit takes a label's digits for an isotope
        else:
            issues += filter(None, [_check_variable(node_type, name)])
            names.append(name)
            values = {Tag.ELEMENT: PLACEHOLDER_ELEMENT, Tag.ISOTOPE: len(names), Tag.HYDROGEN_COUNT: 0}
            properties = {tag: node.properties[tag] for tag in node.properties.keys() & _KEPT_PROPERTIES}
            properties |= {tag: struct.pack("<h", value) for tag, value in values.items()}
            children.append(CdxObject(Tag.NODE, node.identifier, properties, []))
    for bond in (bonds := fragment.get_children(Tag.BOND)):
        if bond.get_integer(Tag.BOND_ORDER, 1) not in BOND_ORDERS:
            issues.append(Issue(IssueCode.UNINTERPRETED_MARK, ("of a query, ionic or hydrogen bond",)))
        if bond.get_integer(Tag.BOND_DISPLAY) in (BondDisplay.BOLD, BondDisplay.HASH):
            issues.append(Issue(IssueCode.AMBIGUOUS_BOLD_BOND))
    return fragment._replace(children=children + bonds)


def _check_variable(node_type: int, name: str) -> Issue | None:
    if node_type == NodeType.MULTI_ATTACHMENT:
        return Issue(IssueCode.HAPTIC_BOND)
    if node_type == NodeType.VARIABLE_ATTACHMENT:
        return Issue(IssueCode.BOND_TO_RING_CENTRE)
    if node_type in (NodeType.GENERIC_NICKNAME, NodeType.EXTERNAL_CONNECTION) or _VARIABLE.fullmatch(name):
        return None
    return Issue(IssueCode.UNKNOWN_LABEL, (name,))


def _name_variables(mol: Chem.Mol, names: list[str]) -> None:
    for atom in mol.GetAtoms() if names else ():
        if atom.GetAtomicNum() == PLACEHOLDER_ELEMENT and 0 < atom.GetIsotope() <= len(names):
            if name := names[atom.GetIsotope() - 1]:
                atom.SetProp(NAME_PROPERTY, name)
            atom.SetAtomicNum(0)
            atom.SetIsotope(0)
            atom.SetNumRadicalElectrons(0)
    if names:
        assign_stereo(mol)


def _normalise_layout(mol: Chem.Mol, fragment: CdxObject) -> None:
    """Scale the coordinates to ångströms. Expanded abbreviations can overlap, so they get a new layout."""
    conformer = mol.GetConformer()
    points = conformer.GetPositions() * (1, 1, 0)
    vectors = (points[bond.GetBeginAtomIdx()] - points[bond.GetEndAtomIdx()] for bond in mol.GetBonds())
    bond_length = statistics.median([abs(complex(x, y)) for x, y, _ in vectors] or [0])
    if bond_length and not any(item.tag == Tag.FRAGMENT for item in fragment.iter_descendants()):
        conformer.SetPositions((points - points.mean(axis=0)) * BOND_LENGTH_ANGSTROMS / bond_length)
        conformer.Set3D(False)
    else:
        mol.RemoveAllConformers()
