"""Writes and parses InChI's formula, connection and hydrogen layers, with atoms numbered in drawing order.

Standard InChI numbers atoms canonically, which takes a model far longer to learn than detecting them. This
format covers one neutral fragment, without stereo or isotopes, and keeps each hydrogen where it is drawn.
"""

import itertools
import re
from collections import Counter
from typing import NamedTuple

from inkmol.core.drawing import PLACEHOLDER
from inkmol.core.molecule_layout import Layout
from inkmol.recognise.sequence.notation.tokens import INCHI_PREFIX
from inkmol.recognise.sequence.notation.traversal import Traversal

_NUMBER = r"[1-9]\d{0,2}"
_RANGE = rf"{_NUMBER}(?:-{_NUMBER})?"
_HYDROGEN_GROUP = re.compile(rf"({_RANGE}(?:,{_RANGE})*)H([2-9]?)(?:,|$)")
_LAYERS = re.compile(rf"{INCHI_PREFIX}((?:[A-Z][a-z]?(?:{_NUMBER})?)+)/c([\d(),-]+)(?:/h([\dH,-]+))?")


class Skeleton(NamedTuple):
    """A molecule without bond orders. `formula_hydrogen_count` is the total that the formula layer states."""

    elements: list[str]
    hydrogen_counts: list[int]
    bonds: list[tuple[int, int]]
    formula_hydrogen_count: int


def write_inchi(layout: Layout, traversal: Traversal) -> tuple[str, list[int]] | None:
    """Return the text and the atom indices of `layout` in its numbering, or None if it cannot be written.

    `traversal` orders the connections, and the atoms of each element.
    """
    atoms = layout.atoms
    is_unsupported = any(a.isotope or a.element == "H" or PLACEHOLDER.fullmatch(a.element) for a in atoms)
    if is_unsupported or len(traversal.roots) > 1 or sum(atom.charge for atom in atoms) != 0:
        return None
    order = sorted(traversal.order, key=lambda index: (atoms[index].element != "C", atoms[index].element))
    atom_numbers = {atom: number for number, atom in enumerate(order, 1)}
    counts = Counter(atom.element for atom in atoms) + Counter(H=sum(atom.hydrogens for atom in atoms))
    hill_order = sorted(counts, key=lambda symbol: ("C" in counts and symbol not in ("C", "H"), symbol))
    formula = "".join(_format_count(symbol, counts[symbol]) for symbol in hill_order)
    visited = set()

    def write_connections(atom: int) -> str:
        visited.add(atom)
        branches = [str(atom_numbers[other]) for other in traversal.closures[atom] if other in visited]
        branches += [write_connections(child) for child in traversal.children[atom]]
        separator = f"({','.join(branches[:-1])})" if len(branches) > 1 else "-" * len(branches)
        return str(atom_numbers[atom]) + separator + "".join(branches[-1:])

    hydrogen_groups = []
    for count in sorted({atom.hydrogens for atom in atoms} - {0}):
        numbers = [atom_numbers[index] for index in order if atoms[index].hydrogens == count]
        hydrogen_groups.append(_format_ranges(numbers) + _format_count("H", count))
    connections, hydrogens = write_connections(traversal.roots[0]), ",".join(hydrogen_groups)
    return f"{INCHI_PREFIX}{formula}/c{connections}{'/h' * bool(hydrogens)}{hydrogens}", order


def _format_count(symbol: str, count: int) -> str:
    return symbol if count == 1 else f"{symbol}{count}"


def _format_ranges(numbers: list[int]) -> str:
    """Format the sorted `numbers` [1, 2, 3, 5] as "1-3,5"."""
    groups = itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = ([number for _, number in group] for _, group in groups)
    return ",".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def parse_skeleton(text: str) -> Skeleton | None:
    """Parse `text`. Return None unless its layers are well formed and name exactly the formula's atoms."""
    if not (layers := _LAYERS.fullmatch(text)):
        return None
    elements, formula_hydrogen_count = parse_formula(layers[1])
    bonds = _parse_connections(layers[2])
    if not bonds or {atom for bond in bonds for atom in bond} != set(range(len(elements))):
        return None
    hydrogen_counts, remainder = [0] * len(elements), layers[3] or ""
    while group := _HYDROGEN_GROUP.match(remainder):
        for first, last in re.findall(r"(\d+)-?(\d*)", group[1]):
            for atom in range(int(first) - 1, int(last or first)):
                if atom >= len(elements) or hydrogen_counts[atom]:
                    return None
                hydrogen_counts[atom] = int(group[2] or 1)
        remainder = remainder[group.end() :]
    return None if remainder else Skeleton(elements, hydrogen_counts, bonds, formula_hydrogen_count)


def parse_formula(formula: str) -> tuple[list[str], int]:
    """Return the element of each numbered atom of `formula`, and its count of hydrogens."""
    counts = [(symbol, int(count or 1)) for symbol, count in re.findall(r"([A-Z][a-z]?)(\d{0,3})", formula)]
    return [symbol for symbol, count in counts if symbol != "H" for _ in range(count)], dict(counts).get(
        "H", 0
    )


def _parse_connections(layer: str) -> list[tuple[int, int]] | None:
    """Return the bonds of `layer`, or None for unbalanced parentheses, a self-loop or a duplicate bond."""
    bonds, branch_stack, atom = [], [], -1
    for token in re.findall(r"\d+|[(),]", layer):
        if token.isdigit():
            previous_atom, atom = atom, int(token) - 1
            if previous_atom >= 0:
                bonds.append((previous_atom, atom))
        elif token == "(":
            branch_stack.append(atom)
        elif not branch_stack:
            return None
        else:
            atom = branch_stack.pop() if token == ")" else branch_stack[-1]
    is_simple_graph = len({frozenset(bond) for bond in bonds if bond[0] != bond[1]}) == len(bonds)
    return bonds if is_simple_graph and not branch_stack else None
