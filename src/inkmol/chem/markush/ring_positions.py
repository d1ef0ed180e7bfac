"""Rewrites a variable at any position of a ring as one variable for each position."""

from collections import ChainMap
from collections.abc import Iterator
from itertools import islice, product

from rdkit import Chem

from inkmol.chem.cxsmiles_features import get_variations
from inkmol.chem.markush.editor import MolEditor
from inkmol.chem.markush.variables import NAME_PROPERTY

MAX_ALIGNMENT_COUNT = 16
_FIRST_VARIABLE_INDEX = 1000  # above the index of any printed variable

type Alignment = dict[int, int]  # from an atom of a scaffold to the atom of the reference


def expand_ring_variables(scaffold: Chem.Mol) -> Chem.Mol:
    """Return `scaffold` with a variable at each free position of the rings that a variable's bond enters."""
    rings = _find_variable_rings(scaffold)
    return _expand_rings(
        scaffold, scaffold, {name: {a: a for a in ring} for name, (_, ring) in rings.items()}
    )


def iter_aligned_expansions(scaffold: Chem.Mol, reference: Chem.Mol) -> Iterator[Chem.Mol]:
    """Yield `scaffold` with the variables of `expand_ring_variables(reference)`, for each best alignment.

    A ring whose variable is not on a ring of the same size in `reference` stays as it is.
    """
    targets = {name: ring for name, (_, ring) in _find_variable_rings(reference).items()}
    options = {
        name: _list_alignments(scaffold, ring, reference, targets[name])
        for name, (_, ring) in _find_variable_rings(scaffold).items()
        if len(targets.get(name, ())) == len(ring)
    }
    for alignments in islice(product(*options.values()), MAX_ALIGNMENT_COUNT):
        yield _expand_rings(scaffold, reference, dict(zip(options, alignments, strict=True)))


def _expand_rings(scaffold: Chem.Mol, reference: Chem.Mol, alignments: dict[str, Alignment]) -> Chem.Mol:
    """Replace each variable of `alignments` by one for each position that is free in both molecules."""
    if not alignments:
        return scaffold
    editor, rings = MolEditor(scaffold), _find_variable_rings(scaffold)
    editor.discarded.update(end for name in alignments for end in rings[name][0])
    for atom, position in ChainMap(*alignments.values()).items():
        if (
            scaffold.GetAtomWithIdx(atom).GetTotalNumHs()
            and reference.GetAtomWithIdx(position).GetTotalNumHs()
        ):
            _, cap = editor.expose_hydrogen(atom)
            editor.discarded.remove(cap)
            editor.mol.GetAtomWithIdx(cap).SetProp(NAME_PROPERTY, f"R{_FIRST_VARIABLE_INDEX + position}")
    return editor.build_mol() or scaffold


def _find_variable_rings(mol: Chem.Mol) -> dict[str, tuple[tuple[int, int], tuple[int, ...]]]:
    """Return by name the two ends of each variable's bond into a ring of `mol`, and that ring in order."""
    rings = {}
    for dummy, positions in get_variations(mol):
        (variable,) = mol.GetAtomWithIdx(dummy).GetNeighbors()
        ring = next((ring for ring in mol.GetRingInfo().AtomRings() if positions.issubset(ring)), None)
        if ring and variable.HasProp(NAME_PROPERTY) and variable.GetDegree() == 1:
            rings[variable.GetProp(NAME_PROPERTY)] = (dummy, variable.GetIdx()), ring
    return rings


def _list_alignments(
    mol: Chem.Mol, ring: tuple[int, ...], reference: Chem.Mol, target: tuple[int, ...]
) -> list[Alignment]:
    """Return the rotations and reflections of `ring` onto `target` in which the most substituents agree."""
    atoms, targets = _describe_ring(mol, ring), _describe_ring(reference, target)

    def compute_score(alignment: Alignment) -> int:
        return sum(len(atoms[atom] & targets[position]) for atom, position in alignment.items())

    orders = (
        order[shift:] + order[:shift] for order in (target, target[::-1]) for shift in range(len(target))
    )
    alignments = [dict(zip(ring, order, strict=True)) for order in orders]
    best_score = max(map(compute_score, alignments))
    return [alignment for alignment in alignments if compute_score(alignment) == best_score]


def _describe_ring(mol: Chem.Mol, ring: tuple[int, ...]) -> dict[int, set[str]]:
    """Describe each atom of `ring` by its element, whether it is substituted, and by which element."""
    features = {}
    for atom in map(mol.GetAtomWithIdx, ring):
        outer = {f"-{other.GetSymbol()}" for other in atom.GetNeighbors() if other.GetIdx() not in ring}
        features[atom.GetIdx()] = {atom.GetSymbol(), *outer, *(["-"] if outer else [])}
    return features
