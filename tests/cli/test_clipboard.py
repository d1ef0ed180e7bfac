"""`inkmol read --clipboard`, with a mock clipboard."""

from unittest.mock import Mock

import pytest
from fakes import ETHANOL, make_image, save_image
from typer.testing import CliRunner

from inkmol.cli import app

pytestmark = pytest.mark.usefixtures("fake_model")


def run_with_clipboard(monkeypatch, **behaviour):
    monkeypatch.setattr("PIL.ImageGrab.grabclipboard", Mock(**behaviour))
    return CliRunner().invoke(app, ["read", "--clipboard"], catch_exceptions=False)


def test_image_or_copied_file_is_read(monkeypatch):
    for content in (make_image(ETHANOL), [save_image("a.png")]):
        assert run_with_clipboard(monkeypatch, return_value=content).stdout == "CCO\n"


@pytest.mark.parametrize(
    ("behaviour", "expected"),
    [
        ({"return_value": None}, "the clipboard holds no image"),
        ({"side_effect": NotImplementedError("xclip is required")}, "not available: xclip is required"),
    ],
)
def test_empty_or_unavailable_clipboard_is_a_usage_error(monkeypatch, behaviour, expected):
    result = run_with_clipboard(monkeypatch, **behaviour)
    assert result.exit_code == 2 and expected in result.stderr
