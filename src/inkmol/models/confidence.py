"""The confidence model: logistic regression on named features, with its coefficients in the manifest."""

import json
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

from inkmol.models.manifest import MANIFEST_FILE, find_model

MANIFEST_KEY = "confidence"

Features = dict[str, float]
Coefficients = dict[str, float]  # by feature name


class ConfidenceModel(NamedTuple):
    """The coefficients of two log odds: that a prediction is `misread`, and that it is `not_molecule`."""

    misread: Coefficients
    not_molecule: Coefficients


def predict_probability(coefficients: Coefficients, features: Features) -> float:
    """Return the probability that the error which `coefficients` model is absent, given `features`."""
    log_odds = sum(coefficients.get(name, 0.0) * value for name, value in features.items())
    return (1 - math.tanh(log_odds / 2)) / 2


def load_confidence_model(model: str | Path | None) -> ConfidenceModel:
    """Return the coefficients of the graph `model`, or the packaged ones if its manifest has none.

    Raises ValueError if they are malformed.
    """
    path = find_model(model).path / MANIFEST_FILE
    if (stored := json.loads(path.read_bytes()).get(MANIFEST_KEY)) is None and model is not None:
        return load_default_confidence_model()
    try:
        outputs = [
            {name: float(value) for name, value in stored[key].items()} for key in ConfidenceModel._fields
        ]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {MANIFEST_KEY!r} must hold coefficients by name") from error
    if not all(math.isfinite(value) for output in outputs for value in output.values()):
        raise ValueError(f"{path} is damaged: a coefficient in {MANIFEST_KEY!r} is not finite")
    return ConfidenceModel(*outputs)


@cache
def load_default_confidence_model() -> ConfidenceModel:
    return load_confidence_model(None)


def save_confidence_model(confidence_model: ConfidenceModel, directory: Path) -> None:
    """Store `confidence_model` in the manifest in `directory`, which is replaced atomically."""
    path = directory / MANIFEST_FILE
    manifest = json.loads(path.read_bytes()) | {MANIFEST_KEY: confidence_model._asdict()}
    (temporary_path := path.with_suffix(".tmp")).write_text(json.dumps(manifest, indent=2) + "\n")
    temporary_path.replace(path)
