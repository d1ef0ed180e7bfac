"""Turn images of molecules into SMILES, InChI and molfiles."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inkmol.batch import Batch
    from inkmol.chem import Status, Structure
    from inkmol.chem.reaction import Reaction
    from inkmol.core.geometry import Box
    from inkmol.reader import Reader, read, read_reactions
    from inkmol.write.dataframe import to_dataframe

    __version__: str

__all__ = [
    "Batch",
    "Box",
    "Reaction",
    "Reader",
    "Status",
    "Structure",
    "__version__",
    "read",
    "read_reactions",
    "to_dataframe",
]

# ONNX Runtime reads this variable when it is imported; its API switch takes effect too late to prevent a
# device ID and an upload queue. Every entry point and worker imports this module first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that `--help` and the light modules do not wait for RDKit and ONNX Runtime.
_EXPORT_MODULES = {
    "Batch": "batch",
    "Box": "core.geometry",
    "Reaction": "chem.reaction",
    "Reader": "reader",
    "Status": "chem",
    "Structure": "chem",
    "read": "reader",
    "read_reactions": "reader",
    "to_dataframe": "write.dataframe",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in _EXPORT_MODULES:
        return getattr(import_module(f"{__name__}.{_EXPORT_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
