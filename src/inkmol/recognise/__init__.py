"""Recognition: from a foreground image to a `Structure`.

Training imports parts of this package on machines without RDKit, so chemistry is imported on use.
"""

from inkmol.recognise.protocol import Recogniser
from inkmol.recognise.registry import Model, load_recogniser

__all__ = ["Model", "Recogniser", "load_recogniser"]
