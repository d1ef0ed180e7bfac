"""The graph model's config and training task."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, cast

import torch
from pydantic import NonNegativeInt
from torch import nn

from inkmol.models.manifest import MANIFEST_FILE, find_model
from inkmol.nets.graph import GraphNet
from inkmol.render.picture import RenderedImage
from inkmol.train.checkpoint import CHECKPOINT_FILE
from inkmol.train.config import Config, Fraction, LabelledDataConfig
from inkmol.train.distributed import ProcessContext
from inkmol.train.graph.batches import GraphBatches
from inkmol.train.graph.image_archive import ARCHIVE_SUFFIX, load_image_archive, save_image_archive
from inkmol.train.graph.objective import GraphObjective
from inkmol.train.layouts import load_layouts
from inkmol.train.task import load_initial_weights

if TYPE_CHECKING:
    from inkmol.train.graph.labelled import LabelledImageLoader

ARCHIVE_FILE = f"labelled{ARCHIVE_SUFFIX}"
SELF_TRAINING_DIRECTORY = "self-training"  # in `output`: the model of the last round


class GraphDataConfig(LabelledDataConfig):
    augmented_share: Fraction = 0.0  # of the crops of real images, which are warped and degraded
    rematch_every: NonNegativeInt = 0  # validations between self-training rounds; 0 disables them


class GraphConfig(Config):
    int8: bool = True  # export the backbone with 8-bit weights, for faster inference
    data: GraphDataConfig = GraphDataConfig()


class GraphTask:
    """A `Task` and a `SelfTrainingTask`. Modules that need RDKit are imported only for image directories."""

    def __init__(self, config: GraphConfig, device: torch.device) -> None:
        self.config, self.network = config, GraphNet()
        self._start_model = find_model(None if config.start_from == "scratch" else config.start_from).path
        if config.start_from != "scratch":
            load_initial_weights(self.network, self._start_model)
        self.network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if config.compile:
            self.network.trunk.compile()
        self._loader: LabelledImageLoader | None = None
        self.objective, self._images = GraphObjective(self.network), self._load_real_images(self._start_model)
        shares = config.data.labelled_share, config.data.augmented_share
        self.batches = GraphBatches(load_layouts(config), self._images, *shares)

    def export_model(self, directory: Path) -> None:
        from inkmol.train.graph.export import export_graph_model

        export_graph_model(
            self.network, self.batches, directory, int8=self.config.int8, start_model=self._start_model
        )

    def extend_data(self, average: nn.Module, validation_count: int, process: ProcessContext) -> bool:
        """Export `average` every `data.rematch_every` validations, and retry the unmatched images with it."""
        interval = self.config.data.rematch_every
        if not (interval and validation_count % interval == 0 and self._loader and self._loader.unmatched):
            return False
        from inkmol.train.graph.export import export_graph_model

        directory = self.config.output / SELF_TRAINING_DIRECTORY
        if process.rank == 0:
            export_graph_model(cast(GraphNet, average.net), self.batches, directory, int8=False)
        process.gather_values(None)  # the other ranks wait for the export
        self._images += (images := self._loader.retry_unmatched(directory))
        if images and process.rank == 0:
            save_image_archive(self._images, self.config.output / ARCHIVE_FILE)
        return bool(images)

    def _load_real_images(self, model: Path) -> list[RenderedImage]:
        """Load `data.labelled` and `data.unlabelled`, with `model` predicting the drawings that they lack.

        A resumed run also uses the model of its last self-training round. Only archives can be loaded without
        RDKit, so a new run saves all the images as one in `config.output`.
        """
        data, output = self.config.data, self.config.output
        archives = [path for path in data.labelled if path.suffix == ARCHIVE_SUFFIX and not path.is_dir()]
        images = [image for path in archives for image in load_image_archive(path)]
        directories = [path for path in data.labelled if path not in archives]
        if not (directories or data.unlabelled):
            return images
        from inkmol.train.graph.labelled import LabelledImageLoader, load_labelled_images
        from inkmol.train.graph.pseudo_labels import load_pseudo_labelled_images

        self._loader = LabelledImageLoader(self.config.workers)
        is_resumed, round_model = (output / CHECKPOINT_FILE).exists(), output / SELF_TRAINING_DIRECTORY
        images += load_labelled_images(directories, model, self._loader)
        if is_resumed and self._loader.unmatched and (round_model / MANIFEST_FILE).exists():
            images += self._loader.retry_unmatched(round_model)
        images += load_pseudo_labelled_images(data.unlabelled, model) if data.unlabelled else []
        if images and os.environ.get("RANK", "0") == "0" and not is_resumed:
            save_image_archive(images, output / ARCHIVE_FILE)
        return images
