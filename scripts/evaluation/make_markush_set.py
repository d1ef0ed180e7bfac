#!/usr/bin/env python3
"""Render a labelled directory of Markush structures.

They have named variables, attachment points, position variations (bonds into rings) and repeat units.
"""

import argparse
import csv
import re
from dataclasses import replace
from pathlib import Path
from random import Random

import cv2
from rdkit import Chem

from inkmol.chem import cxsmiles_features
from inkmol.chem.export import to_cxsmiles
from inkmol.chem.markush import variables
from inkmol.chem.smiles_files import read_smiles_records
from inkmol.render.augmentation import sample_repeat
from inkmol.render.depiction import Depiction, build_depiction
from inkmol.render.geometric_augmentation import add_position_variation
from inkmol.render.layout_generation import generate_layout
from inkmol.render.picture import RenderedImage, render_depiction
from inkmol.render.style import STYLES, DegradationType

MAX_ATOM_COUNT = 30
FEATURE_PROBABILITY = 0.3  # of each feature except named variables, which every structure has


def sample_variable(rng: Random) -> tuple[str, str]:
    """Return a variable's name, and its markup for the renderer."""
    stem = rng.choice(("R", "R", "R", "R", "X", "Y", "Z", "Ar"))
    indices = "", str(rng.randint(1, 9)), str(rng.randint(10, 20)), f"{rng.randint(1, 9)}{rng.choice('abc')}"
    (index,) = rng.choices(indices, (2, 5, 1, 1))
    primes, script = "" if index else rng.choice(("", "'", "''")), rng.choice("^^_")
    return stem + index + primes, stem + "".join(script + character for character in index) + primes


def make_dummy_atom(name: str) -> Chem.Atom:
    atom = Chem.Atom(0)
    atom.SetNoImplicit(True)
    if name:
        atom.SetProp(variables.NAME_PROPERTY, name)
    return atom


def add_variables(mol: Chem.RWMol, depiction: Depiction, rng: Random) -> None:
    """Replace up to four terminal atoms with variables, the first possibly with an attachment point."""
    terminals = [a.GetIdx() for a in mol.GetAtoms() if [b.GetBondTypeAsDouble() for b in a.GetBonds()] == [1]]
    for rank, index in enumerate(rng.sample(terminals, min(len(terminals), rng.randint(1, 4)))):
        is_attachment = rank == 0 and rng.random() < FEATURE_PROBABILITY
        name, markup = ("", "") if is_attachment else sample_variable(rng)
        depiction.nodes[index].parts = [] if is_attachment else [markup]
        depiction.nodes[index].attachment = is_attachment
        mol.ReplaceAtom(index, make_dummy_atom(name))


def add_repeat(mol: Chem.RWMol, depiction: Depiction, rng: Random) -> None:
    """Bracket a repeat unit, unless it would be a polymer or end at an attachment point."""
    if not (repeat := sample_repeat(depiction, rng)):
        return
    (first_inner, first_outer), (last_inner, last_outer) = repeat.bonds
    if branch := depiction.find_branch(first_outer, first_inner):
        unit_atoms = branch - (depiction.find_branch(last_inner, last_outer) or set())
    else:
        unit_atoms = {first_inner}  # a repeat unit in a ring is one atom
    outer_atoms, neighbours = (first_outer, last_outer), depiction.get_neighbours()
    has_open_ends = all(len(neighbours[i]) == 1 and not depiction.nodes[i].parts for i in outer_atoms)
    is_polymer = len(unit_atoms) > 1 and has_open_ends
    if not is_polymer and not any(depiction.nodes[index].attachment for index in outer_atoms):
        repeat_count = rng.choice("nnnmpx")
        depiction.repeats.append(repeat._replace(repeat_count=repeat_count))
        cxsmiles_features.add_repeat(mol, cxsmiles_features.Repeat(repeat_count, frozenset(unit_atoms)))


def add_variation(mol: Chem.RWMol, depiction: Depiction, rng: Random) -> None:
    """Bond a variable into a random ring, if that has five to seven atoms and a free position."""
    ring = rng.choice(depiction.rings)
    (name, markup), repeat_count = sample_variable(rng), rng.choice(("", "n", "m"))
    free_atoms = frozenset(index for index in ring if mol.GetAtomWithIdx(index).GetTotalNumHs())
    label = f"({markup})_{repeat_count}" if repeat_count else markup
    if 4 < len(ring) < 8 and free_atoms and add_position_variation(depiction, ring, [label], rng):
        inner, outer = mol.AddAtom(make_dummy_atom("")), mol.AddAtom(make_dummy_atom(name))
        mol.AddBond(inner, outer, Chem.BondType.SINGLE)
        cxsmiles_features.add_variation(mol, cxsmiles_features.Variation(inner, free_atoms))
        if repeat_count:
            cxsmiles_features.add_repeat(mol, cxsmiles_features.Repeat(repeat_count, frozenset([outer])))


def render_example(smiles: str, style_name: str, rng: Random) -> tuple[RenderedImage, str] | None:
    """Return the image and CXSMILES of a Markush structure based on `smiles`, or None if it is unsuitable."""
    style = replace(STYLES[style_name](rng), circles=False)
    layout = generate_layout(smiles, rng, max_atoms=MAX_ATOM_COUNT)
    if not layout or style.degradation is DegradationType.DECIMATED or re.search(r"[\[./\\]", smiles):
        return None
    mol, depiction = Chem.RWMol(Chem.MolFromSmiles(smiles)), build_depiction(layout, style, rng)
    add_variables(mol, depiction, rng)
    variables.sanitise_mol(mol)
    with variables.make_variables_distinct(mol):
        if any(stereo.type == Chem.StereoType.Bond_Double for stereo in Chem.FindPotentialStereo(mol)):
            return None  # the image would show a double bond's geometry that the label lacks
    if rng.random() < FEATURE_PROBABILITY:
        add_repeat(mol, depiction, rng)
    if depiction.rings and rng.random() < FEATURE_PROBABILITY:
        add_variation(mol, depiction, rng)
    variables.sanitise_mol(mol)
    if not variables.find_dummy_atoms(mol):
        return None
    return render_depiction(depiction, style, rng), to_cxsmiles(mol)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("molecules", type=Path, help="a SMILES file")
    parser.add_argument("output", type=Path, help="the labelled directory to create")
    parser.add_argument("--count", type=int, default=300, help="the number of images (default: 300)")
    parser.add_argument("--seed", type=int, default=0, help="the random seed")
    parser.add_argument("--styles", choices=("toolkit", "all"), default="toolkit", help="default: toolkit")
    arguments = parser.parse_args()
    molecules = [record.smiles for record in read_smiles_records(arguments.molecules)]
    (arguments.output / "images").mkdir(parents=True)
    rng, rows = Random(arguments.seed), []
    while len(rows) < arguments.count:
        if example := render_example(rng.choice(molecules), arguments.styles, rng):
            (image, cxsmiles), file_name = example, f"images/{len(rows) + 1:04}.png"
            cv2.imwrite(str(arguments.output / file_name), ~image.ink)
            rows.append((file_name, cxsmiles))
    with (arguments.output / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("file", "smiles"), *rows])


if __name__ == "__main__":
    main()
