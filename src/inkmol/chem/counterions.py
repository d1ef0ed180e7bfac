"""Decides whether two adjacent molecules can be the components of one salt or solvate."""

from functools import cache

from rdkit import Chem, rdBase

from inkmol.chem.elements import METALS

_ACIDS = """
    OC=O CC(=O)O OC(=O)C(F)(F)F OC(=O)C(=O)O OC(=O)CC(=O)O OC(=O)CCC(=O)O OC(=O)C=CC(=O)O OC(=O)CCCCC(=O)O
    OC(=O)C(O)C(O)C(=O)O OC(=O)CC(O)C(=O)O OC(=O)CC(O)(CC(=O)O)C(=O)O CC(O)C(=O)O OCC(=O)O
    OCC(O)C(O)C(O)C(O)C(=O)O OCC(O)C(O)C(O)C(O)C(O)C(=O)O NC(CC(=O)O)C(=O)O NC(CCC(=O)O)C(=O)O
    OC(=O)c1ccccc1 OC(=O)c1ccccc1O OC(=O)C(O)c1ccccc1 OC(=O)CNC(=O)c1ccccc1 OC(=O)c1ccc2ccccc2c1O
    OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(=O)O)cc3ccccc23)c1O CS(=O)(=O)O CCS(=O)(=O)O OCCS(=O)(=O)O
    OS(=O)(=O)CCS(=O)(=O)O OS(=O)(=O)c1ccccc1 Cc1ccc(cc1)S(=O)(=O)O OS(=O)(=O)c1ccc2ccccc2c1
    OS(=O)(=O)c1cccc2c1cccc2S(=O)(=O)O CC1(C)C2CCC1(CS(=O)(=O)O)C(=O)C2 OS(=O)(=O)C(F)(F)F
    OS(=O)(=O)O OP(=O)(O)O O[N+](=O)[O-] OC(=O)O Cl Br I
"""
_BASES = """
    CNCC(O)C(O)C(O)C(O)CO NC(CO)(CO)CO NCCO OCCNCCO OCCN(CCO)CCO NCCN CC(C)(C)N C1CCC(CC1)NC1CCCCC1
    NCCCCC(N)C(=O)O NC(CCCN=C(N)N)C(=O)O c1ccc(cc1)CNCCNCc1ccccc1
"""
_SOLVENTS = "O CO CCO CC(C)O CC(O)CO CC(C)=O CS(C)=O CC(=O)O"
_REQUIRED_SMARTS = {  # the substructure that the principal molecule needs for each class
    _ACIDS: "[#7;!$([N+]~O);!$(N[C,S]=O);!$(N#C)]",
    _BASES: "[$([OH][C,S,P]=O),$([NH]S(=O)=O),$([nH]nn),$([OH]c)]",
    _SOLVENTS: "*",
}
MIN_PRINCIPAL_ATOM_COUNT = 9  # smaller molecules are more often reagents or building blocks


def is_counterion(part: Chem.Mol, principal: Chem.Mol) -> bool:
    """Return whether `part` is an opposite ion, a metal, or a common acid, base or solvent of `principal`."""
    is_metal_atom = part.GetNumAtoms() == 1 and part.GetAtomWithIdx(0).GetSymbol() in METALS
    if is_metal_atom or Chem.GetFormalCharge(part) * Chem.GetFormalCharge(principal) < 0:
        return True
    if principal.GetNumAtoms() < MIN_PRINCIPAL_ATOM_COUNT:
        return False
    key, principal_key = _compute_skeleton_key(part), _compute_skeleton_key(principal)
    is_common = any(key in keys and principal.HasSubstructMatch(pattern) for keys, pattern in _load_classes())
    return is_common and not any(principal_key in keys for keys, _ in _load_classes())


@cache
def _load_classes() -> list[tuple[set[str], Chem.Mol]]:
    """Return the skeleton keys and the required substructure for acids, bases and solvents."""
    return [
        ({_compute_skeleton_key(Chem.MolFromSmiles(s)) for s in smiles.split()}, Chem.MolFromSmarts(smarts))
        for smiles, smarts in _REQUIRED_SMARTS.items()
    ]


def _compute_skeleton_key(mol: Chem.Mol) -> str:
    """Return the first InChIKey block, which is equal for all stereoisomers and protonation states."""
    with rdBase.BlockLogs():
        return str(Chem.MolToInchiKey(mol))[:14]
