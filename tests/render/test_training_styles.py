"""The styles and the rare notation of training samples."""

import itertools
import math
import string
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from pictures import make_plain_style
from rdkit import Chem

from inkmol.chem import Abbreviations, assemble
from inkmol.core.drawing import BondKind, Drawing, KeypointType
from inkmol.core.geometry import Box
from inkmol.render import annotations, atom_marks
from inkmol.render.augmentation import augment_depiction
from inkmol.render.canvas import Canvas
from inkmol.render.depiction import Repeat, build_depiction
from inkmol.render.fischer import sample_fischer_projection
from inkmol.render.layout_generation import generate_layout, generate_layouts
from inkmol.render.painter import Painter
from inkmol.render.perspective import sample_perspective
from inkmol.render.picture import render_depiction, render_training_sample
from inkmol.render.random_layouts import sample_random_layout
from inkmol.render.sampling import DECIMATED_SAMPLING
from inkmol.render.style import STYLES, DegradationType
from inkmol.render.training_styles import (
    TRAINING_STYLE_WEIGHTS,
    sample_hand_drawn_style,
    sample_training_style,
)
from inkmol.render.typeset import BOND_PX, FONT_DIRECTORY, FontStyle, typeset_line

LAYOUT = generate_layout("CCc1ccc(C(C)CO)cc1", Random(0))
MINIMAL_SAMPLING = replace(
    DECIMATED_SAMPLING,
    small_molecule_probability=0,
    random_layout_probability=0,
    relabel_rates=(0,),
    confusable_label_probability=0,
    stereo_hydrogen_probability=0,
    bond_kind_rates=(0,),
    line_dropout_rates=(),
)


def make_style(**probabilities):
    return make_plain_style(sampling=replace(MINIMAL_SAMPLING, **probabilities))


def draw_molecule(seed):
    rng, style = Random(seed), make_style()
    return Painter(build_depiction(LAYOUT, style, rng), Box(-9, -9, 18, 18), style, rng).draw_depiction()


def list_unbonded_labels(drawing):
    bonded_points = drawing.get_bonded_points()
    return [drawing.get_label_text(label) for label in drawing.labels if bonded_points.isdisjoint(label)]


def assert_points_on_foreground(sample, tolerance_bonds):
    radius, (height, width) = math.ceil(sample.bond_length * tolerance_bonds), sample.ink.shape
    for point in sample.drawing.points:
        x, y = int(point.x), int(point.y)
        if radius <= x < width - radius and radius <= y < height - radius:
            assert sample.ink[y - radius : y + radius + 1, x - radius : x + radius + 1].max() > 60


def test_training_styles_have_expected_frequencies():
    rng = Random(0)
    styles = [sample_training_style(rng) for _ in range(2000)]
    assert sum(TRAINING_STYLE_WEIGHTS.values()) == pytest.approx(1)
    assert 0.2 < np.mean([style.roughness > 0 for style in styles]) < 0.26
    assert 0.15 < np.mean([style.degradation is DegradationType.DECIMATED for style in styles]) < 0.24


def test_named_styles_are_printed():
    assert not any(sample(Random(seed)).roughness for sample in STYLES.values() for seed in range(100))


@pytest.mark.parametrize("sample_style", TRAINING_STYLE_WEIGHTS)
def test_style_renders_valid_crop_of_requested_size(sample_style):
    for seed in range(12):
        rng = Random(seed)
        sample = render_training_sample(LAYOUT, rng, 5, sample_style(rng))
        Drawing.from_json(sample.drawing.to_json())
        assert sample.ink.shape == pytest.approx((5 * sample.bond_length,) * 2, abs=1.5)


def test_hand_drawn_points_lie_on_foreground():
    for seed in range(15):
        rng = Random(seed)
        style = replace(sample_hand_drawn_style(rng), degradation=DegradationType.CLEAN, circles=False)
        sample = render_training_sample(LAYOUT, rng, style=replace(style, sampling=MINIMAL_SAMPLING))
        assert_points_on_foreground(sample, 0.3)
        assert sample.drawing.compute_bond_length() == pytest.approx(sample.bond_length, rel=0.15)


@pytest.mark.parametrize("crop_size", [None, 4])
def test_rotated_points_lie_on_foreground(crop_size):
    for seed in range(12):
        sample = render_training_sample(LAYOUT, Random(seed), crop_size, make_style(rotation_probability=1))
        assert_points_on_foreground(sample, 0.22)


