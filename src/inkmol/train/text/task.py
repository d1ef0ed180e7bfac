"""The text-line network's config, loss and export."""

from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn
from torch.export import Dim
from torch.nn import functional as F

from inkmol.core.settings import Settings
from inkmol.models import text_spec as spec
from inkmol.nets.text import TextNet
from inkmol.render.text_lines.fonts import find_font_families
from inkmol.render.typeset import FONT_DIRECTORY
from inkmol.train.auxiliary import export_network, initialise_network
from inkmol.train.config import Config, ConfigPath
from inkmol.train.task import Batch, to_network_input
from inkmol.train.text.batches import TextBatches


class TextDataConfig(Settings):
    fonts: tuple[ConfigPath, ...] = (FONT_DIRECTORY,)  # directories; repeat one to sample it more often
    words: tuple[ConfigPath, ...] = ()  # text files, whose alphabetic words are the vocabulary of prose


class TextConfig(Config):
    model: Literal["text"]
    data: TextDataConfig = TextDataConfig()  # type: ignore[assignment]


class TextObjective(nn.Module):
    """Connectionist temporal classification over every pair of a character and a style."""

    def __init__(self, network: TextNet) -> None:
        super().__init__()
        self.net = network

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Return the loss per character of `batch`, and the mean probability of its lines."""
        logits = self.net(to_network_input(batch["ink"])).float().transpose(0, 1)
        characters, styles = (part.log_softmax(2) for part in logits.split(len(spec.CHARACTERS), 2))
        pairs = characters[..., None] + styles[..., None, :]
        # The blank has no style. Its other pairs stay in the tensor, with next to no probability.
        blank = F.pad(characters[..., :1], (0, spec.STYLE_COUNT - 1), value=-1e4)
        log_probabilities = torch.cat((blank, pairs[:, :, 1:].flatten(2)), 2).log_softmax(2)
        targets, lengths = batch["targets"], batch["targets"].count_nonzero(1)
        frame_counts = torch.full(lengths.shape, len(logits))
        losses = F.ctc_loss(log_probabilities, targets, frame_counts, lengths, spec.BLANK, "none", True)
        return {"loss": losses.sum() / lengths.sum(), "line probability": (-losses).exp().mean()}


class TextTask:
    def __init__(self, config: TextConfig, device: torch.device) -> None:
        self.network = TextNet()
        initialise_network(self.network, "text", config, device)
        words = {word for path in config.data.words for word in path.read_text("utf-8").split()}
        vocabulary = sorted(word for word in words if word.isascii() and word.isalpha())
        self.objective = TextObjective(self.network)
        self.batches = TextBatches(find_font_families(config.data.fonts), vocabulary)

    def export_model(self, directory: Path) -> None:
        inputs = {"ink": (torch.zeros(1, 1, spec.HEIGHT_PX, 96), {3: Dim.DYNAMIC})}
        export_network(self.network, "text", inputs, directory / spec.NETWORK_FILE)
