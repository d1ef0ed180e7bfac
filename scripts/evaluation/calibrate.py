#!/usr/bin/env python3
"""Fit a graph model's confidence model, store it in its model.json, and plot its reliability curve.

The samples are labelled directories, rendered molecules, small marks, and figures without a molecule. The
printed table and the curve are cross-validated: a document's confidences come from a fit without it.
"""

import argparse
import io
import pickle
import re
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

import numpy as np
from count_false_positives import FIGURE_TYPES, FONTS, Rng, sample_text
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import RegularPolygon
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from inkmol import Reader, Structure
from inkmol.chem import OK_CONFIDENCE, Abbreviations
from inkmol.chem.comparison import comparison_keys
from inkmol.chem.structure import MAX_CONFIDENCE_WITH_WARNING
from inkmol.core.issues import IssueCode, Severity
from inkmol.core.table import read_table
from inkmol.dataset.reader import Example, stream_examples
from inkmol.extract.false_positives import MIN_MOLECULE_PROBABILITY
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.models.confidence import ConfidenceModel, Features, predict_probability, save_confidence_model
from inkmol.models.manifest import find_model
from inkmol.models.runtime import RuntimeOptions
from inkmol.recognise.graph.confidence.features import compute_drawing_features, compute_log_odds
from inkmol.recognise.graph.network import GraphNetwork
from inkmol.recognise.graph.recogniser import GraphRecogniser
from inkmol.render.layout_generation import generate_layout
from inkmol.render.picture import render_molecule
from inkmol.train.graph.confidence import (
    MIN_MISREAD_COEFFICIENTS,
    Sample,
    fit_coefficients,
    iter_judged_predictions,
)

REPOSITORY = Path(__file__).parents[2]
FOLD_COUNT, PRECISION = 5, 0.3
BIN_EDGES = (0, 0.3, 0.501, 0.7, 0.8, 0.9, 0.95, 0.98, 1.001)
# A patent, a paper's figure, or else the whole file name.
DOCUMENT_PATTERN = re.compile(r"US(?:RE)?\d+|^\d{4,10}(?=_)|.*")
SETS_WITHOUT_STEREO = ("journal", "journal-markush", "chempix", "usan")
UNLISTED_FAULT_PROBABILITIES = {"journal": 0.05, "journal-markush": 0.05}  # for a set without listed faults
RENDERED, SMALL_MARKS, NEGATIVES = "rendered", "small marks", "no molecule"
# Small molecules are common in schemes, but rare in labelled sets.
SMALL_MOLECULES = """CCO CC=O CC(C)=O CC(=O)Cl CC#N CCBr C=CC C=CC=C CCCC CC(C)C C1CC1 C1CCC1 C1CCCC1 C1CCCCC1
    CC1CCCCC1 C1=CCCCC1 c1ccccc1 C1CO1 C1CCOC1 ClCCl CS(C)=O NCCO CC(=O)O CCCCCC CO CN""".split()
MARKED_GROUPS = "[O] [O] [S] [O]O [O]N(C) [CH2] [O-] [O-]C(=O) [S-] * *O *N I".split()
MARKED_SKELETONS = "C1CCCCC1 Cc1ccco1 c1ccc(Cl)cc1 CC(C)C CCC#N C(C)C(=O)OC c1cccc2ccccc12".split()


class Outcome(NamedTuple):
    """A prediction for the image `name`. `is_fitted` is false if its label is listed as faulty.

    `drawing_features` is empty if no bond was found. `is_capped` means `uncertain` at any confidence.
    """

    set_name: str
    name: str
    sample: Sample
    drawing_features: Features
    is_capped: bool
    is_fitted: bool = True

    @classmethod
    def from_structure(cls, set_name: str, name: str, structure: Structure, sample: Sample) -> Self:
        features = (
            compute_drawing_features(structure) if structure.drawing and structure.drawing.bonds else {}
        )
        codes = [issue.code for issue in structure.issues]
        is_capped = IssueCode.UNEXPLAINED_INK in codes or any(c.severity >= Severity.WARNING for c in codes)
        return cls(set_name, name, sample, features, is_capped)

    @property
    def fold(self) -> int:
        return zlib.crc32(DOCUMENT_PATTERN.search(self.name)[0].encode()) % FOLD_COUNT


