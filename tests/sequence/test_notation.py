"""Writing, tokenising and parsing the text formats of sequence models."""

import cmath
import functools
import itertools
import re
from random import Random

import pytest
from rdkit import Chem

from inkmol.chem.export import to_inchi, to_smiles
from inkmol.chem.markush.placeholders import parse_placeholder_smiles, to_placeholder_smiles
from inkmol.core.issues import IssueCode
from inkmol.dataset.labels import label_layout
from inkmol.recognise.sequence.notation.inline_inchi import parse_inline_layers
from inkmol.recognise.sequence.notation.inline_prefix import InlinePrefix
from inkmol.recognise.sequence.notation.layered_prefix import LayeredPrefix
from inkmol.recognise.sequence.notation.molecules import parse_sequence
from inkmol.recognise.sequence.notation.targets import make_canonical_target, make_layout_target
from inkmol.recognise.sequence.notation.tokens import Tokeniser, map_tokens_to_atoms
from inkmol.render.layout_generation import generate_layout
from inkmol.render.molecules import generate_smiles
from inkmol.train.sequence.abbreviations import abbreviate_terminal_atoms
from inkmol.train.sequence.config import SequenceDataConfig
from inkmol.train.sequence.molecules import MoleculeSource

STEREO_SMILES = """
    C[C@H](N)C(=O)O C[C@@]1(O)CC[C@H](Cl)C1 C/C=C/C=C\\Cl C[S@](=O)c1ccccc1 C/C(=N\\O)c1ccccc1
    CC1=CC(=O)C[C@](C)(CO)[C@@]1(O)/C=C/C(C)=C\\C(=O)[O-] C1CCC/C=C/CCCCCC1 [Na+].[13CH3]C(=O)[O-]
    C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O
""".split()
NEUTRAL_SMILES = """
    Cc1ccccc1[N+](=O)[O-] CN=[N+]=[N-] [O-][n+]1ccccc1 CS(=O)(=O)N CS(C)=O COP(=O)(O)O CC#N C=C=CC
    c1ccc2[nH]cnc2c1 O=c1cccc[nH]1 ClC(Cl)(Cl)Cl OB(O)c1ccsc1 c1cc2ccc3cccc4ccc(c1)c2c34 CN=C=S NO
""".split()


def make_random_target(smiles, rng, *, markush=False, **notation):
    """Return a layout of `smiles` and its target at a random rotation, or (None, None) without a layout."""
    layout = generate_layout(smiles, rng, max_atoms=45, markush=markush)
    if layout is None:
        return None, None
    rotation = cmath.rect(1, rng.uniform(0, 7))
    positions = [complex(atom.x, atom.y) * rotation for atom in layout.atoms]
    return layout, make_layout_target(layout, positions, **notation)


def to_flat_smiles(mol):
    return Chem.MolToSmiles(mol, isomericSmiles=False)


@pytest.mark.parametrize("drawing_order", [True, False])
@pytest.mark.parametrize("smiles", STEREO_SMILES + NEUTRAL_SMILES)
def test_smiles_target_matches_molecule_at_any_rotation(smiles, drawing_order):
    for seed in range(6):
        _, target = make_random_target(smiles, Random(seed), notation="smiles", drawing_order=drawing_order)
        assert Chem.CanonSmiles(target.text) == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("smiles", NEUTRAL_SMILES)
def test_drawn_inchi_round_trip_recovers_bond_orders(smiles):
    for seed in range(6):
        _, target = make_random_target(smiles, Random(seed), notation="inchi", drawing_order=True)
        assembly = parse_sequence(target.text, notation="inchi", drawing_order=True)
        assert (to_flat_smiles(assembly.mol), assembly.issues) == (Chem.CanonSmiles(smiles), ())


@pytest.mark.parametrize(("inchi", "drawing_order"), list(itertools.product([False, True], repeat=2)))
def test_generated_molecules_round_trip_and_tokens_map_to_every_atom(inchi, drawing_order):
    rng, tokeniser, checked_count = Random(1), Tokeniser("inchi" if inchi else "smiles"), 0
    for smiles in itertools.islice(generate_smiles(rng), 150):
        layout, target = make_random_target(
            smiles, rng, notation=tokeniser.notation, drawing_order=drawing_order
        )
        if not target or "+" in smiles or "-]" in smiles or not (token_ids := tokeniser.encode(target.text)):
            continue
        if any(atom.GetNumRadicalElectrons() for atom in Chem.MolFromSmiles(smiles).GetAtoms()):
            continue
        mol = parse_sequence(
            tokeniser.decode(token_ids), notation=tokeniser.notation, drawing_order=drawing_order
        ).mol
        assert Chem.MolToInchiKey(mol)[:14] == Chem.MolToInchiKey(Chem.MolFromSmiles(smiles))[:14]
        expected_elements = [layout.atoms[index].element for index in target.atoms]
        assert [atom.GetSymbol() for atom in mol.GetAtoms()] == expected_elements
        token_atoms = map_tokens_to_atoms(tokeniser.split(target.text), tokeniser.notation)
        assert set(token_atoms) - {-1} == set(range(len(layout.atoms)))
        checked_count += 1
    assert checked_count > 30


