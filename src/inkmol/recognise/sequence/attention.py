"""Visualises the cross-attention of a sequence model for each token that it generates."""

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont

from inkmol.core.arrays import Ink
from inkmol.models.runtime import RuntimeOptions
from inkmol.recognise.sequence.model import TorchNetwork
from inkmol.recognise.sequence.notation.tokens import END, START
from inkmol.recognise.sequence.recogniser import SequenceRecogniser
from inkmol.recognise.sequence.resize import stack_images

COLUMN_COUNT = 8
CAPTION_HEIGHT_PX = 20
HIGHLIGHT_RGB = np.array([255, 140, 0])
ALL_HEADS = 1000  # a head count that exceeds that of any decoder


@torch.inference_mode()
def render_attention_sheet(recogniser: SequenceRecogniser, ink: Ink) -> Image.Image:
    """Render a panel for each token that greedy decoding of `ink` gives, tinted by the attention.

    The attention is the mean over the heads of the last decoder layer of `recogniser`. Raises
    UnreadableImageError.
    """
    network = TorchNetwork(recogniser.directory, RuntimeOptions())  # the ONNX graphs output no attention
    inputs, stride = recogniser.prepare_inputs(ink, 1), network.net.encoder.stride
    memory, ((hypothesis,),) = network.encode_inputs(inputs), recogniser.search_beams(inputs, 1)
    decoder_input = torch.tensor([[START, *hypothesis.tokens]])
    attention = network.net.decoder(memory, decoder_input, ALL_HEADS).attention[0, -1].exp().mean(0)
    image = 255 - stack_images(inputs, stride)[0]
    columns, rows = (memory.positions[0] // stride).long().numpy().T
    has_position = rows >= 0  # a class token has none
    token_ids = [*hypothesis.tokens, END][: len(hypothesis.log_probabilities)]
    width, height = image.shape[1] + 4, image.shape[0] + CAPTION_HEIGHT_PX
    sheet = Image.new("RGB", (COLUMN_COUNT * width, -(-len(token_ids) // COLUMN_COUNT) * height), "white")
    for index, (token_id, weights) in enumerate(zip(token_ids, attention.numpy(), strict=False)):
        grid = np.zeros([side // stride for side in image.shape], np.float32)
        grid[rows[has_position], columns[has_position]] = weights[has_position]
        heatmap = cv2.resize(grid / max(float(grid.max()), 1e-9), image.shape[::-1])[..., None]
        panel = image[..., None] * (1 - heatmap + heatmap * HIGHLIGHT_RGB / 255)
        x, y = index % COLUMN_COUNT * width, index // COLUMN_COUNT * height
        sheet.paste(Image.fromarray(panel.astype(np.uint8)), (x, y + CAPTION_HEIGHT_PX))
        caption = f"{index + 1}:  {recogniser.tokeniser.tokens[token_id]}"
        ImageDraw.Draw(sheet).text((x + 4, y + 3), caption, "navy", ImageFont.load_default(14))
    return sheet
