"""Loads labelled directories as images with drawings, which are the graph model's training targets."""

import itertools
import logging
import multiprocessing
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

from inkmol.chem import Abbreviations, assemble
from inkmol.chem.comparison import comparison_keys, parse_smiles
from inkmol.core.arrays import Ink
from inkmol.core.drawing import BondKind, Drawing
from inkmol.core.geometry import AffineTransform
from inkmol.dataset.reader import Example, read_labelled_directory
from inkmol.imaging.pyramid import rotate_sample
from inkmol.load import Page
from inkmol.models.runtime import RuntimeOptions
from inkmol.recognise.graph.network import GraphNetwork
from inkmol.recognise.graph.recogniser import GraphRecogniser
from inkmol.render.picture import RenderedImage
from inkmol.train.images import load_first_page

MAX_BOND_LENGTH_PX = 64.0  # larger images are shrunk, to save memory
CHUNK_SIZE = 32  # images per task of a worker, which loads the model for each task
# A SMILES cannot confirm these bonds, and labels often write a wavy attachment mark as carbon atoms.
UNVERIFIABLE_BOND_KINDS = (BondKind.WAVY, BondKind.DASHED)

log = logging.getLogger(__name__)


class LabelledImageLoader:
    """Loads labelled images with their drawings, in `worker_count` extra processes if that is above 1.

    A row without a drawing file gets a model's prediction, if that or a close alternative matches the label.
    The other rows accumulate in `unmatched`, for a later model.
    """

    def __init__(self, worker_count: int = 0) -> None:
        self._worker_count = worker_count
        self.unmatched: list[Example] = []

    def load_directory(self, directory: Path, model: Path) -> list[RenderedImage]:
        """Return the images in `directory` that have a drawing file, or that `model` matches to their labels.

        Raises ValueError for an unreadable image, an invalid drawing, or a directory with no usable row.
        """
        examples = read_labelled_directory(directory)
        log.info("Matching the %d images in %s to their labels", len(examples), directory)
        images, unmatched = self._match_examples(examples, model)
        if unmatched:
            if not images:
                raise ValueError(f"no prediction in {directory} matches its label: add drawings/NAME.json")
            names = ", ".join(example.image.name for example in unmatched[:10])
            suffix = ", ..." if len(unmatched) > 10 else ""
            log.info(
                "Skipped %d images whose label no prediction matches: %s%s", len(unmatched), names, suffix
            )
        self.unmatched += unmatched
        return images

    def retry_unmatched(self, model: Path) -> list[RenderedImage]:
        """Return the images of `unmatched` that `model` matches to their labels, and remove them from it."""
        images, self.unmatched = self._match_examples(self.unmatched, model)
        log.info("Self-training matched %d more images; %d remain", len(images), len(self.unmatched))
        return images

    def _match_examples(
        self, examples: Sequence[Example], model: Path
    ) -> tuple[list[RenderedImage], list[Example]]:
        """Return the images of `examples` that have a drawing, and the examples that have none."""
        if self._worker_count > 1:
            chunks = itertools.batched(examples, CHUNK_SIZE)
            with ProcessPoolExecutor(self._worker_count, multiprocessing.get_context("spawn")) as pool:
                matches = list(itertools.chain(*pool.map(_load_examples, chunks, itertools.repeat(model))))
        else:
            matches = _load_examples(examples, model)
        unmatched = [example for example, image in zip(examples, matches, strict=True) if image is None]
        return list(filter(None, matches)), unmatched


def load_labelled_images(
    directories: Sequence[Path], model: Path, loader: LabelledImageLoader | None = None
) -> list[RenderedImage]:
    """Return the result of `load_directory` for all `directories`, using `loader` or else a new one."""
    loader = loader or LabelledImageLoader()
    return [image for directory in directories for image in loader.load_directory(directory, model)]


def _load_examples(examples: Sequence[Example], model: Path) -> list[RenderedImage | None]:
    recogniser = GraphRecogniser(GraphNetwork(model, RuntimeOptions()), Abbreviations.load())
    return [_load_example(example, recogniser) for example in examples]


def _load_example(example: Example, recogniser: GraphRecogniser) -> RenderedImage | None:
    page = load_first_page(example.image)
    if example.drawing:
        return make_training_image(page.ink, _read_drawing(example.drawing, example, page))
    if match := recogniser.find_drawing(page.ink, _make_label_distance(example)):
        drawing, quarter_turns = match
        if not any(bond.kind in UNVERIFIABLE_BOND_KINDS for bond in drawing.bonds):
            return make_training_image(*rotate_sample(page.ink, drawing, -quarter_turns))
    return None


def make_training_image(ink: Ink, drawing: Drawing) -> RenderedImage | None:
    """Return `ink` with `drawing`, shrunk to at most MAX_BOND_LENGTH_PX, or None if it has no bond length."""
    if not (bond_length := drawing.compute_bond_length()):
        return None
    return RenderedImage(ink, drawing, bond_length).rescale_sample(min(MAX_BOND_LENGTH_PX, bond_length))


def _read_drawing(path: Path, example: Example, page: Page) -> Drawing:
    """Read the drawing in `path`, check it against `example`, and return it in the pixels of `page.ink`."""
    try:
        drawing = Drawing.from_json(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    (scale_x, scale_y), name = page.ink_scale, example.image.name
    width, height = round(page.ink.shape[1] / scale_x), round(page.ink.shape[0] / scale_y)
    if not all(0 <= point.x <= width and 0 <= point.y <= height for point in drawing.points):
        raise ValueError(f"{path} has points outside {name}, which is {width} × {height} px")
    assembly = assemble(drawing, Abbreviations.load())
    # A drawing with an issue, such as a user-defined abbreviation, cannot be compared with its label.
    if assembly.mol is not None and not assembly.issues:
        keys = comparison_keys(Chem.MolToSmiles(assembly.mol))
        if keys and keys.graph != example.get_label_keys().graph:
            raise ValueError(f"{path} draws {keys.strict}, but the label of {name} is {example.smiles}")
    return drawing.transform_points(AffineTransform.from_scale(scale_x, scale_y))


def _make_label_distance(example: Example) -> Callable[[Chem.Mol], float]:
    """Return a function: 0 for the label's molecule, else 1 + the count of differing atom environments."""
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=1, includeChirality=True)

    def count_environments(mol: Chem.Mol) -> Counter[int]:
        return Counter(generator.GetSparseCountFingerprint(mol).GetNonzeroElements())

    expected, label_keys = count_environments(parse_smiles(example.smiles)), example.get_label_keys()

    def compute_distance(mol: Chem.Mol) -> float:
        keys = comparison_keys(Chem.MolToSmiles(mol))
        if keys and keys.exact == label_keys.exact:
            return 0
        actual = count_environments(mol)
        return 1 + (actual - expected).total() + (expected - actual).total()

    return compute_distance