def test_rotate_content_keeps_point_at_centre_of_its_ink():
    canvas = Canvas(100, 60)
    canvas.ink[10:14, 70:74] = 255
    canvas.add_keypoint(72 + 12j)
    canvas.rotate_content(0.7, 120 + 120j)
    centroid = [np.average(indices + 0.5, weights=canvas.ink) for indices in np.indices(canvas.ink.shape)]
    assert centroid[::-1] == pytest.approx(canvas.points[0][:2], abs=0.1)


def test_handwriting_fonts_have_licences_and_label_characters():
    lines = (FONT_DIRECTORY / "SOURCES.txt").read_text().splitlines()
    sources = dict(line.split(": from ") for line in lines if ": from " in line)
    characters = string.ascii_letters + string.digits + "()[]+-−–′·*=%"
    for path in FONT_DIRECTORY.glob("handwriting_*"):
        assert (FONT_DIRECTORY / sources[path.stem].split()[-1]).is_file()
        assert len(typeset_line(characters, FontStyle(path.name, 0.25, 1, 0, 0, 0))) == len(characters)


def test_radical_dots_are_unbonded_labels_apart_from_vertices():
    for seed in range(8):
        canvas = draw_molecule(seed)
        sites, point_count = atom_marks.find_atom_sites(canvas), len(canvas.points)
        atom_marks._draw_radicals(canvas, sites, make_style(), Random(seed))
        assert set(list_unbonded_labels(canvas.to_drawing())) == {"·"}
        for point in canvas.points[point_count:]:
            assert 0.15 < min(abs(point.position - site.position) for site in sites) / BOND_PX < 0.6


def test_marker_discs_leave_ground_truth_unchanged():
    canvas = draw_molecule(0)
    ink, drawing = canvas.ink.copy(), canvas.to_drawing()
    atom_marks._draw_marker_discs(canvas, atom_marks.find_atom_sites(canvas), make_style(), Random(1))
    assert canvas.to_drawing() == drawing and not np.array_equal(canvas.ink, ink)


def test_annotations_are_unbonded_and_cover_expected_kinds():
    labels = set()
    for seed in range(120):
        canvas = draw_molecule(seed)
        bonds = list(canvas.bonds)
        annotations.draw_annotations(canvas, make_style(), Random(seed))
        assert canvas.bonds == bonds
        labels.update(list_unbonded_labels(canvas.to_drawing()))
    assert {"+", "1", "·"} <= labels
    assert any("=" in label and "R" in label for label in labels)


def test_bracketed_ion_has_count_and_paired_brackets():
    for seed in range(10):
        canvas = Canvas(800, 400)
        annotations._draw_bracketed_ion(canvas, 200j, 1, make_style(), Random(seed))
        symbols = [point.symbol for point in canvas.points]
        assert symbols[-1] in "234n"
        assert symbols[0] in "[(" or symbols[-5:-1] == [KeypointType.OPEN] * 2 + [KeypointType.CLOSE] * 2


def test_random_layouts_cover_rare_motifs_with_separate_atoms():
    layouts = [sample_random_layout(Random(seed)) for seed in range(200)]
    assert {bond[2] for layout in layouts for bond in layout.bonds} >= {BondKind.TRIPLE, BondKind.DATIVE}
    assert {len(ring) for layout in layouts for ring, _ in layout.rings} >= {3, 4, 7}
    for layout in layouts:
        assert min(math.dist(a[:2], b[:2]) for a, b in itertools.combinations(layout.atoms, 2)) > 0.79


def test_imidic_acid_is_tautomer_of_amide():
    layout = generate_layout("CC(=O)NCC(N)=O", Random(0))
    style = make_style(imidic_acid_probability=1, substituent_rates=(0,), small_feature_probability=0)
    mol = assemble(render_training_sample(layout, Random(0), style=style).drawing, Abbreviations.load()).mol
    assert Chem.MolToSmiles(mol, isomericSmiles=False) == Chem.CanonSmiles("CC(O)=NCC(O)=N")


def test_attachment_points_have_one_bond_and_lie_on_foreground():
    attachment_count = 0
    for seed in range(10):
        sample = render_training_sample(LAYOUT, Random(seed), style=make_style(attachment_probability=1))
        assert_points_on_foreground(sample, 0.22)
        for index, point in enumerate(sample.drawing.points):
            if point.symbol == KeypointType.ATTACHMENT:
                attachment_count += 1
                assert sum(index in bond[:2] for bond in sample.drawing.bonds) == 1
    assert attachment_count >= 5


def test_lone_pairs_leave_ground_truth_unchanged():
    canvas = draw_molecule(0)
    ink, drawing = canvas.ink.copy(), canvas.to_drawing()
    atom_marks.draw_electron_marks(canvas, make_style(lone_pair_probability=1), Random(0))
    assert canvas.to_drawing() == drawing and not np.array_equal(canvas.ink, ink)


