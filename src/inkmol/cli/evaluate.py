"""The `inkmol evaluate` command."""

import importlib.util
import json
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from inkmol.cli import options, terminal
from inkmol.cli.progress import track_progress
from inkmol.cli.terminal import EXIT_FAILURE, EXIT_USAGE, exit_on_error, exit_with_error, print_message

if TYPE_CHECKING:
    from inkmol.dataset.reader import Example
    from inkmol.evaluate import MatchResult, MismatchCollector, ModelScores, Scores
    from inkmol.parallel.executor import Executor
    from inkmol.recognise.sequence.recogniser import SequenceRecogniser

SUMMARY_METRICS = ("exact", "named", "valid", "tanimoto", "bleu", "rouge_l", "levenshtein")
MAX_ATTENTION_IMAGES = 20


def run_command(
    directory: Annotated[
        Path, Argument(metavar="DATA", help="A directory with labels.csv, or with Kaggle's train_labels.csv.")
    ],
    model: options.Model = None,
    compare: Annotated[
        list[str] | None, Option(metavar="M", help="Also score model M, and test the difference. Repeatable.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Score only the first N images.")] = None,
    abbreviations: options.Abbreviations = None,
    single: options.Single = False,
    jobs: options.Jobs = None,
    gpu: options.Gpu = False,
    gallery: Annotated[
        Path | None, Option(metavar="PATH", help="The HTML gallery to write. Default: DATA-misses.html.")
    ] = None,
    attention: Annotated[
        Path | None,
        Option(metavar="DIR", help=f"Save attention maps of the first {MAX_ATTENTION_IMAGES} images."),
    ] = None,
) -> None:
    """Score a model on a labelled directory, and write a gallery of the mismatches."""
    options.limit_blas_threads()
    from inkmol.dataset.reader import stream_examples
    from inkmol.evaluate import MismatchCollector, compare_runs, is_gallery, write_gallery
    from inkmol.parallel.workers import WorkerPool, resolve_worker_count
    from inkmol.reader import Reader

    def iter_examples(check_labels: bool = False) -> Iterator["Example"]:
        return islice(stream_examples(directory, check_labels=check_labels), limit)

    with exit_on_error(EXIT_USAGE):
        # Validate in a separate pass, so that an invalid row cannot abort a long run near its end.
        count = sum(1 for _ in track_progress(iter_examples(check_labels=True), limit, "Checking labels"))
        gallery = gallery or _get_default_gallery_path(directory)
        if gallery.is_dir() or (gallery.is_file() and not is_gallery(gallery)):
            exit_with_error(f"{gallery} exists and is not a gallery; choose another path with --gallery")
        create_reader = partial(Reader, abbreviations=abbreviations, single=single, gpu=gpu)
        create_pool = partial(WorkerPool, worker_count=resolve_worker_count(jobs), initial_worker_count=count)
        for other_model in compare or ():
            create_reader(other_model)  # fail on an invalid model before any scoring starts
        sequence_model = attention and _require_sequence_model(create_reader(model).recogniser)
        executor = create_pool(partial(create_reader, model))
        for output_directory in filter(None, (gallery.parent, attention)):
            output_directory.mkdir(parents=True, exist_ok=True)

    mismatches = MismatchCollector()
    with exit_on_error(EXIT_FAILURE):
        results = [_score_model(executor, iter_examples(), count, mismatches)]
        for other_model in compare or ():
            executor = create_pool(partial(create_reader, other_model))
            results.append(_score_model(executor, iter_examples(), count, None))
        model_scores, error_counts = zip(*results, strict=True)
        scores = compare_runs(model_scores) if compare else model_scores[0].scores
        echo(json.dumps(scores))
        write_gallery(gallery, directory.resolve().name, scores, mismatches)
        if sequence_model and attention:
            _save_attention_maps(sequence_model, islice(iter_examples(), MAX_ATTENTION_IMAGES), attention)
    if compare:
        _print_comparison(scores)
    print_message(f"{mismatches.count} of {count} mismatched; see {gallery}")
    if any(error_counts):
        raise Exit(EXIT_FAILURE)


def _score_model(
    executor: "Executor", examples: Iterable["Example"], count: int, mismatches: "MismatchCollector | None"
) -> tuple["ModelScores", int]:
    """Return the scores of the executor's model on `count` `examples`, and the number of `error` results."""
    from inkmol.chem import Status
    from inkmol.evaluate import ModelScores, read_examples, summarise

    edit_distances, error_count = array("I"), 0

    def iter_match_results() -> Iterator["MatchResult"]:
        nonlocal error_count
        for outcome in track_progress(outcomes, count, "Reading"):
            if mismatches is not None:
                mismatches.add_result(outcome)
            for structure in outcome.structures:
                if structure.status is Status.ERROR:
                    error_count += 1
                    terminal.print_status(structure.file, structure.page, structure.status, structure.message)
            edit_distances.append(outcome.verdict.levenshtein)
            yield outcome.verdict

    with closing(executor), closing(read_examples(executor, examples)) as outcomes:
        scores = summarise(iter_match_results())
    return ModelScores(executor.state_name, scores, edit_distances), error_count


def _require_sequence_model(recogniser: object) -> "SequenceRecogniser":
    from inkmol.recognise.sequence.recogniser import SequenceRecogniser

    if isinstance(recogniser, SequenceRecogniser):
        if not importlib.util.find_spec("torch"):
            raise ValueError("--attention requires torch: run pip install '.[train]'")
        return recogniser
    raise ValueError("--attention needs exactly one sequence model, such as --model mpocsr")


def _save_attention_maps(model: "SequenceRecogniser", examples: Iterable["Example"], directory: Path) -> None:
    from inkmol.load import LoadError, load_pages
    from inkmol.recognise.sequence.attention import render_attention_sheet
    from inkmol.recognise.sequence.recogniser import UnreadableImageError

    for ordinal, example in enumerate(examples, 1):
        try:
            sheet = render_attention_sheet(model, next(load_pages(example.image)).ink)
        except (LoadError, UnreadableImageError) as error:
            print_message(f"{example.image}: no attention maps: {error.args[-1]}")
        else:
            sheet.save(directory / f"{ordinal:02}-{example.image.stem}.attention.png")


def _print_comparison(scores: "Scores") -> None:
    test = scores["friedman"]
    for model_scores, rank in zip([scores, *scores["compared"]], test["mean_ranks"], strict=True):
        metrics = ", ".join(f"{key} {model_scores[key]}" for key in SUMMARY_METRICS if key in model_scores)
        print_message(f"{model_scores['model']}: {metrics}, mean rank {rank}")
    print_message(f"Friedman test on levenshtein: statistic {test['statistic']}, p = {test['p_value']}")


def _get_default_gallery_path(directory: Path) -> Path:
    """Return a path in the working directory, or a temporary one if that is inside the data `directory`."""
    file_name = f"{directory.resolve().name}-misses.html"
    is_inside_data = Path.cwd().is_relative_to(directory.resolve())
    return Path(tempfile.mkdtemp(prefix="inkmol-") if is_inside_data else "", file_name)
