"""Runs a reader on labelled examples and scores each prediction."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import reduce

from rdkit import Chem

from inkmol.chem import Status, Structure, export
from inkmol.core.issues import describe_error
from inkmol.dataset.reader import Example
from inkmol.evaluate.metrics import MatchResult, judge
from inkmol.parallel.executor import Executor, Task, TaskFailure
from inkmol.parallel.ordering import run_in_order
from inkmol.reader import Reader, make_error_result


@dataclass(frozen=True)
class Outcome:
    """The prediction for `example`. `smiles` joins all `structures`, as CXSMILES if they have variables."""

    example: Example
    structures: list[Structure]
    smiles: str
    verdict: MatchResult

    @property
    def confidence(self) -> float:
        return min(structure.confidence for structure in self.structures)


def read_example(reader: Reader, example: Example) -> Outcome:
    """Read the image of `example` with `reader`, and score the result. An exception counts as a mismatch."""
    try:
        structures = reader.read(example.image, drawn_only=True)
    except Exception as error:  # one image must not abort an evaluation
        structures = [make_error_result(describe_error(error), str(example.image), 1, reader.name)]
    return _score_structures(example, structures)


def read_examples(executor: Executor, examples: Iterable[Example]) -> Generator[Outcome, None, None]:
    """Run `read_example` for `examples` on `executor`, in order. A crash or timeout is a mismatch."""
    tasks = ((example, Task(read_example, (example,)), None) for example in examples)
    with closing(run_in_order(executor, tasks)) as results:
        for example, outcome in results:
            if isinstance(outcome, TaskFailure):
                error_result = make_error_result(outcome.reason, str(example.image), 1, executor.state_name)
                outcome = _score_structures(example, [error_result])
            yield outcome


def _score_structures(example: Example, structures: list[Structure]) -> Outcome:
    smiles = _join_smiles([structure for structure in structures if structure.smiles])
    is_ok = all(structure.status is Status.OK for structure in structures)
    return Outcome(example, structures, smiles, judge(smiles, example.get_label_keys(), is_ok=is_ok))


def _join_smiles(structures: list[Structure]) -> str:
    if len(structures) > 1 and any("*" in structure.smiles for structure in structures):
        mols = (Chem.Mol(structure.packed_mol) for structure in structures)
        return export.to_cxsmiles(reduce(Chem.CombineMols, mols))  # CXSMILES cannot be concatenated
    return ".".join(structure.cxsmiles for structure in structures)
