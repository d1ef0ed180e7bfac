"""Locates a model's directory by name or by path, and reads and writes its manifest."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from inkmol.models import layout_spec

FORMAT_VERSION = 1
PACKAGED_DIRECTORY = Path(__file__).parents[1] / "weights"
PACKAGED_NAMES = {"default": "graph", "mpocsr": "mpocsr", "icmdt": "icmdt"}
MANIFEST_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"


class ModelDirectory(NamedTuple):
    """A model's `path`, and the `name` and `spec` of its manifest. Only a sequence model has a `spec`."""

    path: Path
    name: str
    spec: dict[str, Any] | None

    @property
    def family(self) -> Literal["graph", "layout-segmentation", "sequence"]:
        """Inferred from the contents, since a format-1 manifest does not store it."""
        if self.spec:
            return "sequence"
        return "layout-segmentation" if (self.path / layout_spec.NETWORK_FILE).exists() else "graph"


def find_model(model: str | Path | None) -> ModelDirectory:
    """Locate `model`: a packaged name (None is "default"), a directory, or any file in one.

    Raises ValueError if the manifest is missing, malformed or of an unknown format.
    """
    packaged_name = PACKAGED_NAMES.get(str(model or "default")) if not isinstance(model, Path) else None
    path = PACKAGED_DIRECTORY / packaged_name if packaged_name else Path(model or "")
    directory = path.parent if path.is_file() else path
    try:
        manifest = json.loads((directory / MANIFEST_FILE).read_bytes())
        version, name = manifest["format"], str(manifest.get("name", directory.name))
    except (OSError, ValueError, KeyError, TypeError) as error:
        choices = f"{', '.join(PACKAGED_NAMES)} or the output directory of a finished `inkmol train`"
        raise ValueError(f"{path} is not a model: expected {choices}") from error
    if version != FORMAT_VERSION:
        raise ValueError(f"the model in {directory} has format {version}; expected format {FORMAT_VERSION}")
    return ModelDirectory(directory, name, manifest.get("spec"))


@contextmanager
def stage_model(directory: Path, name_prefix: str, spec: dict[str, Any] | None = None) -> Iterator[Path]:
    """Yield a temporary directory for a model's files, then move them to `directory`, the manifest last.

    The manifest stores `spec`, and a name that consists of `name_prefix` and a hash of WEIGHTS_FILE.
    """
    with tempfile.TemporaryDirectory(dir=directory) as temporary_directory:
        yield (staging := Path(temporary_directory))
        files = list(staging.iterdir())
        with (staging / WEIGHTS_FILE).open("rb") as file:
            name = f"{name_prefix}-{hashlib.file_digest(file, 'sha256').hexdigest()[:8]}"
        manifest = {"format": FORMAT_VERSION, "name": name} | ({"spec": spec} if spec else {})
        (staging / MANIFEST_FILE).write_text(json.dumps(manifest, indent=2) + "\n")
        for path in (*files, staging / MANIFEST_FILE):
            path.replace(directory / path.name)
