"""Compares two InChIs layer by layer."""

LAYERS = ("formula", "connections", "hydrogens", "charge", "stereo", "isotopes")
LAYER_BY_PREFIX = {"c": "connections", "h": "hydrogens", "q": "charge", "p": "charge", "i": "isotopes"}
LAYER_BY_PREFIX |= dict.fromkeys("btms", "stereo")
NON_STANDARD_PREFIXES = ("f", "r")


def compare_layers(predicted_inchi: str, expected_inchi: str) -> tuple[bool | None, ...]:
    """Return whether `predicted_inchi` and `expected_inchi` agree in each of LAYERS; None if both lack it."""
    predicted, expected = _split_layers(predicted_inchi), _split_layers(expected_inchi)
    present = predicted.keys() | expected.keys()
    return tuple(predicted.get(name) == expected.get(name) if name in present else None for name in LAYERS)


def _split_layers(inchi: str) -> dict[str, list[str]]:
    layers: dict[str, list[str]] = {}
    for part in inchi.split("/")[1:] if inchi.startswith("InChI=") else ():
        if part.startswith(NON_STANDARD_PREFIXES):
            break
        # The isotopic layer has its own hydrogen and stereo sublayers.
        layer = "isotopes" if "isotopes" in layers else LAYER_BY_PREFIX.get(part[:1], "formula")
        layers.setdefault(layer, []).append(part)
    return layers
