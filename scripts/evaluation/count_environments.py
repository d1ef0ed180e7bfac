#!/usr/bin/env python3
"""Count the fraction of molecules that contain each atom environment, and write the packaged table."""

import argparse
import gzip
import itertools
import json
from collections import Counter
from pathlib import Path

from inkmol.chem.comparison import parse_smiles
from inkmol.recognise.graph.confidence.plausibility import FREQUENCIES_PATH, find_environments

MIN_MOLECULE_COUNT = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="gzipped files with one SMILES on each line")
    parser.add_argument("--step", type=int, default=12, help="read one line in STEP (default: 12)")
    arguments = parser.parse_args()
    counts, molecule_count = Counter[str](), 0
    for path in arguments.files:
        with gzip.open(path, "rt") as file:
            for mol in filter(None, map(parse_smiles, itertools.islice(file, 0, None, arguments.step))):
                counts.update(find_environments(mol).keys())
                molecule_count += 1
    frequent = ((key, count) for key, count in counts.most_common() if count >= MIN_MOLECULE_COUNT)
    frequencies = {key: float(f"{count / molecule_count:.2g}") for key, count in frequent}
    FREQUENCIES_PATH.write_text(json.dumps(frequencies, indent=0) + "\n")
    print(f"{len(frequencies)} environments in {molecule_count} molecules")


if __name__ == "__main__":
    main()