def test_disconnection_mark_adds_foreground_but_no_point():
    rng, style = Random(0), make_style(disconnection_probability=1)
    marked = Painter(build_depiction(LAYOUT, style, rng), Box(-9, -9, 18, 18), style, rng).draw_depiction()
    assert marked.to_drawing() == (plain := draw_molecule(0)).to_drawing()
    assert marked.ink.sum() > plain.ink.sum()


def test_ring_label_is_unbonded():
    sample = render_training_sample(LAYOUT, Random(0), style=make_style(ring_label_probability=1))
    assert len(list_unbonded_labels(sample.drawing)) == 1


def test_short_methyl_bonds_are_shorter_than_other_bonds():
    rng, style = Random(1), make_style(short_methyl_probability=1)
    augment_depiction(depiction := build_depiction(LAYOUT, style, rng), style, rng)
    assert 0.25 < min(abs(depiction.get_vector(edge.start, edge.end)) for edge in depiction.edges) < 0.6


def test_stereo_hydrogen_takes_wedge():
    smiles = "N[C@@H](C)CO"
    style = make_style(stereo_hydrogen_probability=1, substituent_rates=(0,), small_feature_probability=0)
    drawing = render_training_sample(generate_layout(smiles, Random(0)), Random(0), style=style).drawing
    [bond] = [bond for bond in drawing.bonds if bond.kind in (BondKind.WEDGE, BondKind.HASH)]
    assert drawing.points[bond.end].symbol == "H"


def test_short_branch_adds_methyls_to_one_atom():
    rng, style = Random(0), make_style(short_branch_probability=1, substituent_rates=(0,))
    augment_depiction(depiction := build_depiction(LAYOUT, style, rng), style, rng)
    edges = depiction.edges[len(LAYOUT.bonds) :]
    assert len(edges) in (2, 3) and len({edge.start for edge in edges}) == 1
    assert all(0.3 < abs(depiction.get_vector(edge.start, edge.end)) < 0.9 for edge in edges)


def test_confusable_labels_replace_terminal_atoms():
    style = make_style(confusable_label_probability=1, confusable_labels=("Cl",), substituent_rates=(0,))
    drawing = render_training_sample(LAYOUT, Random(0), style=style).drawing
    assert {drawing.get_label_text(label) for label in drawing.labels} == {"Cl"}


def test_label_disc_adds_foreground_and_keeps_label():
    rng, style = Random(0), make_style(label_disc_probability=1)
    marked = Painter(build_depiction(LAYOUT, style, rng), Box(-9, -9, 18, 18), style, rng).draw_depiction()
    assert marked.labels == (plain := draw_molecule(0)).labels
    assert np.count_nonzero(marked.ink) > np.count_nonzero(plain.ink) + 0.2 * BOND_PX**2


def test_perspective_covers_common_cages():
    cages = [Chem.MolFromSmarts(smarts) for smarts in ("*1*2**3**1**(*2)*3", "*1**2***1*2", "*1*2**12")]
    style, abbreviations, mols = make_style(), Abbreviations.load(), []
    for rng in map(Random, range(60)):
        drawing = render_depiction(sample_perspective(style, rng), style, rng).drawing
        mols.append(assemble(drawing, abbreviations).mol)
    assert all(any(mol and mol.HasSubstructMatch(cage) for mol in mols) for cage in cages)


def test_brackets_around_one_atom_assemble_without_issues():
    style, abbreviations = make_style(), Abbreviations.load()
    for rng in map(Random, range(20)):
        depiction = build_depiction(generate_layout("OCCCN", rng), style, rng)
        depiction.repeats.append(Repeat(((2, 1), (2, 3)), "~n"))
        assert not assemble(render_depiction(depiction, style, rng).drawing, abbreviations).issues


def test_fischer_centres_are_nodes_with_axis_aligned_bonds():
    for seed in range(20):
        depiction = sample_fischer_projection(make_style(), Random(seed))
        vectors = [depiction.get_vector(edge.start, edge.end) for edge in depiction.edges]
        assert all(vector.real * vector.imag == 0 for vector in vectors)
        assert max(map(len, depiction.get_neighbours())) == 4


@pytest.mark.parametrize("has_cages", [True, False])
def test_generate_layouts_interleaves_motifs_with_cages(tmp_path, has_cages):
    (tmp_path / "input.smi").write_text("CCO\n")
    layouts = itertools.islice(generate_layouts([tmp_path], seed=0, cages=has_cages), 150)
    is_motif = (
        not layout.rings and BondKind.TRIPLE in [bond[2] for bond in layout.bonds] for layout in layouts
    )
    assert any(is_motif) == has_cages
