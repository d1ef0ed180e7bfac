#!/usr/bin/env python3
"""Score the compounds that `inkmol read` gives for whole documents against annotated ones."""

import argparse
import json
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from rdkit import Chem, RDLogger

from inkmol.core.table import stream_table

SKELETON_KEY_LENGTH = 14  # the first block of an InChIKey, which has no stereo
FOOTNOTE_MARK = re.compile("(?<![A-Z])[ᵃᵇᶜᵈᵉᶠᵍʰ]+")
DASH = re.compile(r"[\-\u2010-\u2015\u2212]+")


class Compound(NamedTuple):
    """An annotation, which has a `source`, or a prediction, which has a `status`."""

    page: int
    label: str
    smiles: str
    inchikey: str
    properties: dict[str, str]
    source: str
    status: str
    parent: str


def read_compounds(path: Path) -> dict[str, list[Compound]]:
    """Read the table at `path`, and group its rows by file name."""
    documents: dict[str, list[Compound]] = {}
    for _, row in stream_table(path, ("file", "page", "label", "smiles", "properties")):
        mol = Chem.MolFromSmiles(row["smiles"])
        compound = Compound(
            int(row["page"] or 0),
            row["label"],
            row["smiles"],
            Chem.MolToInchiKey(mol) if mol else "",
            json.loads(row["properties"] or "{}"),
            *(row.get(column, "") for column in ("source", "status", "parent")),
        )
        documents.setdefault(Path(row["file"]).name, []).append(compound)
    return documents


def normalise_text(text: str) -> str:
    """Remove spaces and footnote marks from `text`, and make its superscripts and dashes plain."""
    return DASH.sub("-", "".join(unicodedata.normalize("NFKC", FOOTNOTE_MARK.sub("", text)).split()))


def has_property(compounds: list[Compound], header: str, value: str) -> bool:
    """Return whether one of `compounds` has `value` under `header`."""
    properties = (item for compound in compounds for item in compound.properties.items())
    return any(
        list(map(normalise_text, item)) == [*map(normalise_text, (header, value))] for item in properties
    )


def check_recall(expected: list[Compound], predictions: list[Compound]) -> list[tuple[str, bool]]:
    """Return a (measure, is correct) pair for each distinct compound of `expected`, and print the misses."""
    keys = {prediction.inchikey for prediction in predictions}
    ok_keys = {prediction.inchikey for prediction in predictions if prediction.status == "ok"}
    skeletons = {key[:SKELETON_KEY_LENGTH] for key in keys}
    checks = []
    for key, compound in {compound.inchikey: compound for compound in expected}.items():
        measure = "recall of scheme intermediates" if compound.source == "scheme" else "recall"
        checks += [
            (measure, key in keys),
            (f"{measure}, without stereo", key[:SKELETON_KEY_LENGTH] in skeletons),
            (f"{measure}, as ok", key in ok_keys),
        ]
        if key not in keys:
            print(f"  missed: page {compound.page}, {compound.label}, {compound.smiles}")
    return checks


def check_enumeration(expected: list[Compound], predictions: list[Compound]) -> list[tuple[str, bool]]:
    """Return (measure, is correct) pairs for the enumerated `ok` rows, and print the wrong ones."""
    checks = []
    for row in (p for p in predictions if p.parent and p.status == "ok"):
        location = f"page {row.page}, {row.label}"
        annotations = [compound for compound in expected if compound.inchikey == row.inchikey]
        is_label_correct = any(compound.label == row.label for compound in annotations)
        checks += [("enumerated ok rows", bool(annotations)), ("their labels", is_label_correct)]
        if not is_label_correct:
            print(f"  wrong {'label' if annotations else 'structure'}: {location}, {row.smiles}")
        for header, value in row.properties.items():
            checks.append(("their property values", has_property(annotations, header, value)))
            if not checks[-1][1]:
                print(f"  wrong property: {location}, {header!r}: {value!r}")
        items = [item for c in annotations if c.page == row.page for item in c.properties.items()]
        checks += [("recall of their property values", has_property([row], *item)) for item in items]
    return checks


def print_scores(checks: list[tuple[str, bool]]) -> None:
    """Print the fraction of `checks` that is correct, for each measure."""
    counts = Counter(checks)
    for measure in sorted({measure for measure, _ in checks}):
        correct_count, total = counts[measure, True], counts[measure, True] + counts[measure, False]
        print(f"  {measure}: {correct_count} of {total}, {100 * correct_count / total:.1f}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("annotations", type=Path, help="benchmarks/compounds.tsv, or a table like it")
    parser.add_argument("predictions", type=Path, help="the CSV file that `inkmol read` wrote")
    arguments = parser.parse_args()
    RDLogger.DisableLog("rdApp.*")
    predictions, all_checks = read_compounds(arguments.predictions), []
    for name, expected in read_compounds(arguments.annotations).items():
        print(name)
        rows = predictions.get(name, [])
        checks = check_recall(expected, rows) + check_enumeration(expected, rows)
        print_scores(checks)
        all_checks += checks
    print("all documents")
    print_scores(all_checks)


if __name__ == "__main__":
    main()
