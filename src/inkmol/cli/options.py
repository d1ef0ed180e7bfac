"""The options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from inkmol.parallel.resources import SINGLE_THREADED_BLAS

MODEL_HELP = "default, mpocsr, icmdt or the directory of a trained model. Repeat it to fuse models."
INPUT_HELP = "Images, PDFs, Word and PowerPoint files, archives, directories, or - for standard input."
FROM_LIST_HELP = (
    "Additional inputs, one per line, or a table whose other columns are copied; - is standard input."
)

Model = Annotated[list[str] | None, Option("--model", metavar="M", help=MODEL_HELP)]
Abbreviations = Annotated[Path | None, Option(metavar="FILE", help="A table of additional abbreviations.")]
Single = Annotated[bool, Option("--single", help="Each image or page contains exactly one structure.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", metavar="N", min=1, help="Cores to use. Default: all.")]
Gpu = Annotated[bool, Option("--gpu", help="Run the networks on an NVIDIA GPU. Needs onnxruntime-gpu.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace OUT if it exists.")]
Seed = Annotated[int, Option(metavar="N", help="The random seed.")]

# The options of a batch.
Inputs = Annotated[list[str] | None, Argument(metavar="INPUT...", help=INPUT_HELP)]
Output = Annotated[Path | None, Option("--output", "-o", metavar="OUT", help="The file to write.")]
FromList = Annotated[str | None, Option(metavar="FILE", help=FROM_LIST_HELP)]
Clipboard = Annotated[bool, Option("--clipboard", help="Read the image on the clipboard.")]
Pages = Annotated[str | None, Option(metavar="LIST", help="Pages or slides, as in 1,3-5,9-")]
Password = Annotated[
    str | None, Option(metavar="TEXT", envvar="INKMOL_PASSWORD", help="For encrypted PDF and ZIP files.")
]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="The timeout for each page. Default: 300.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="The Dask scheduler to run on.")]
Resume = Annotated[bool, Option("--resume", help="Continue an unfinished OUT.")]


def limit_blas_threads() -> None:
    """Limit BLAS to one thread. Call this before importing NumPy, which starts a thread for every core."""
    os.environ.update(SINGLE_THREADED_BLAS)