@pytest.mark.parametrize("notation", ["smiles", "inchi-inline"])
def test_varied_molecules_round_trip_with_stereo_and_isotopes(notation, tmp_path):
    rng, tokeniser, checked_count = Random(3), Tokeniser(notation), 0
    lines = [*STEREO_SMILES, *NEUTRAL_SMILES, *itertools.islice(generate_smiles(rng), 60)]
    (path := tmp_path / "molecules.smi").write_text("\n".join(lines))
    variants = dict.fromkeys(("stereocentres", "drawn_hydrogens", "isotopes", "inchi_tautomer"), 0.5)
    source = MoleculeSource(SequenceDataConfig(molecules=(path,), variants=variants))
    for layout in filter(None, (source.sample_layout(rng, False, (0, 40)) for _ in range(100))):
        positions = [complex(atom.x, atom.y) for atom in layout.atoms]
        target, label = (
            make_layout_target(layout, positions, notation, drawing_order=True),
            label_layout(layout),
        )
        has_radical = any(
            atom.GetNumRadicalElectrons() for atom in Chem.MolFromSmiles(label.smiles).GetAtoms()
        )
        if target and not has_radical:
            mol = parse_sequence(
                tokeniser.decode(tokeniser.encode(target.text)), notation, drawing_order=True
            ).mol
            assert to_inchi(to_smiles(mol)) == label.inchi
            token_atoms = map_tokens_to_atoms(tokeniser.split(target.text), notation)
            assert set(token_atoms) == set(range(len(target.atoms)))
            checked_count += 1
    assert checked_count > 60


@pytest.mark.parametrize(
    "layers",
    [
        "",
        "CH4",
        "-1CH4",
        "-1CH3-3CH3",
        "-1CH3-2CH3-1",
        "-1CH4-2CH3",
        "-1CH3(-2CH3",
        "-1CH3-2CH3CH3",
        "-1CH3,-2CH3",
    ],
)
def test_invalid_inline_inchi_gives_no_molecule(layers):
    assert parse_sequence(f"InChI=1S/{layers}", "inchi-inline", drawing_order=True).mol is None


def test_abbreviated_layout_has_valid_expanded_target():
    for seed in range(150):
        layout, abbreviations = abbreviate_terminal_atoms(
            generate_layout("ClC=O", Random(0)), 1, Random(seed)
        )
        positions = [complex(atom.x, atom.y) for atom in layout.atoms]
        mol = Chem.MolFromSmiles(make_layout_target(layout, positions, "smiles", drawing_order=True).text)
        assert mol.GetNumAtoms() == 2 + len(abbreviations[0].atoms)
        assert not any(atom.GetNumRadicalElectrons() for atom in mol.GetAtoms())


@pytest.mark.parametrize("smiles", NEUTRAL_SMILES)
def test_circled_rings_are_written_as_aromatic(smiles):
    _, target = make_random_target(smiles, Random(0), notation="smiles", drawing_order=True, has_circles=True)
    assert Chem.CanonSmiles(target.text) == Chem.CanonSmiles(smiles)
    assert target.text.count("c") == smiles.count("c")


@pytest.mark.parametrize(
    ("notation", "prefix_type"), [("inchi-inline", InlinePrefix), ("inchi", LayeredPrefix)]
)
def test_constraint_allows_every_target(notation, prefix_type):
    for smiles in STEREO_SMILES + NEUTRAL_SMILES:
        _, target = make_random_target(smiles, Random(4), notation=notation, drawing_order=True)
        prefix = prefix_type()
        for token in [*Tokeniser(notation).split(target.text), "<end>"] if target else ():
            assert (allowed_tokens := prefix.list_allowed_tokens()) is None or token in allowed_tokens
            prefix = prefix.append_token(token)


def test_inline_constraint_allows_only_well_formed_texts():
    rng = Random(4)
    for _ in range(300):
        prefix, tokens = InlinePrefix(), []
        while len(tokens) < 40 and (token := rng.choice(prefix.list_allowed_tokens())) != "<end>":
            prefix, tokens = prefix.append_token(token), [*tokens, token]
        assert token != "<end>" or len(prefix.capacities) == 1 or parse_inline_layers(tokens)


def test_layered_constraint_requires_every_atom_of_formula():
    prefix = functools.reduce(LayeredPrefix.append_token, "C 2 H 6 O /c 1 - 2".split(), LayeredPrefix())
    assert "/h" not in prefix.list_allowed_tokens()
    assert prefix.append_token("-").list_allowed_tokens() == ["3"]


