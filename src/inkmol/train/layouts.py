"""Generates and caches the molecule layouts from which a run renders its images."""

import itertools
import logging
import multiprocessing
import zlib
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from inkmol.core.molecule_layout import Layout
from inkmol.render.layout import LAYOUTS_SUFFIX, LayoutFile, save_layouts
from inkmol.train.config import Config, DataConfig

LAYOUTS_PER_CHUNK = 5000


def load_layouts(config: Config, **options: Any) -> LayoutFile:
    """Open the layouts of `config.data`, generated once into `config.output` unless it names a layouts file.

    `options` go to `generate_layouts`.
    """
    sources, options = config.data.molecules, {"max_atoms": config.data.max_atoms, **options}
    if len(sources) == 1 and sources[0].suffix == LAYOUTS_SUFFIX:
        return LayoutFile(sources[0])
    cache_path = get_cache_path(config.output, config.data, config.seed, options)
    if not cache_path.exists():
        logging.getLogger(__name__).info("Generating %d molecule layouts", config.data.layouts)
        starts = range(0, config.data.layouts, LAYOUTS_PER_CHUNK)
        counts = [min(LAYOUTS_PER_CHUNK, config.data.layouts - start) for start in starts]
        seeds = [config.seed + start for start in starts]
        # The pool starts its processes only when it is given work.
        with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
            map_chunks = pool.map if len(counts) > 1 else map
            chunks = map_chunks(partial(generate_layout_chunk, sources, **options), seeds, counts)
            save_layouts(itertools.chain.from_iterable(chunks), cache_path)
    return LayoutFile(cache_path)


def generate_layout_chunk(sources: Sequence[Path], seed: int, count: int, **options: Any) -> list[Layout]:
    """Return the first `count` layouts of `generate_layouts` for `sources`, `seed` and `options`."""
    from inkmol.render.layout_generation import generate_layouts

    return list(itertools.islice(generate_layouts(sources, seed, **options), count))


def get_cache_path(directory: Path, data: DataConfig, *options: object) -> Path:
    """Return a path in `directory`, named by a hash of `data.molecules`, `data.layouts` and `options`."""
    cache_key = repr(([source.resolve() for source in data.molecules], data.layouts, *options))
    return directory / f"{zlib.crc32(cache_key.encode()):08x}{LAYOUTS_SUFFIX}"
