"""Serialises a molecule to each output format, with RDKit's logging suppressed."""

import re
from collections import defaultdict
from functools import lru_cache

from rdkit import Chem, rdBase

from inkmol.chem import dative_bonds
from inkmol.chem.cxsmiles_features import describe_features, get_repeats, get_variations
from inkmol.chem.markush.variables import FIRST_ISOTOPE, NAME_PROPERTY, make_variables_distinct

MAX_INCHI_ATOM_COUNT = 1023
_Field = Chem.CXSmilesFields
_CXSMILES_FIELDS = _Field.CX_ATOM_LABELS | _Field.CX_ENHANCEDSTEREO | _Field.CX_COORDINATE_BONDS
_CXSMILES_FIELDS |= _Field.CX_BOND_ATROPISOMER
_FIRST_ROLE_MAP_NUMBER = 10_000  # above any atom map number of an input molecule
_ROLE_MAPPED_ATOM = re.compile(r"\[([^\]]+):\d{5}\]")


def pack_mol(mol: Chem.Mol) -> bytes:
    """Serialise `mol` losslessly. RDKit's default pickle drops variable names and rounds coordinates."""
    options = Chem.PropertyPickleOptions
    return bytes(mol.ToBinary(options.AllProps | options.CoordsAsDouble))


def to_smiles(mol: Chem.Mol) -> str:
    """Return the canonical SMILES of `mol`, normalised by a round trip through RDKit's parser."""
    with rdBase.BlockLogs():
        smiles = Chem.MolToSmiles(mol)
        reparsed = _parse_smiles(smiles)
        return str(smiles if reparsed is None else Chem.MolToSmiles(reparsed))


@lru_cache(maxsize=64)
def _parse_smiles(smiles: str) -> Chem.Mol | None:
    """`to_inchi` usually parses the text that `to_smiles` just did. The result must not be modified."""
    return Chem.MolFromSmiles(smiles)


def to_cxsmiles(mol: Chem.Mol) -> str:
    """Return the canonical CXSMILES of `mol`.

    It includes variable names, dative bonds and all that `describe_features` lists.
    """
    with rdBase.BlockLogs(), make_variables_distinct(mol := Chem.Mol(mol)) as variable_names:
        if not variable_names and not describe_features(mol) and not dative_bonds.find_dative_bonds(mol):
            return to_smiles(mol)
        Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
        cxsmiles = _write_cxsmiles(mol)
    for isotope in range(FIRST_ISOTOPE, FIRST_ISOTOPE + len(variable_names)):
        cxsmiles = cxsmiles.replace(f"[{isotope}*]", "*").replace(f"[{isotope}*", "[*")
    return cxsmiles


def _write_cxsmiles(mol: Chem.Mol) -> str:
    """Write CXSMILES, adding the `m:` (position variation) and `Sg:` (repeat unit) fields.

    RDKit writes no position variation, and its canonical order ignores both features. Each atom's roles
    in them are therefore encoded as a temporary atom map number, which the canonical order respects.
    """
    repeats, variations = get_repeats(mol), get_variations(mol)
    roles: dict[int, list[str]] = defaultdict(list)
    for role, atoms in (*repeats, *(("", positions | {dummy}) for dummy, positions in variations)):
        for atom in atoms:
            roles[atom].append(role)
    unmapped_tokens = {atom: mol.GetAtomWithIdx(atom).GetSmarts() for atom in roles}
    ranking = sorted(map(sorted, roles.values()))
    for atom, atom_roles in roles.items():
        mol.GetAtomWithIdx(atom).SetAtomMapNum(_FIRST_ROLE_MAP_NUMBER + ranking.index(sorted(atom_roles)))
    parameters = Chem.SmilesWriteParams()
    parameters.includeDativeBonds = False  # only RDKit parses `->`; the `C:` field is portable
    smiles, _, extension = Chem.MolToCXSmiles(mol, parameters, _CXSMILES_FIELDS).partition(" ")
    if not roles:
        return f"{smiles} {extension}"
    Chem.MolToSmiles(mol, parameters)  # unlike MolToCXSmiles, this stores the output order on `mol`
    order = get_output_order(mol)
    tokens = (unmapped_tokens[atom] for atom in order if atom in unmapped_tokens)
    smiles = _ROLE_MAPPED_ATOM.sub(lambda match: _format_unmapped_atom(match[1], next(tokens)), smiles)

    def join_indices(atoms: frozenset[int], separator: str) -> str:
        return separator.join(str(index) for index, atom in enumerate(order) if atom in atoms)

    fields = [f"m:{order.index(dummy)}:{join_indices(positions, '.')}" for dummy, positions in variations]
    fields += [f"Sg:n:{join_indices(atoms, ',')}:{repeat_count}:ht" for repeat_count, atoms in repeats]
    return f"{smiles} |{','.join(filter(None, [extension.strip('|'), *sorted(fields)]))}|"