class RecordingRecogniser(GraphRecogniser):
    """Records in `calls` the structure and the features of every crop that the page pipeline recognises."""

    calls: list[tuple[Structure, Features]]

    def recognise_with_features(
        self, pyramid: ImagePyramid, *, is_upright: bool
    ) -> tuple[Structure, Features]:
        self.calls.append(super().recognise_with_features(pyramid, is_upright=is_upright))
        return self.calls[-1]


@cache
def load_reader(model: Path) -> Reader:
    return Reader(RecordingRecogniser(GraphNetwork(model, RuntimeOptions()), Abbreviations.load()))


def read_best_structure(reader: Reader, image: Path | bytes) -> tuple[Structure, Features]:
    """Return the most confident structure in `image`, and the features of its confidence."""
    structure = max(reader.read(image, drawn_only=True), key=lambda structure: structure.confidence)
    features = {s.uncapped_confidence: features for s, features in reader.recogniser.calls}
    return structure, features.get(structure.uncapped_confidence, {})


def read_example(reader: Reader, set_name: str, example: Example) -> Iterator[Outcome]:
    """Yield the outcome for the most confident structure in the image of `example`."""
    structure, features = read_best_structure(reader, example.image)
    key = "graph" if set_name in SETS_WITHOUT_STEREO else "exact"
    keys = comparison_keys(structure.smiles)
    is_error = not keys or getattr(keys, key) != getattr(example.get_label_keys(), key)
    sample = Sample(features, is_error)
    yield Outcome.from_structure(set_name, example.image.name, structure, sample)


def read_rendered(reader: Reader, seed: int, smiles: str) -> Iterator[Outcome]:
    rng = Random(seed)
    images = [render_molecule(layout, rng)] if (layout := generate_layout(smiles, rng)) else []
    for structure, sample in iter_judged_predictions(reader.recogniser, images, rng):
        yield Outcome.from_structure(RENDERED, str(seed), structure, sample)


def read_small_marks(reader: Reader, seed: int) -> Iterator[Outcome]:
    """Yield the outcome for a small RDKit drawing with a dot, a sign or a star, which real sets lack."""
    rng, drawer = Random(seed), rdMolDraw2D.MolDraw2DCairo(-1, -1)
    mol = Chem.MolFromSmiles(rng.choice(MARKED_GROUPS) + rng.choice(MARKED_SKELETONS))
    options = drawer.drawOptions()
    options.scalingFactor = rng.uniform(13, 40)
    options.fixedFontSize = round(max(9, options.scalingFactor * rng.uniform(0.45, 0.85)))
    options.bondLineWidth, options.padding = rng.uniform(1, 2), 0.08
    options.useBWAtomPalette()
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, mol)
    drawer.FinishDrawing()
    structure, features = read_best_structure(reader, drawer.GetDrawingText())
    sample = Sample(features, structure.smiles != Chem.MolToSmiles(mol))
    yield Outcome.from_structure(SMALL_MARKS, str(seed), structure, sample)


def draw_logo(axes: Axes, rng: Rng) -> None:
    polygon = RegularPolygon((0.1, 0.5), rng.integers(3, 9), radius=0.09, orientation=rng.uniform(0, 2))
    polygon.set(fill=False, linewidth=rng.uniform(1, 4), color=rng.random(3) * 0.6)
    axes.add_patch(polygon)
    name = sample_text(rng, 10).title()
    axes.text(0.23, 0.5, name, va="center", size=rng.uniform(12, 26), family=rng.choice(FONTS))
    axes.set_aspect("equal")
    axes.axis("off")


