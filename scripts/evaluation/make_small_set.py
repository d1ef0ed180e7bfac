#!/usr/bin/env python3
"""Redraw the small single-fragment molecules of a labelled directory with RDKit, at 300 × 300 px."""

import argparse
import csv
from pathlib import Path

from filter_unseen import filter_unseen
from rdkit import Chem
from rdkit.Chem import Draw

from inkmol.dataset.reader import stream_examples

MAX_HEAVY_ATOM_COUNT = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a labelled directory")
    parser.add_argument("output", type=Path, help="the labelled directory to create")
    parser.add_argument("training", type=Path, help="a SMILES file of the molecules to exclude")
    arguments = parser.parse_args()
    examples = [
        example
        for example in stream_examples(arguments.source)
        if "." not in example.smiles
        and Chem.MolFromSmiles(example.smiles).GetNumHeavyAtoms() <= MAX_HEAVY_ATOM_COUNT
    ]
    unseen_smiles = set(filter_unseen([example.smiles for example in examples], arguments.training))
    (arguments.output / "images").mkdir(parents=True)
    with (arguments.output / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(("file", "smiles", "inchi"))
        for example in (example for example in examples if example.smiles in unseen_smiles):
            name = f"{example.image.stem}.png"
            image = Draw.MolToImage(Chem.MolFromSmiles(example.smiles), (300, 300))
            image.save(arguments.output / "images" / name)
            writer.writerow((name, example.smiles, example.inchi))


if __name__ == "__main__":
    main()
