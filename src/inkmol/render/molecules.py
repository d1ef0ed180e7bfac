"""Sources of molecules to render: SMILES files, or fragments joined at random."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from inkmol.chem.smiles_files import read_smiles_records

MAX_SMILES_PER_FILE = 2_000_000

# In these SMILES templates, {} is an optional substituent, and 7, 8 and 9 are ring-closure labels.
RINGS = """
    c7c{}cc{}cc7 c7ccc{}cc7 c7c{}c{}cc{}c7 c7ccnc{}c7 c7nc{}cc{}n7 c7cc{}sc7 c7oc{}nn7 c7nc{}cs7 n7cc{}cn7
    c7c[nH]c8cc{}ccc78 c7ccc8nc{}ccc8c7 c7nc8cc{}ccc8o7 n7cnc8c{}ncnc78 c7nn[nH]n7 C7CC7 C7CC{}C7 C7CC{}CC7
    C7CCC{}CC7 N7CCN{}CC7 N7CCOCC7 N7CCC{}C7=O C7=CC{}CCC7 N7CCCC{}CC7 [C@@H]7CC[C@H]{}N7
    [C@@H]7O[C@H](CO)[C@@H](O)[C@H]{}[C@H]7O C7CCC8C9CCC{}C9(C)CCC8C7
""".split()
LINKERS = """
    C CC CCC C{} C{}{} O N N{} S C(=O) C(=O)N NC(=O) C(=O)O OC(=O)N S(=O)(=O) NS(=O)(=O) /C=C/C C#C C=N
    [C@H](C) [C@@H](O) [C@H](N)C(=O)N OCCO P(=O)(O)O [Si](C)(C) [N+](C)(C) C(=S)N
""".split()
END_GROUPS = """
    C C C CC O O N F F Cl Cl Br I OC C#N C(F)(F)F [N+](=O)[O-] C(=O)O C(=O)[O-] C(C)(C)C C=O B(O)O S
""".split()
CAGES = """
    C7{}C8CC9CC7CC{}(C8)C9 C78CC9CC(C7)CC{}(C8)C9 C78CC9CC(C7)C{}C(C8)C9 C7{}CC8CCC7C8 C7{}C{}C8C=CC7C8
    C7{}CN8CCC7CC8 C7{}{}CN8CCC7CC8 C7{}CC8CCC(C7)N8{} C7{}C{}C8CCC7O8 C78CCC{}(CC7)CC8 C78CC{}(C7)C8
    C7{}CC8CCC7(C)C8(C)C N7{}CC8CC7CN8{} C7{}CC8CCCC(C7)N8{} C7{}CC8CC(C7C)C8(C)C C7{}CCC{}CC7
    C7{}OC{}C(O)C(O)C7O N78CCN(CC7)CC8 C7{}C8c9ccccc9C7CC8 C7{}CC8CCC7CC8
""".split()
# Motifs that are rare in data sets: alkynes, allenes, small rings and chains of heteroatoms.
CARBON_MOTIFS = """
    C C C C({}) C({}) C({})({}) C#C C#C C=C C({})=C C=C=C C({})=C=C C(=C) C1CC1 C1({})CC1 C1C({})C1 C1=CC1
    C1CC({})C1 C1=CC({})C1 C1CCC({})C1 C1=CCC({})C1 C1CCC(=C=C)CC1
""".split()
HETEROATOM_MOTIFS = """
    O O N N({}) S P({}) P P(=O)({}) P(=S)({}) S(=O) S(=O)(=O) N=N P=N C(=O) C(F)(F) [Si]({})({}) B({})
    [N+]({})({}) N1CC1 N1CC({})C1 C1OC1 C1({})NC1 N1SC1 P1OC({})O1 N1N=C1 C1({})COC1 C1(N=N1) [Ge]({})({})
    [Al]({}) [I+]
