"""The part of a sequence model's spec that reading needs. It does not depend on PyTorch."""

from typing import Any, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from inkmol.core.settings import Settings
from inkmol.recognise.sequence.notation.tokens import Notation
from inkmol.recognise.sequence.resize import ResizeConfig


class DecodingConfig(Settings):
    """How an image is decoded, and how its candidates vote.

    Attributes:
        beams: The beam width.
        min_ratio: A hypothesis with less than this fraction of the best one's probability is dropped.
        turns: The number of successive quarter turns that are decoded.
        vote: "plain" is ICMDT's vote, which a fusion uses if all of its models have it.
        calibration: The intercept and slope that map the log odds of a confidence to those of being right
            where the default reader differs. The default is cautious.
    """

    beams: int = Field(default=1, ge=1, le=64)
    min_ratio: float = Field(default=0.0, ge=0, lt=1)
    turns: int = Field(default=1, ge=1, le=4)
    vote: Literal["weighted", "plain"] = "weighted"
    calibration: tuple[FiniteFloat, FiniteFloat] = (-3.0, 0.2)


class ReadingSpec(Settings):
    """A sequence model's input and output.

    With `drawing_order`, atoms are written in the order of the drawing, and not canonically. `max_tokens`
    includes the start and end tokens. `skip_blank` omits the image tokens that are only background.
    """

    notation: Notation
    drawing_order: bool = False
    max_tokens: int = Field(gt=2, le=2000)
    skip_blank: bool = False
    framing: ResizeConfig
    reading: DecodingConfig = DecodingConfig()

    @classmethod
    def from_manifest(cls, spec: dict[str, Any]) -> Self:
        """Validate the keys of a manifest's `spec` that reading needs. Raises ValueError."""
        return cls.model_validate({key: spec[key] for key in cls.model_fields if key in spec})

    @model_validator(mode="after")
    def _validate_notation(self) -> Self:
        if self.notation == "inchi-inline" and not self.drawing_order:
            raise ValueError('notation="inchi-inline" requires drawing_order=true')
        return self

    @property
    def output_format(self) -> tuple[Notation, bool]:
        """Models with the same output format can decode jointly."""
        return self.notation, self.drawing_order
