"""Round trips of seeded molecules: rendered, transformed, serialised, and parsed by RDKit and Indigo."""

import cmath
import csv
import io
import json
import math
from itertools import islice
from random import Random

import pytest
from indigo import Indigo
from indigo.inchi import IndigoInchi
from rdkit import Chem

from inkmol.chem import Abbreviations, Status, Structure, assemble
from inkmol.render.layout_generation import generate_layout
from inkmol.render.molecules import generate_smiles
from inkmol.render.picture import render_molecule
from inkmol.write import COLUMNS, FORMATS

ABBREVIATIONS = Abbreviations.load()
INDIGO = Indigo()
INDIGO_INCHI = IndigoInchi(INDIGO)
STEREO_AND_ION_SMILES = """
    C[C@H](N)C(=O)O C[C@H]1CC[C@@H](O)CC1 C/C=C/C=C\\[C@H](C)Cl C/C(=N\\O)c1ccccc1 C[S@@](=O)c1ccccc1
    C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O C[N+](C)(C)CC(=O)[O-] [13CH3]C(=O)O
    O=[N+]([O-])c1ccc2[nH]ccc2c1 CC(C)(C)OC(=O)N[C@@H](Cc1ccccc1)C(=O)OC
""".split()


def assemble_structure(drawing):
    return Structure.from_assembly(assemble(drawing, ABBREVIATIONS), drawing, 1.0, None)


def render_structures(smiles_list, rng, **options):
    layouts = filter(None, (generate_layout(smiles, rng, max_atoms=30, **options) for smiles in smiles_list))
    return (assemble_structure(render_molecule(layout, rng).drawing) for layout in layouts)


@pytest.fixture(scope="module")
def plain_structures():
    rng = Random(0)
    return [
        *render_structures(STEREO_AND_ION_SMILES, rng),
        *islice(render_structures(generate_smiles(rng), rng), 20),
    ]


@pytest.fixture(scope="module")
def markush_structures():
    rng = Random(1)
    structures = render_structures(generate_smiles(rng), rng, markush=True)
    return list(islice((structure for structure in structures if "*" in structure.smiles), 10))


def test_molecule_is_invariant_to_rotation_scale_and_translation(plain_structures, markush_structures):
    rng = Random(2)
    for structure in plain_structures + markush_structures:
        assert structure.status == Status.OK
        factor = cmath.rect(rng.uniform(0.2, 20), rng.uniform(-math.pi, math.pi))
        shift = complex(rng.uniform(-1e4, 1e4), rng.uniform(-1e4, 1e4))

        def transform_point(x, y, factor=factor, shift=shift):
            position = complex(x, y) * factor + shift
            return position.real, position.imag

        assert (
            assemble_structure(structure.drawing.transform_points(transform_point)).cxsmiles
            == structure.cxsmiles
        )


def test_mirroring_inverts_stereocentres_but_not_double_bonds(plain_structures):
    for structure in plain_structures:
        inverted = structure.smiles.replace("@", "@@").replace("@@@@", "@")
        mirrored = assemble_structure(structure.drawing.transform_points(lambda x, y: (x, -y)))
        assert mirrored.smiles == Chem.CanonSmiles(inverted)


def compute_rdkit_inchi(text):
    parse_mol = Chem.MolFromMolBlock if "M  END" in text else Chem.MolFromSmiles
    return Chem.MolToInchi(Chem.MolFromInchi(text) if text.startswith("InChI=") else parse_mol(text))


def compute_indigo_inchi(text):
    return INDIGO_INCHI.getInchi(
        INDIGO_INCHI.loadMolecule(text) if text.startswith("InChI=") else INDIGO.loadMolecule(text)
    )


def extract_molecule_texts(format_name, structures):
    """Serialise `structures`, and return for each row the texts that represent its molecule."""
    writer = FORMATS[format_name]
    text = writer.format_header(COLUMNS) + "".join(map(writer.serialise_result, structures))
    if format_name == "smi":
        return [[line] for line in text.splitlines()]
    if format_name == "sdf":
        return [[record] for record in text.split("$$$$\n")[:-1]]
    if format_name == "jsonl":
        rows = map(json.loads, text.splitlines())
    else:
        rows = csv.DictReader(io.StringIO(text), delimiter="," if format_name == "csv" else "\t")
    return [[row["smiles"], row["cxsmiles"], row["inchi"]] for row in rows]


@pytest.mark.parametrize("compute_inchi", [compute_rdkit_inchi, compute_indigo_inchi])
@pytest.mark.parametrize("format_name", ["csv", "tsv", "jsonl", "sdf", "smi"])
def test_formats_round_trip_molecule(plain_structures, format_name, compute_inchi):
    for structure, texts in zip(
        plain_structures, extract_molecule_texts(format_name, plain_structures), strict=True
    ):
        assert {compute_inchi(text) for text in texts} == {structure.inchi}, structure.smiles


def test_cxsmiles_and_molfile_preserve_variable_names(markush_structures):
    for structure in markush_structures:
        variable_names = sorted(
            atom.GetProp("atomLabel") for atom in structure.mol.GetAtoms() if not atom.GetAtomicNum()
        )
        from_molfile = Chem.MolFromMolBlock(structure.molfile)
        assert sorted(filter(None, map(Chem.GetAtomAlias, from_molfile.GetAtoms()))) == variable_names
        for text in (structure.cxsmiles, structure.molfile):
            reparsed = Chem.MolFromSmiles(INDIGO.loadMolecule(text).smiles().split()[0])
            assert Chem.MolToSmiles(reparsed) == structure.smiles


def test_cxsmiles_and_molfile_preserve_racemic_stereo_group(plain_structures):
    racemate = plain_structures[0].apply_label("rac-1")
    for text in (racemate.cxsmiles, racemate.molfile):
        mol = INDIGO.loadMolecule(text)
        assert [atom.stereocenterType() for atom in mol.iterateStereocenters()] == [Indigo.AND]
