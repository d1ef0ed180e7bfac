"""A document gives the same rows in Python, in workers, on a cluster, and after resuming at any page."""

import json
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

import fakes
import pytest
import scripted_document
from distributed import LocalCluster
from scripted_document import PAGES, ScriptedRecogniser
from typer.testing import CliRunner

from inkmol import Batch, Reader
from inkmol.cli import app
from inkmol.write.record import to_full_record

FILE_NAME = "paper.tif"
MODES = {"structures": (False, False), "unique": (True, False), "reactions": (False, True)}


@pytest.fixture(autouse=True)
def document(scratch, monkeypatch):
    monkeypatch.setattr("inkmol.extract.pipeline.PagePipeline.process_page", scripted_document.process_page)
    fakes.save_tiff(FILE_NAME, [300] * len(PAGES))


def read_results(unique=False, reactions=False, **options):
    reader = Reader(fakes.FakeRecogniser())
    return (
        reader.read_reactions(FILE_NAME, **options)
        if reactions
        else reader.read(FILE_NAME, unique=unique, **options)
    )


def load_records(text):
    return list(map(json.loads, text.splitlines()))


def test_continued_table_is_enumerated_with_crop_of_its_scaffold():
    scaffold, *structures = read_results()
    compounds = [structure for structure in structures if structure.parent]
    assert [(s.page, s.label, s.parent) for s in compounds[1::2]] == [
        (1, "1b", "1.1"),
        (2, "1d", "1.1"),
        (3, "1f", "1.1"),
    ]
    assert scaffold.crop.size == (88, 64) and {s.crop_png for s in compounds} == {scaffold.crop_png}


@pytest.mark.parametrize("options", [{"drawn_only": True}, {"pages": "3-"}, {"pages": "2"}])
def test_nothing_is_enumerated_on_request_or_without_scaffold(options):
    assert not any(structure.parent for structure in read_results(**options))


def test_unique_merges_enumerated_and_drawn_compound():
    (aldehyde,) = [s for s in read_results(unique=True) if s.smiles == "O=Cc1ccccc1"]
    assert (aldehyde.label, aldehyde.pages, aldehyde.properties["Ki"]) == ("1e; 3", (3, 5), ">10")


def test_reaction_resolves_number_from_earlier_page():
    (reaction,) = read_results(reactions=True)
    assert (reaction.file, reaction.page, reaction.reactants[0].smiles) == (FILE_NAME, 5, "OCc1ccccc1")
    assert reaction.crop.width > 250


@pytest.mark.parametrize("page_count", range(1, len(PAGES) + 2))
@pytest.mark.parametrize(("unique", "reactions"), MODES.values(), ids=MODES)
def test_resumed_batch_equals_python(fake_model, unique, reactions, page_count):
    batch, path = Batch([FILE_NAME] * 2, unique=unique), Path("out.jsonl")
    run = batch.open_output(path, None, resume=False, overwrite=False, reactions=reactions)
    with pytest.raises(KeyboardInterrupt), run as (_, pages):
        list(islice(pages, page_count))
        raise KeyboardInterrupt
    progress = batch.write(path, resume=True, reactions=reactions)
    expected = list(map(to_full_record, read_results(unique, reactions))) * 2
    assert load_records(path.read_text()) == expected
    assert (progress.files, progress.pages, progress.statuses.total()) == (2, 2 * len(PAGES), len(expected))


@pytest.mark.parametrize("uses_cluster", [False, True], ids=["workers", "cluster"])
def test_parallel_batch_equals_python(uses_cluster):
    addresses = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    cluster = (
        LocalCluster(n_workers=1, threads_per_worker=2, processes=False, protocol="tcp://", **addresses)
        if uses_cluster
        else nullcontext()
    )
    with cluster:
        scheduler = cluster.scheduler_address if uses_cluster else None
        batch = Batch(FILE_NAME, model=ScriptedRecogniser(), jobs=2, scheduler=scheduler)
        results = batch.reactions() if uses_cluster else batch.structures()
        assert list(results) == read_results(reactions=uses_cluster)


def test_reactions_command_reports_failed_file_and_file_without_reaction(fake_model):
    arguments = ["reactions", FILE_NAME, fakes.save_image("a.png"), "missing.png", "--format", "jsonl"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    _, without_reaction, failed = load_records(result.stdout)
    assert (without_reaction["message"], failed["status"], result.exit_code) == (
        "no reaction was found",
        "error",
        1,
    )


def test_single_cannot_read_reactions():
    with pytest.raises(ValueError, match="single"):
        Reader(fakes.FakeRecogniser(), single=True).read_reactions(FILE_NAME)
    with pytest.raises(ValueError, match="single"):
        Batch(FILE_NAME, single=True).reactions()


def test_resume_rejects_other_command(fake_model):
    run = Batch(FILE_NAME).open_output(Path("out.csv"), None, resume=False, overwrite=False)
    with pytest.raises(KeyboardInterrupt), run:
        raise KeyboardInterrupt
    with pytest.raises(ValueError, match="the command or --unique changed"):
        Batch(FILE_NAME).write("out.csv", resume=True, reactions=True)


def test_failed_document_stage_gives_error_row(fake_model, monkeypatch):
    monkeypatch.setattr("inkmol.extract.reactions.extract_reactions", lambda *_: 1 / 0)
    (failed,) = Batch(FILE_NAME).reactions()
    assert (failed.file, failed.status, "ZeroDivisionError" in failed.message) == (FILE_NAME, "error", True)
