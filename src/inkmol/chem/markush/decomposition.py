"""Finds the values of a scaffold's variables that give a compound: the inverse of enumeration."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rdkit import Chem

from inkmol.chem import export
from inkmol.chem.markush.substituent import Substituent
from inkmol.chem.markush.variables import NAME_PROPERTY, find_dummy_atoms

MAX_MATCH_COUNT = 2000
_ANY_ATOM, _ANY_BOND = Chem.AtomFromSmarts("*"), Chem.BondFromSmarts("~")


def iter_decompositions(scaffold: Chem.Mol, compound: Chem.Mol) -> Iterator[frozenset[Substituent]]:
    """Yield each distinct set of values with which `scaffold` is `compound`, ignoring the scaffold's stereo.

    Variables that form one ring share a value, whose `variable` lists them. `Ar` must be aromatic.
    """
    named = (atom for atom in find_dummy_atoms(scaffold) if atom.HasProp(NAME_PROPERTY) and atom.GetDegree())
    dummies = {atom.GetIdx(): atom.GetProp(NAME_PROPERTY) for atom in named}
    aryl_indices = [index for index, name in dummies.items() if "Ar" in name]
    compound, query, seen = Chem.AddHs(compound), _to_query(scaffold), set[object]()
    for match in compound.GetSubstructMatches(query, uniquify=False, maxMatches=MAX_MATCH_COUNT):
        atoms = [compound.GetAtomWithIdx(index) for index in match]
        is_aryl = all(atoms[i].GetIsAromatic() or not atoms[i].GetAtomicNum() for i in aryl_indices)
        key = tuple("H" if atom.GetAtomicNum() == 1 else atom.GetIdx() for atom in atoms)
        if dummies and is_aryl and key not in seen and _is_core_complete(scaffold, atoms):
            seen.add(key)
            values = frozenset(_iter_values(scaffold, dummies, compound, match))
            if values not in seen and len({value.variable for value in values}) == len(values):
                seen.add(values)
                yield values


def _to_query(scaffold: Chem.Mol) -> Chem.Mol:
    """A variable matches any atom. A ring with one is not perceived as aromatic, so any bonds match it."""
    query, dummies = Chem.RWMol(scaffold), {atom.GetIdx() for atom in find_dummy_atoms(scaffold)}
    rings = scaffold.GetRingInfo()
    for atoms, bonds in zip(rings.AtomRings(), rings.BondRings(), strict=True):
        for bond in bonds if dummies.intersection(atoms) else ():
            query.ReplaceBond(bond, _ANY_BOND)
    for dummy in dummies:
        query.ReplaceAtom(dummy, _ANY_ATOM)
    return query


def _is_core_complete(scaffold: Chem.Mol, matched_atoms: Sequence[Chem.Atom]) -> bool:
    """Return whether only the scaffold's own hydrogens are bonded to the `matched_atoms` of its elements."""
    indices = {atom.GetIdx() for atom in matched_atoms}
    for expected, atom in zip(scaffold.GetAtoms(), matched_atoms, strict=True):
        others = [other.GetAtomicNum() for other in atom.GetNeighbors() if other.GetIdx() not in indices]
        is_same = others == [1] * expected.GetTotalNumHs() and atom.GetDegree() == expected.GetTotalDegree()
        if expected.GetAtomicNum() and not is_same:
            return False
    return True


def _iter_values(
    scaffold: Chem.Mol, dummies: dict[int, str], compound: Chem.Mol, match: Sequence[int]
) -> Iterator[Substituent]:
    """Cut `compound` where the `match` of `scaffold` has a bond to one of the named `dummies`."""
    ranks = {
        compound.GetBondBetweenAtoms(match[dummy], match[neighbour.GetIdx()]).GetIdx(): rank
        for rank, dummy in enumerate(dummies, 1)
        for neighbour in scaffold.GetAtomWithIdx(dummy).GetNeighbors()
    }
    Chem.Kekulize(compound := Chem.Mol(compound), clearAromaticFlags=True)
    pieces = Chem.FragmentOnBonds(compound, list(ranks), dummyLabels=[(n, n) for n in ranks.values()])
    fragment_indices, names = list[int](), defaultdict[int, list[str]](list)
    fragments = Chem.GetMolFrags(pieces, asMols=True, sanitizeFrags=False, frags=fragment_indices)
    for dummy, name in dummies.items():
        names[fragment_indices[match[dummy]]].append(name)
    for index, variables in names.items():
        for port in find_dummy_atoms(fragments[index]):
            port.SetAtomMapNum(port.GetIsotope() if len(variables) > 1 else 0)  # in the order of `variables`
            port.SetIsotope(0)
        cxsmiles, variable = export.to_cxsmiles(Chem.RemoveHs(fragments[index])), ",".join(variables)
        yield Substituent(variable, "H") if cxsmiles == "*[H]" else Substituent(variable, "", cxsmiles)
