"""The settings of a sequence model's training run. Field names are config keys; docs/papers.md lists them."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, model_validator

from inkmol.core.settings import Settings
from inkmol.recognise.sequence.notation.tokens import Tokeniser
from inkmol.recognise.sequence.spec import ModelSpec
from inkmol.train.config import Config, ConfigPath, Fraction, LabelledDataConfig, StartFrom
from inkmol.train.sequence.losses import CrossEntropyLoss, Loss

StyleName = Literal["toolkit", "degraded", "all", "decimated", "patent", "indigo", "rdkit"]


class VariantConfig(Settings):
    """The probability of each change to a rendered molecule. The first four require `data.fresh_layouts`."""

    inchi_tautomer: Fraction = 0.0  # the tautomer that its InChI decodes to, as in ICMDT's data
    stereocentres: Fraction = 0.0  # every stereocentre gets a random configuration
    drawn_hydrogens: Fraction = 0.0  # the hydrogens of stereocentres are drawn
    isotopes: Fraction = 0.0
    crossed_bonds: Fraction = 0.0  # acyclic double bonds have unknown geometry
    level: Fraction = 0.0  # the long axis is near the horizontal, which also reduces the padding of a batch
    bent_bonds: Fraction = 0.0
    moved_wedges: Fraction = 0.0
    dense_variables: Fraction = 0.0  # up to a third of the atoms become variables with an index
    abbreviations: Fraction = 0.0  # in the styles "all" and "patent"
    captions: Fraction = 0.0  # in those styles


class SequenceDataConfig(LabelledDataConfig):
    """Without `molecules`, the image directories are all of the data; with it, `labelled_share` of it.

    `styles` is one name, or a table of weights by name.
    """

    markush_share: Fraction = 0.0
    styles: StyleName | Annotated[dict[StyleName, PositiveFloat], Field(min_length=1)] = "toolkit"
    fresh_layouts: bool = False  # lay out each sample anew from `molecules`, and ignore `layouts`
    variants: VariantConfig = VariantConfig()
    validation: tuple[ConfigPath, ...] = ()  # labelled directories; without any, 2% of the data is held out
    longer_than: NonNegativeInt = 0  # labels of up to this many characters are skipped

    @property
    def has_images(self) -> bool:
        return bool(self.labelled or self.unlabelled)


class AuxiliaryTrainingConfig(Settings):
    """Auxiliary losses and a curriculum for small models on rendered images. The papers use none of them."""

    attention: float = Field(default=0.0, ge=0)  # weight of the loss that directs two heads to the atoms
    atoms: float = Field(default=0.0, ge=0)  # weight of the loss that classifies each encoder token's atom
    names: float = Field(default=0.0, ge=0)  # weight of the part of that loss for the characters of an index
    topology: float = Field(default=0.0, ge=0)  # weight of the loss that classifies its wedge and ring count
    frozen_norms_after: NonNegativeInt = 0  # updates until BatchNorm uses fixed statistics; 0 for never
    first_atoms: int = Field(default=14, ge=2)  # the maximum atom count at step 0
    growing_steps: NonNegativeInt = 0  # the steps over which that count rises to `data.max_atoms`


class AugmentationConfig(Settings):
    rotation: float = Field(default=0.0, ge=0, le=180)  # the maximum angle in degrees, in either direction
    quarter_turns: Fraction = 0.0  # the probability per image, like `blur`, `noise` and `denoised_share`
    blur: Fraction = 0.0
    noise: Fraction = 0.0
    jitter: Fraction = 0.0  # the maximum relative change of brightness and contrast
    pepper: Fraction = 0.0  # the fraction of pixels set to black
    denoised_share: Fraction = 0.0
    shift: bool = False  # translate each batch by less than a token stride, anew at each replay
    noisy_labels: Fraction = 0.0  # the fraction of decoder inputs in which one element is replaced


class SequenceConfig(Config):
    start_from: StartFrom = "scratch"
    model: ModelSpec
    onnx: bool = True  # without its ONNX graphs, the model needs PyTorch to read
    data: SequenceDataConfig = SequenceDataConfig()
    loss: Loss = CrossEntropyLoss()
    aids: AuxiliaryTrainingConfig = AuxiliaryTrainingConfig()
    augment: AugmentationConfig = AugmentationConfig()

    @model_validator(mode="after")
    def _validate_data(self) -> Self:
        if self.model.drawing_order and (self.data.has_images or self.data.validation):
            raise ValueError("labelled directories have no drawing order: set model.drawing_order = false")
        if self.data.unlabelled and self.start_from == "scratch":
            raise ValueError('data.unlabelled requires a trained model in start_from, not "scratch"')
        return self

    def encode_label(self, text: str, tokeniser: Tokeniser) -> list[int] | None:
        """Return the tokens of `text`, or None if too short, too long or outside `tokeniser`'s vocabulary."""
        tokens = tokeniser.encode(text) if len(text) > self.data.longer_than else None
        return tokens if tokens and len(tokens) + 2 <= self.model.max_tokens else None  # with START and END
