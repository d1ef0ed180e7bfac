"""The configuration of a sequence model, and the named presets."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import model_validator

from inkmol.nets.sequence.encoder_decoder import DecoderSpec, EncoderDecoder, EncoderSpec
from inkmol.recognise.sequence.notation.tokens import Tokeniser
from inkmol.recognise.sequence.reading_spec import ReadingSpec


class ModelSpec(ReadingSpec):
    """Everything that defines a sequence model except its weights.

    `imagenet_input` selects three channels with ImageNet's normalisation instead of one foreground channel.
    """

    imagenet_input: bool = False
    encoder: EncoderSpec
    decoder: DecoderSpec

    @model_validator(mode="before")
    @classmethod
    def _expand_preset(cls, data: Any) -> Any:
        return apply_preset(data) if isinstance(data, dict) else data

    def build_network(self) -> EncoderDecoder:
        """Return an untrained network. Raises ValueError if `framing.size` does not suit the encoder."""
        net = EncoderDecoder(
            self.encoder,
            self.decoder,
            len(Tokeniser(self.notation).tokens),
            size=(size := self.framing.size),
            imagenet_input=self.imagenet_input,
            skip_blank=self.skip_blank,
        )
        if size and size % net.encoder.stride:
            raise ValueError(f"framing.size={size} must be a multiple of the stride {net.encoder.stride}")
        return net


@cache
def load_presets() -> dict[str, dict[str, Any]]:
    """Return the tables of presets.toml by name."""
    return tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))


def apply_preset(table: dict[str, Any]) -> dict[str, Any]:
    """Merge `table` over the preset that its `preset` key names. Raises ValueError for an unknown name."""
    overrides = dict(table)
    if (name := overrides.pop("preset", None)) is None:
        return overrides
    if not isinstance(name, str) or name not in load_presets():
        raise ValueError(f"there is no preset {name!r}; choose one of {', '.join(load_presets())}")
    return merge_tables(apply_preset(load_presets()[name]), overrides)


def merge_tables(base: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Merge `overrides` into `base` recursively. A table with another `kind` or resize mode replaces it."""
    mode_changes = ("size", "bond_length"), ("bond_length", "size")
    changes_mode = any(base.get(old) and overrides.get(new) for old, new in mode_changes)
    if changes_mode or ("kind" in base and overrides.get("kind", base["kind"]) != base["kind"]):
        return overrides
    nested = (key for key in base if isinstance(base[key], dict) and isinstance(overrides.get(key), dict))
    return base | overrides | {key: merge_tables(base[key], overrides[key]) for key in nested}
