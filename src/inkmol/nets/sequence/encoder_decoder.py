"""The complete image-to-text network."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor, nn

from inkmol.nets.sequence.backbones import TimmSpec
from inkmol.nets.sequence.lstm import LSTMSpec
from inkmol.nets.sequence.mpvit import MPViTSpec
from inkmol.nets.sequence.protocols import Memory, TokenSelection, select_foreground_tokens
from inkmol.nets.sequence.tnt import TNTSpec
from inkmol.nets.sequence.transformer import TransformerSpec

EncoderSpec = Annotated[MPViTSpec | TNTSpec | TimmSpec, Field(discriminator="kind")]
DecoderSpec = Annotated[TransformerSpec | LSTMSpec, Field(discriminator="kind")]

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class EncoderDecoder(nn.Module):
    """An encoder and a decoder. `size` is the side of its square inputs in pixels, or None if they vary.

    `imagenet_input` selects three channels with ImageNet's normalisation, and `skip_blank` omits the tokens
    of patches without foreground.
    """

    def __init__(
        self,
        encoder: EncoderSpec,
        decoder: DecoderSpec,
        vocabulary_size: int,
        *,
        size: int | None,
        imagenet_input: bool,
        skip_blank: bool,
    ) -> None:
        super().__init__()
        self.imagenet_input, self.skip_blank = imagenet_input, skip_blank
        self.encoder = encoder.build_encoder(3 if imagenet_input else 1, size)
        self.decoder = decoder.build_decoder(self.encoder.width, self.encoder.stride, vocabulary_size)

    def encode_images(self, ink: Tensor, token_count: int | None = None) -> Memory:
        """Normalise and encode `ink`: B × H × W bytes, with 0 for background.

        With `skip_blank`, any `token_count` is the number of tokens to keep of each image.
        """
        if not self.skip_blank:
            return self.encode_selection(ink, None)
        return self.encode_selection(ink, select_foreground_tokens(ink, self.encoder.stride, token_count))

    def encode_selection(self, ink: Tensor, selection: TokenSelection | None) -> Memory:
        """Normalise and encode `ink`, and keep the tokens of `selection`, or all of them."""
        pixels = ink[:, None] / 255
        if self.imagenet_input:
            mean, std = pixels.new_tensor((IMAGENET_MEAN, IMAGENET_STD))[..., None, None]
            pixels = (1 - pixels - mean) / std
        return self.encoder(pixels.contiguous(memory_format=torch.channels_last), selection)
