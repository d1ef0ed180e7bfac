"""`inkmol read` in a subprocess that is killed, is interrupted or runs out of disk space."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import fakes
import openpyxl
import pytest
import variants
from documents import make_archive
from typer.testing import CliRunner

from inkmol.cli import app

COMMAND = [sys.executable, str(Path(fakes.__file__).with_name("fake_inkmol.py"))]
READ_ARGUMENTS = ["read", "in", "--single", "--jobs", "1", "-o"]
ROWS_BEFORE_BLOCKING_PAGE = 6


@pytest.fixture(autouse=True)
def input_directory(scratch, monkeypatch):
    monkeypatch.setenv("FAKE_GATE", str(scratch / "gate"))
    Path(fakes.save_image("in/a.png")).write_bytes(b"")
    tiff = Path(fakes.save_tiff("pages.tif", [*fakes.ANSWERS, fakes.BLOCKING, *fakes.ANSWERS])).read_bytes()
    png = variants.encode_image(fakes.make_image(fakes.ALANINE))
    Path("in/b.tar.gz").write_bytes(make_archive({"1.png": png, "2.tif": tiff, "3.png": png}, "gz"))
    fakes.save_image("in/c.png")


@pytest.fixture
def run_unblocked(request):
    """A function that unblocks the blocking page, and runs the command in the test's process."""

    def run_command(*arguments):
        Path("gate").touch()
        request.getfixturevalue("fake_model")
        return CliRunner().invoke(app, [*READ_ARGUMENTS, *arguments], catch_exceptions=False)

    return run_command


def start_until_blocked(output_name, rows_name, header_line_count):
    """Start the command, and return its process once all rows before the blocking page are written."""
    # A test run in the background ignores SIGINT, and its children would inherit that.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [*COMMAND, *READ_ARGUMENTS, output_name]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0)
    signal.signal(signal.SIGINT, previous_handler)
    fakes.wait_until(lambda: list(Path().glob("gate.*")))
    expected_line_count = header_line_count + ROWS_BEFORE_BLOCKING_PAGE
    fakes.wait_until(lambda: Path(rows_name).read_text().count("\n") == expected_line_count)
    return process


def test_resume_after_kill_neither_loses_nor_duplicates_rows(run_unblocked):
    with start_until_blocked("out.csv", "out.csv", 1) as process:
        command = [*COMMAND, *READ_ARGUMENTS, "out.csv", "--resume"]
        concurrent_run = subprocess.run(command, capture_output=True, text=True)
        process.kill()
        process.communicate()  # returns only after the worker, which inherits the pipe, has exited too
    assert concurrent_run.returncode == 2
    assert concurrent_run.stderr == "inkmol: another batch is writing out.csv\n"
    with Path("out.csv").open("a") as file:
        file.write("partial ro")
    assert "--resume" in run_unblocked("out.csv").stderr
    assert run_unblocked("out.csv", "--resume").exit_code == run_unblocked("expected.csv").exit_code == 1
    assert Path("out.csv").read_text() == Path("expected.csv").read_text()
    assert not Path("out.csv.resume").exists()


def test_full_disk_leaves_complete_rows_and_can_be_resumed(run_unblocked):
    Path("gate").touch()
    result = subprocess.run(
        [*COMMAND, *READ_ARGUMENTS, "out.sdf"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert result.returncode == 1
    assert "out.sdf: File too large; repeat the command with --resume" in result.stderr
    assert Path("out.sdf").read_text().endswith("$$$$\n")
    assert "Resuming after" in run_unblocked("out.sdf", "--resume").stderr
    run_unblocked("expected.sdf")
    assert Path("out.sdf").read_text() == Path("expected.sdf").read_text()


def test_sigint_builds_partial_report(run_unblocked):
    def count_rows():
        return sum(worksheet.max_row - 1 for worksheet in openpyxl.load_workbook("out.xlsx"))

    with start_until_blocked("out.xlsx", "out.xlsx.rows", 0) as process:
        os.killpg(process.pid, signal.SIGINT)
        _, stderr = process.communicate()
    assert (process.returncode, "Traceback" in stderr) == (130, False)
    # The signal can arrive between the write of the last row and its checkpoint.
    assert count_rows() in (ROWS_BEFORE_BLOCKING_PAGE - 1, ROWS_BEFORE_BLOCKING_PAGE)
    run_unblocked("out.xlsx", "--resume")
    assert count_rows() == 13
    assert [path.name for path in Path().glob("out.*")] == ["out.xlsx"]
