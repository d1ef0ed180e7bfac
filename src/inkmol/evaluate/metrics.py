"""Compares one prediction with its label."""

from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from rdkit import DataStructs
from rdkit.Chem import rdFingerprintGenerator

from inkmol.chem.comparison import ComparisonKeys, comparison_keys, parse_smiles
from inkmol.evaluate.inchi_layers import compare_layers
from inkmol.evaluate.text_metrics import compute_rouge_l, count_bleu_ngrams

EMPTY_KEYS = ComparisonKeys("", "", "", "", frozenset())


class MatchResult(NamedTuple):
    """The metrics of one prediction, as defined in docs/evaluation.md.

    `levenshtein` is between the InChIs. `is_ok` says that the prediction had the status `ok`. `tanimoto` is
    None without a predicted molecule. `layers` is the result of `compare_layers`. `is_markush` describes the
    label, and `length` is that of the label's `named` SMILES.
    """

    exact: bool
    strict: bool
    graph: bool
    valid: bool
    levenshtein: int
    is_ok: bool
    named: bool
    tanimoto: float | None
    rouge_l: float
    bleu_counts: tuple[int, ...]
    layers: tuple[bool | None, ...]
    is_markush: bool
    length: int


def judge(smiles: str, truth: ComparisonKeys, *, is_ok: bool = False) -> MatchResult:
    """Compare the predicted `smiles` with the ground `truth`; `is_ok` says that its status was `ok`.

    Variable names may be in brackets or in CXSMILES. An empty or invalid `smiles` fails every metric.
    """
    has_unnamed = "*" in truth.named  # then a predicted name that the label lacks is not an error
    keys = comparison_keys(smiles, truth.names if has_unnamed else None) or EMPTY_KEYS
    is_valid = keys is not EMPTY_KEYS
    return MatchResult(
        exact=keys.exact == truth.exact,
        strict=keys.strict == truth.strict,
        graph=keys.graph == truth.graph,
        valid=is_valid,
        levenshtein=Levenshtein.distance(keys.exact, truth.exact),
        is_ok=is_ok,
        named=(keys.named, keys.names, keys.generic) == (truth.named, truth.names, truth.generic),
        tanimoto=_compute_tanimoto(keys.strict, truth.strict) if is_valid else None,
        rouge_l=compute_rouge_l(keys.named, truth.named),
        bleu_counts=count_bleu_ngrams(keys.named, truth.named),
        layers=compare_layers(keys.exact, truth.exact),
        is_markush=has_unnamed or bool(truth.names),
        length=len(truth.named),
    )


def _compute_tanimoto(predicted_smiles: str, expected_smiles: str) -> float | None:
    if predicted_smiles == expected_smiles:
        return 1.0
    mols = parse_smiles(predicted_smiles), parse_smiles(expected_smiles)
    if None in mols:  # RDKit cannot always parse its own canonical SMILES
        return None
    predicted, expected = map(rdFingerprintGenerator.GetRDKitFPGenerator().GetFingerprint, mols)
    # Molecules without bonds have empty fingerprints, which does not make them similar.
    return float(DataStructs.TanimotoSimilarity(predicted, expected)) if predicted.GetNumOnBits() else 0.0