def _format_unmapped_atom(content: str, unmapped_token: str) -> str:
    """Return the token of a bracket atom's `content`. Only the map number may have required the brackets."""
    return "*" if content == "*" else f"[{content}]" if re.search("[@*]", content) else unmapped_token


def get_output_order(mol: Chem.Mol) -> list[int]:
    """Return the atom indices in the order of the last SMILES written for `mol`."""
    return [int(index) for index in re.findall(r"\d+", mol.GetProp("_smilesAtomOutputOrder"))]


def to_inchi(canonical_smiles: str) -> str:
    """Return the standard InChI, or "" if `canonical_smiles` is invalid or has a dummy atom.

    The input is a SMILES because InChI would infer undrawn stereo from a molecule's coordinates.
    """
    with rdBase.BlockLogs():
        mol = None if "*" in canonical_smiles else _parse_smiles(canonical_smiles)
        return "" if mol is None else str(Chem.rdinchi.MolToInchi(dative_bonds.disconnect_donors(mol), "")[0])


def to_numbered_inchi(mol: Chem.Mol) -> tuple[str, list[int]]:
    """Return the InChI of `mol` and its atom indices in InChI order.

    The indices are empty for several fragments.
    """
    if any(not atom.GetAtomicNum() for atom in mol.GetAtoms()):
        return "", []
    with rdBase.BlockLogs():
        inchi, _, _, _, aux_info = Chem.rdinchi.MolToInchi(mol, "")
    numbering = re.search(r"/N:([\d,]+)(?:/|$)", aux_info)
    return inchi, [int(atom_number) - 1 for atom_number in numbering[1].split(",")] if numbering else []


def to_molfile(mol: Chem.Mol) -> str:
    """Return a V2000 molfile, with variable names as aliases, or if necessary V3000, with superatoms."""
    mol = Chem.RWMol(dative_bonds.add_hydride_atoms(mol))
    dummies = [atom for atom in map(mol.GetAtomWithIdx, range(mol.GetNumAtoms())) if not atom.GetAtomicNum()]
    for dummy in dummies:
        dummy.SetNoImplicit(False)  # otherwise RDKit looks up the valence of atomic number 0
    variables = [(dummy, dummy.GetProp(NAME_PROPERTY)) for dummy in dummies if dummy.HasProp(NAME_PROPERTY)]
    with rdBase.BlockLogs():
        molfile = str(Chem.MolToMolBlock(mol, forceV3000=(needs_v3000 := bool(get_variations(mol)))))
        for dummy, name in variables:
            if "V3000" in molfile:  # this version has no aliases
                superatom = Chem.CreateMolSubstanceGroup(mol, "SUP")
                superatom.SetProp("LABEL", re.sub(r"^'|[^\w']", "?", name))  # removes V3000 syntax characters
                superatom.AddAtomWithIdx(dummy.GetIdx())
            else:
                Chem.SetAtomAlias(dummy, name)
        molfile = str(Chem.MolToMolBlock(mol, forceV3000=needs_v3000)) if variables else molfile
    return dative_bonds.correct_acceptor_valences(molfile, mol)


def to_svg(mol: Chem.Mol, *, in_colour: bool = True) -> str:
    """Return an SVG depiction of `mol`, in black and white unless `in_colour`."""
    from rdkit.Chem.Draw import rdMolDraw2D

    with rdBase.BlockLogs():
        canvas = rdMolDraw2D.MolDraw2DSVG(-1, -1)
        if not in_colour:
            canvas.drawOptions().useBWAtomPalette()
        canvas.DrawMolecule(mol)
        canvas.FinishDrawing()
        return str(canvas.GetDrawingText())
