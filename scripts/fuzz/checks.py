"""The properties that must hold for every input. A check raises an exception if one is violated."""

import json
import tempfile
from pathlib import Path

from rdkit import Chem, rdBase

from inkmol.chem import Abbreviations, Status, Structure, assemble
from inkmol.chem.export import to_cxsmiles
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.core.drawing import Drawing
from inkmol.recognise.sequence.notation.molecules import parse_sequence
from inkmol.recognise.sequence.notation.tokens import Tokeniser, map_tokens_to_atoms

ABBREVIATIONS = Abbreviations.load()


def check_drawing(drawing_json: str) -> None:
    """Check that a drawing is either rejected, or assembles to a result whose output formats round-trip."""
    try:
        drawing = Drawing.from_json(drawing_json)
    except ValueError:
        return
    assembly = assemble(drawing, ABBREVIATIONS, is_degraded=len(drawing_json) % 8 == 0)
    structure = Structure.from_assembly(assembly, drawing, 1, None)
    if structure.mol is None:
        return
    assert len(structure.atom_confidence) == structure.mol.GetNumAtoms(), "an atom has no confidence"
    assert structure.cxsmiles and structure.formula and bool(structure.inchi) == bool(structure.inchikey)
    with rdBase.BlockLogs():
        assert Chem.MolFromMolBlock(structure.molfile, sanitize=False), "the molfile cannot be parsed"
        assert structure.cxsmiles.isprintable(), "the CXSMILES has an unprintable character"
        assert Chem.MolFromSmiles(structure.cxsmiles, sanitize=False), "the CXSMILES cannot be parsed"
        if structure.status is not Status.OK or "[Y]" in structure.smiles:  # yttrium is parsed as a variable
            return
        mol = parse_placeholder_smiles(structure.cxsmiles)
        assert mol and to_cxsmiles(mol) == structure.cxsmiles, "the CXSMILES does not round-trip"
        if structure.inchi:
            mol = Chem.MolFromMolBlock(structure.molfile)
            smiles = mol and Chem.CanonSmiles(Chem.MolToSmiles(mol))
            assert smiles == structure.smiles, "the molfile does not round-trip"


def check_config(toml: str) -> None:
    """Check that a training config is either rejected with its path, or can be serialised as JSON."""
    from inkmol.train.run import read_config
    from inkmol.train.study.run import read_study

    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "config.toml")).write_text(toml, "utf-8")
        try:
            configs = list(read_study(path)[1].values()) if "[shared]" in toml else [read_config(path)]
        except ValueError as error:
            assert str(path) in str(error), "the error message does not name the file"
            return
    for config in configs:
        json.dumps(config.to_portable_dict(), allow_nan=False)


def check_notation(case_json: str) -> None:
    """Check that a sequence model's text round-trips through its tokens, and is invalid or a molecule."""
    notation, drawing_order, text = json.loads(case_json)
    tokeniser = Tokeniser(notation)
    tokens, token_ids = tokeniser.split(text), tokeniser.encode(text)
    assert token_ids is None or tokeniser.decode(token_ids) == text, "the tokens do not round-trip"
    assert len(map_tokens_to_atoms(tokens, notation)) == len(tokens), "a token has no atom"
    assembly = parse_sequence(text, notation, drawing_order=drawing_order)
    structure = Structure.from_assembly(assembly, None, 1, None)
    assert structure.status is Status.INVALID or (structure.cxsmiles and structure.molfile), "no molecule"