def test_drawing_order_starts_at_leftmost_atom():
    layout = generate_layout("OCCCl", Random(0))
    positions = [complex(x, 0) for x in range(4)]
    texts = [
        make_layout_target(layout, order, notation="smiles", drawing_order=True).text
        for order in (positions, positions[::-1])
    ]
    assert texts == ["OCCCl", "ClCCO"]


def test_variable_names_are_preserved_in_both_orders():
    for seed in range(40):
        results = [
            make_random_target(
                "Cc1ccc(CC(N)=O)cn1", Random(seed), markush=True, notation="smiles", drawing_order=order
            )
            for order in (True, False)
        ]
        (layout, drawn), (_, canonical) = results
        if layout:
            names = sorted(atom.element for atom in layout.atoms if atom.element[0] in "RXYZ")
            assert sorted(re.findall(r"\[([RXYZ]\w*)\]", canonical.text)) == names != []
            assert to_placeholder_smiles(parse_placeholder_smiles(drawn.text))[0] == canonical.text


def test_vocabulary_sizes_match_papers():
    assert (len(Tokeniser("smiles").tokens), len(Tokeniser("inchi").tokens)) == (67 + 3, 193)
    assert (
        Tokeniser("inchi").split("InChI=1S/C12H5Cl/c1-10(2)/h1H")
        == "C 12 H 5 Cl /c 1 - 10 ( 2 ) /h 1 H".split()
    )


def test_only_extended_inchi_vocabulary_encodes_salts():
    text = make_canonical_target("[Na+].CC(=O)[O-]", inchi=True).text
    extended = Tokeniser("inchi-extended")
    assert Tokeniser("inchi").encode(text) is None
    assert extended.decode(extended.encode(text)) == text


@pytest.mark.parametrize(
    ("text", "inchi", "drawing_order"),
    [
        ("C1CC", False, False),
        ("", False, False),
        ("C(C)(C)(C)(C)C", False, True),
        ("InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3/t2-/m0/s1", True, False),  # the library would ignore the stereo
        ("InChI=1S/C2H6O/c1-2-4/h3H,2H2,1H3", True, False),
        ("InChI=1S/C2H6O/c1-2/h2H2,1H3", True, True),
        ("InChI=1S/C2H5/c1-2/h2H2,1H3", True, True),
        ("InChI=1S/C2H6/c1-2-1/h1-2H3", True, True),
    ],
)
def test_invalid_text_gives_fatal_issue(text, inchi, drawing_order):
    assembly = parse_sequence(text, "inchi" if inchi else "smiles", drawing_order=drawing_order)
    assert assembly.mol is None
    assert assembly.issues[0].is_fatal


def test_inconsistent_formula_gives_mismatch_issue():
    assembly = parse_sequence("InChI=1S/C2H4O/c1-2-3/h3H,2H2,1H3", notation="inchi", drawing_order=True)
    assert to_flat_smiles(assembly.mol) == "CCO"
    assert assembly.issues[0].code is IssueCode.FORMULA_MISMATCH


@pytest.mark.parametrize(("inchi", "drawing_order"), [(False, False), (True, False), (True, True)])
def test_corrupted_text_never_raises(inchi, drawing_order):
    rng, tokeniser = Random(2), Tokeniser("inchi" if inchi else "smiles")
    for smiles in NEUTRAL_SMILES * 30:
        token_ids = tokeniser.encode(
            make_random_target(smiles, rng, notation=tokeniser.notation, drawing_order=drawing_order)[1].text
        )
        token_ids[rng.randrange(len(token_ids))] = rng.choice(
            (rng.choice(token_ids), rng.randrange(3, len(tokeniser.tokens)))
        )
        assembly = parse_sequence(
            tokeniser.decode(token_ids), notation=tokeniser.notation, drawing_order=drawing_order
        )
        assert (assembly.mol is None) == any(issue.is_fatal for issue in assembly.issues)


def test_overlong_hydrogen_layer_is_rejected_without_backtracking():
    text = "InChI=1S/C2H6/c1-2/h" + "12" * 100
    assert parse_sequence(text, notation="inchi", drawing_order=True).mol is None


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ("-1CH3-2CH2", "CC"),
        ("-1CH2-2CH2-3OH", "CCO"),
        ("-1CH-2CH-3CH-4CH-5CH-1", "C1=CCC=C1"),
        ("-1CH3-2C(-3O)-4N", "CC(N)=O"),
    ],
)
def test_inline_inchi_with_missing_hydrogens_is_completed_and_reported(layers, expected):
    assembly = parse_sequence(f"InChI=1S/{layers}", "inchi-inline", drawing_order=True)
    assert Chem.MolToSmiles(assembly.mol) == Chem.CanonSmiles(expected)
    assert [issue.code for issue in assembly.issues] == [IssueCode.ADDED_HYDROGENS]
