"""ONNX Runtime's telemetry writes a device ID and an upload queue under the home directory."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = str(Path(__file__).parents[1] / "examples" / "patent-scan.png")
ENTRY_POINTS = {
    "command": ["-m", "inkmol", "read", EXAMPLE],
    "workers": ["-m", "inkmol", "read", EXAMPLE, EXAMPLE, "--jobs", "2"],
    "library": ["-c", f"import inkmol; assert inkmol.read({EXAMPLE!r})[0].smiles"],
    "server": ["-c", "import inkmol.web.app"],
    "training": ["-c", "import inkmol.train.run, onnxruntime"],
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cache directory depends on the platform")
@pytest.mark.parametrize("arguments", ENTRY_POINTS.values(), ids=ENTRY_POINTS)
def test_entry_point_writes_no_telemetry_files(arguments, tmp_path):
    # An inherited variable such as CI could disable telemetry and hide a regression.
    environment = {"HOME": str(tmp_path), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    assert list(tmp_path.rglob("*onnxruntime*")) == []