def read_negative(reader: Reader, seed: int) -> Iterator[Outcome]:
    """Yield an outcome for each crop of a figure without a molecule in which bonds were recognised."""
    rng, figure_types = np.random.default_rng(seed), (*FIGURE_TYPES, draw_logo)
    figure = Figure((rng.uniform(3, 6), rng.uniform(2.2, 4.5)))
    figure_types[seed % len(figure_types)](figure.subplots(), rng)
    figure.savefig(file := io.BytesIO(), dpi=rng.uniform(70, 170), bbox_inches="tight", format="png")
    reader.read(file.getvalue())
    for structure, features in reader.recogniser.calls:
        if structure.drawing and structure.drawing.bonds:
            yield Outcome.from_structure(NEGATIVES, str(seed), structure, Sample(features, is_error=True))


def run_job(model: Path, job: partial[Iterator[Outcome]]) -> list[Outcome]:
    (reader := load_reader(model)).recogniser.calls = []
    return list(job(reader))


def collect_outcomes(model: Path, directories: list[Path], count: int, jobs: int | None) -> list[Outcome]:
    """Read `count` images of each of `directories`, and fewer generated ones, in `jobs` processes."""
    rng, tasks, molecules = Random(0), [], []
    for directory in directories:
        examples = list(stream_examples(directory))
        examples = rng.sample(examples, min(count, len(examples)))
        tasks += [partial(read_example, set_name=directory.name, example=example) for example in examples]
        molecules += [example.smiles for example in examples]
    molecules = rng.choices(molecules, k=count // 3) + rng.choices(SMALL_MOLECULES, k=count // 2)
    tasks += [partial(read_rendered, seed=seed, smiles=smiles) for seed, smiles in enumerate(molecules)]
    tasks += [partial(read_small_marks, seed=seed) for seed in range(count // 2)]
    tasks += [partial(read_negative, seed=seed) for seed in range(count // 3)]
    with ProcessPoolExecutor(jobs) as pool:
        return [outcome for job in pool.map(partial(run_job, model), tasks, chunksize=8) for outcome in job]


def mark_label_faults(outcomes: list[Outcome], path: Path) -> Iterator[Outcome]:
    """Exclude the faulty labels that the table at `path` lists, and allow for those that it does not list."""
    faults = {(row["set"], Path(row["file"]).name) for _, row in read_table(path, ("set", "file"))}
    listed_sets = {set_name for set_name, _ in faults}
    for outcome in outcomes:
        probability = UNLISTED_FAULT_PROBABILITIES.get(outcome.set_name, 0.0)
        sample = outcome.sample._replace(
            fault_probability=probability * (outcome.set_name not in listed_sets)
        )
        yield outcome._replace(sample=sample, is_fitted=(outcome.set_name, outcome.name) not in faults)


def predict_confidence(model: ConfidenceModel, outcome: Outcome) -> float:
    """Return the confidence that `model` gives to `outcome`, before any warning caps it."""
    return predict_probability(model.misread, features) if (features := outcome.sample.features) else 0.0


def compute_molecule_features(model: ConfidenceModel, outcome: Outcome) -> Features:
    return outcome.drawing_features | {"confidence": compute_log_odds(predict_confidence(model, outcome))}


def fit_model(outcomes: list[Outcome]) -> ConfidenceModel:
    """Fit `misread` on the molecules, and then `not_molecule`, which has the confidence as a feature."""
    samples = [o.sample for o in outcomes if o.is_fitted and o.sample.features and o.set_name != NEGATIVES]
    model = ConfidenceModel(fit_coefficients(samples, {}, PRECISION, MIN_MISREAD_COEFFICIENTS), {})
    drawn = (outcome for outcome in outcomes if outcome.drawing_features)
    samples = [Sample(compute_molecule_features(model, o), o.set_name == NEGATIVES) for o in drawn]
    return model._replace(not_molecule=fit_coefficients(samples, {}, PRECISION, {}))


def report_cross_validation(outcomes: list[Outcome], plot_path: Path) -> None:
    """Print the cross-validated percentages for each set, and save the curve of the labelled sets.

    `right` and `ok_right` exclude the listed `faults`. `dropped` counts the predicted false positives.
    """
    models = [fit_model([o for o in outcomes if o.fold != fold]) for fold in range(FOLD_COUNT)]
    rows = []
    for outcome in outcomes:
        model = models[outcome.fold]
        confidence = min(
            predict_confidence(model, outcome), MAX_CONFIDENCE_WITH_WARNING if outcome.is_capped else 1
        )
        features = compute_molecule_features(model, outcome)
        probability = predict_probability(model.not_molecule, features) if outcome.drawing_features else 1.0
        rows.append(
            (outcome.set_name, confidence, probability, not outcome.sample.is_error, outcome.is_fitted)
        )
    set_names, confidences, probabilities, is_right, is_fitted = map(np.array, zip(*rows, strict=True))
    is_ok = confidences >= OK_CONFIDENCE
    print(f"{'set':16} count  faults  right  ok_share  ok_right  dropped")
    for name in dict.fromkeys(set_names):
        mask = set_names == name
        ok_right = is_right[mask & is_fitted & is_ok].sum() / max((mask & is_fitted & is_ok).sum(), 1)
        dropped_count = (probabilities[mask] < MIN_MOLECULE_PROBABILITY).sum()
        print(
            f"{name:16} {mask.sum():5} {(mask & ~is_fitted).sum():7} {is_right[mask & is_fitted].mean():6.1%}"
            f" {is_ok[mask].mean():9.1%} {ok_right:9.1%} {dropped_count:8}"
        )
    is_plotted = is_fitted & ~np.isin(set_names, (RENDERED, SMALL_MARKS, NEGATIVES))
    report_reliability(confidences[is_plotted], is_right[is_plotted], plot_path)


def report_reliability(confidences: np.ndarray, is_correct: np.ndarray, plot_path: Path) -> None:
    """Print the accuracy in each bin of `confidences`, and save the curve to `plot_path`."""
    bin_indices = np.digitize(confidences, BIN_EDGES)
    masks = [bin_indices == index for index in np.unique(bin_indices)]
    bins = [(confidences[mask].mean(), is_correct[mask].mean(), mask.sum()) for mask in masks]
    for confidence, accuracy, count in bins:
        print(f"{count:6} predictions: confidence {confidence:.3f}, accuracy {accuracy:.3f}")
    means, accuracies, counts = np.array(bins).T
    print(f"expected calibration error: {np.average(abs(means - accuracies), weights=counts):.4f}")
    axes = (figure := Figure(figsize=(4.2, 4), layout="constrained")).subplots()
    axes.plot((0, 1), (0, 1), ":", color="grey")
    margins = 1.96 * np.sqrt(accuracies * (1 - accuracies) / counts)
    axes.errorbar(means, accuracies, margins, fmt="o-", markersize=4)
    axes.set(xlabel="confidence", ylabel="accuracy, with its 95% interval", xlim=(0, 1.01), ylim=(0, 1.01))
    figure.savefig(plot_path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path, help="labelled directories")
    parser.add_argument("--model", help="the model to fit (default: the packaged one)")
    parser.add_argument("--count", type=int, default=600, help="images for each directory (default: 600)")
    parser.add_argument("--faults", type=Path, default=REPOSITORY / "benchmarks/label-faults.csv")
    parser.add_argument("--curve", type=Path, default=REPOSITORY / "docs/reliability.png", help="the plot")
    parser.add_argument("--cache", type=Path, help="a file that stores the predictions; reused if it exists")
    parser.add_argument("--jobs", type=int, help="the number of cores (default: all)")
    arguments = parser.parse_args()
    directory = find_model(arguments.model).path
    if arguments.cache and arguments.cache.exists():
        outcomes = pickle.loads(arguments.cache.read_bytes())
    else:
        outcomes = collect_outcomes(directory, arguments.directories, arguments.count, arguments.jobs)
        if arguments.cache:
            arguments.cache.write_bytes(pickle.dumps(outcomes))
    outcomes = list(mark_label_faults(outcomes, arguments.faults))
    save_confidence_model(fit_model(outcomes), directory)
    report_cross_validation(outcomes, arguments.curve)


if __name__ == "__main__":
    main()
