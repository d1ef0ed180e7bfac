#!/usr/bin/env python3
"""Redraw the molecules of a labelled directory with RDKit and with Indigo (`pip install epam.indigo`).

    inkmol dataset molecules.smi -o dataset --count 5000
    python scripts/evaluation/make_toolkit_set.py dataset/test toolkits
    inkmol evaluate toolkits/indigo-markush

This writes four labelled directories: plain and Markush structures for each toolkit. Each toolkit computes
its own layout, and draws it with its default settings and size. The label is derived from that layout.
"""

import argparse
import sys
from collections import Counter
from contextlib import ExitStack, closing
from itertools import product
from pathlib import Path

from indigo import Indigo, IndigoException
from indigo.renderer import IndigoRenderer
from rdkit import Chem, rdBase
from rdkit.Chem.Draw import rdMolDraw2D

from inkmol.chem import export
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.chem.markush.variables import NAME_PROPERTY
from inkmol.dataset.examples import compute_molecule_key
from inkmol.dataset.labels import label_depiction
from inkmol.dataset.reader import read_labelled_directory
from inkmol.dataset.writer import DatasetWriter

ToolkitDrawing = tuple[
    bytes, Chem.Mol
]  # a PNG, and the molecule with the coordinates and wedges that it shows


def draw_with_rdkit(smiles: str) -> ToolkitDrawing:
    mol = rdMolDraw2D.PrepareMolForDrawing(parse_placeholder_smiles(smiles))
    canvas = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    canvas.drawOptions().prepareMolsBeforeDrawing = False
    canvas.drawOptions().includeMetadata = False  # otherwise the PNG would contain its own SMILES
    canvas.DrawMolecule(mol)
    canvas.FinishDrawing()
    return canvas.GetDrawingText(), mol


def draw_with_indigo(smiles: str) -> ToolkitDrawing:
    indigo = Indigo()
    renderer = IndigoRenderer(indigo)
    indigo.setOption("render-output-format", "png")
    indigo.setOption("render-background-color", 1.0, 1.0, 1.0)
    indigo.setOption("ignore-stereochemistry-errors", True)
    indigo.setOption("molfile-saving-mode", "2000")
    source_mol = parse_placeholder_smiles(smiles)
    Chem.Kekulize(source_mol, clearAromaticFlags=True)
    indigo_mol = indigo.loadMolecule(export.to_cxsmiles(source_mol))
    indigo_mol.layout()

    variable_names = {
        atom.index(): atom.symbol() for atom in indigo_mol.iterateAtoms() if atom.isPseudoatom()
    }
    png = bytes(renderer.renderToBuffer(indigo_mol))
    for index in variable_names:  # RDKit would parse some names as elements, and reject others
        indigo_mol.getAtom(index).resetAtom("*")
    mol = Chem.MolFromMolBlock(indigo_mol.molfile(), sanitize=False)
    Chem.ReapplyMolBlockWedging(mol)
    for index, name in variable_names.items():
        dummy_atom = Chem.Atom(0)
        dummy_atom.SetNoImplicit(True)
        dummy_atom.SetProp(NAME_PROPERTY, name)
        (mol := Chem.RWMol(mol)).ReplaceAtom(index, dummy_atom)
    return png, mol


TOOLKITS = {"rdkit": draw_with_rdkit, "indigo": draw_with_indigo}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("molecules", type=Path, help="a labelled directory, such as a test split")
    parser.add_argument("output", type=Path, help="the directory to create")
    arguments = parser.parse_args()
    if arguments.output.exists():
        parser.error(f"{arguments.output} already exists")
    try:
        examples = read_labelled_directory(arguments.molecules)
    except ValueError as error:
        parser.error(str(error))

    image_counts: Counter[str] = Counter()
    with ExitStack() as stack, rdBase.BlockLogs():
        writers = {
            name: stack.enter_context(closing(DatasetWriter(arguments.output / name)))
            for name in map("-".join, product(TOOLKITS, ("plain", "markush")))
        }
        for example, (toolkit, draw_molecule) in product(examples, TOOLKITS.items()):
            try:
                png, mol = draw_molecule(example.smiles)
            except IndigoException as error:
                print(f"{toolkit} cannot draw {example.smiles}: {error}", file=sys.stderr)
                continue
            label = label_depiction(mol)
            if label is None or compute_molecule_key(label.smiles) != compute_molecule_key(example.smiles):
                print(f"{toolkit} draws a different molecule for {example.smiles}", file=sys.stderr)
                continue
            name = f"{toolkit}-{'markush' if '*' in label.smiles else 'plain'}"
            writers[name].add_example(example.image.stem, png, label)
            image_counts[name] += 1
    for name, count in sorted(image_counts.items()):
        print(f"{arguments.output / name}: {count} images", file=sys.stderr)


if __name__ == "__main__":
    main()
