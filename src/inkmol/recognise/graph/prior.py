"""The prior of the search: how improbable a valid molecule is, as a negative log odds."""

import re

from rdkit import Chem

from inkmol.chem.markush.variables import NAME_PROPERTY, find_dummy_atoms
from inkmol.recognise.graph.confidence.plausibility import list_rarities
from inkmol.recognise.graph.thresholds import THRESHOLDS

COMMON_VARIABLE = re.compile(r"""(?:R[a-f]?|X|Ar)[0-9]*[a-f]?['"]*|[A-Z][A-Za-z]{2,}|[PL]G""")


def compute_prior_cost(mol: Chem.Mol) -> float:
    """Return the cost of what misreadings typically add to `mol`.

    That is a rare group, a net charge, a second fragment, or a sole variable such as J for S.
    """
    return (
        THRESHOLDS.rarity_weight * sum(rarity for rarity, _ in list_rarities(mol))
        + THRESHOLDS.net_charge_cost * bool(Chem.GetFormalCharge(mol))
        + THRESHOLDS.fragment_cost * (len(Chem.GetMolFrags(mol)) > 1)
        + THRESHOLDS.odd_variable_cost * has_odd_variable(mol)
    )


def has_odd_variable(mol: Chem.Mol) -> bool:
    """Return whether all variables of `mol` have one uncommon name, as a misread letter would.

    An attachment point inside a chain counts as one.
    """
    dummies = (atom for atom in find_dummy_atoms(mol) if atom.HasProp(NAME_PROPERTY) or atom.GetDegree() > 1)
    names = {atom.GetProp(NAME_PROPERTY) if atom.HasProp(NAME_PROPERTY) else "*" for atom in dummies}
    return len(names) == 1 and not COMMON_VARIABLE.fullmatch(names.pop())
