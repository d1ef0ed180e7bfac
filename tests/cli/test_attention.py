"""`inkmol evaluate --attention` with a tiny sequence model."""

import os
from pathlib import Path

import variants
from PIL import Image
from tiny_models import make_tiny_spec
from typer.testing import CliRunner

from inkmol.cli import app
from inkmol.core.issues import IssueCode
from inkmol.parallel.executor import InProcessExecutor
from inkmol.train.sequence.export import save_model


def test_attention_saves_maps_for_each_readable_image(scratch, monkeypatch):
    monkeypatch.setattr(
        "inkmol.parallel.workers.WorkerPool", lambda factory, *_, **__: InProcessExecutor(factory, 1)
    )
    monkeypatch.setattr(os, "environ", os.environ.copy())
    spec = make_tiny_spec("mpocsr-compact")
    save_model(spec.build_network(), spec, scratch, with_onnx=False)
    variants.draw_molecule("CCO", (200, 120)).save("a.png")
    Image.new("L", (50, 50), 255).save("blank.png")
    Path("labels.csv").write_text("file,smiles\nblank.png,C\na.png,CCO\n")
    options = "--model", ".", "--single", "--attention", "maps", "--gallery", "gallery.html"
    result = CliRunner().invoke(app, ["evaluate", ".", *options], catch_exceptions=False)
    assert result.exit_code == 0
    assert [path.name for path in Path("maps").iterdir()] == ["02-a.attention.png"]
    assert f"blank.png: no attention maps: {IssueCode.BLANK_IMAGE.template}" in result.stderr