""".split()
CARBON_MOTIF_ENDS = "C C C CC C#C C#C C=C C=C=C C(C)(C)C C2CC2".split()
HETEROATOM_MOTIF_ENDS = "F F Cl Cl Br I O N S P [2H] C#N N=C=O N=C=S [O-] [NH3+]".split()


class FileSample(NamedTuple):
    """At most MAX_SMILES_PER_FILE of a file's SMILES, and the number of records in the whole file."""

    smiles: list[str]
    record_count: int


def sample_smiles(sources: Sequence[Path], rng: Random) -> Iterator[str]:
    """Yield random SMILES endlessly from `sources`, which are as for `load_file_samples`.

    A file's weight is the square root of its record count, so that a small file of unusual molecules counts.
    """
    samples = load_file_samples(sources)
    weights = [sample.record_count**0.5 for sample in samples]
    while True:
        yield rng.choice(rng.choices(samples, weights)[0].smiles)


def load_file_samples(sources: Sequence[Path]) -> list[FileSample]:
    """Sample each SMILES file, plain or gzipped, that `sources` names directly or by its directory.

    Raises ValueError if the files contain no SMILES.
    """
    path_lists = (sorted(source.glob("*.smi*")) if source.is_dir() else [source] for source in sources)
    samples = [_sample_file(path) for paths in path_lists for path in paths]
    if not any(sample.smiles for sample in samples):
        raise ValueError(f"no SMILES in {', '.join(map(str, sources))}")
    return samples


def _sample_file(path: Path) -> FileSample:
    """Use reservoir sampling, so that every record is equally likely to be kept."""
    reservoir: list[str] = []
    rng, record_count = Random(0), 0
    for record_count, record in enumerate(read_smiles_records(path), 1):
        if record_count <= MAX_SMILES_PER_FILE:
            reservoir.append(record.smiles)
        elif (index := rng.randrange(record_count)) < MAX_SMILES_PER_FILE:
            reservoir[index] = record.smiles
    return FileSample(reservoir, record_count)


def generate_smiles(rng: Random) -> Iterator[str]:
    """Yield random drug-like SMILES endlessly, so that training needs no data. A few are invalid."""
    while True:
        prefix = rng.choice(("C", "Cl", "O", "N", "CO", ""))
        yield prefix + _expand_template(rng.choice(RINGS), rng, 3, _iter_ring_labels())


def generate_cage(rng: Random) -> str:
    """Return the SMILES of a random ring system, usually bridged, with substituents."""
    return _expand_template(rng.choice(CAGES), rng, 1, _iter_ring_labels())


def generate_motif_smiles(rng: Random) -> str:
    """Return the SMILES of a small molecule made of one to four rare motifs. Some are invalid."""
    motifs, ends = CARBON_MOTIFS, CARBON_MOTIF_ENDS
    if rng.random() < 0.55:
        motifs, ends = motifs + HETEROATOM_MOTIFS * 2, ends + HETEROATOM_MOTIF_ENDS
    template = rng.choice(("C", "CC", "C#C", "C=C", "C=C=C")) + "".join(
        rng.choices(motifs, k=rng.randint(1, 4))
    )
    return template.format(*rng.choices(ends, k=template.count("{}"))) + rng.choice(ends)


def _iter_ring_labels() -> Iterator[str]:
    return (f"%{number}" for number in itertools.cycle(range(10, 100)))


def _expand_template(template: str, rng: Random, depth: int, ring_labels: Iterator[str]) -> str:
    """Fill `template` with new `ring_labels` and with substituents nested at most `depth` deep."""

    def sample_substituent() -> str:
        if rng.random() < 0.25:
            return ""
        if depth == 0 or rng.random() < 0.3:
            return f"({rng.choice(END_GROUPS)})"
        linkers = "".join(rng.choices(LINKERS, k=rng.randint(0, 2)))
        fragment = rng.choice(rng.choice((RINGS, RINGS, END_GROUPS)))
        return f"({_expand_template(linkers + fragment, rng, depth - 1, ring_labels)})"

    template = template.translate({ord(digit): next(ring_labels) for digit in "789"})
    return template.format(*(sample_substituent() for _ in range(template.count("{}"))))
