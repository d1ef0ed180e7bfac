#!/usr/bin/env python3
"""Generate images without a molecule, read them, and count the resulting statuses.

Matplotlib draws the images, so they are independent of the renderer that makes the training data.
"""

import argparse
import pydoc_data.topics
import textwrap
from collections import Counter
from pathlib import Path

import cv2
import matplotlib.cbook
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon

import inkmol

Rng = np.random.Generator
CORPUS = " ".join(" ".join(pydoc_data.topics.topics.values()).replace("$", "").split())
FONTS = ("DejaVu Sans", "DejaVu Serif", "STIXGeneral", "DejaVu Sans Mono")


def sample_text(rng: Rng, length: int) -> str:
    start = rng.integers(len(CORPUS) - length)
    return CORPUS[start : start + length]


def draw_text(axes: Axes, rng: Rng) -> None:
    lines = textwrap.fill(sample_text(rng, rng.choice((12, 60, 300, 900))), rng.integers(25, 70))
    axes.text(0, 1, lines, va="top", size=rng.uniform(8, 16), family=rng.choice(FONTS))
    axes.axis("off")


def draw_table(axes: Axes, rng: Rng) -> None:
    row_count, column_count = rng.integers(2, 10), rng.integers(2, 6)
    entries = ["Me", "OMe", "Cl", "H", "Ph", "-", *(f"{value:.1f}" for value in rng.uniform(0, 99, 9))]
    cells = rng.choice(entries, (row_count, column_count)).tolist()
    axes.table(cells, loc="center", edges=rng.choice(("closed", "closed", "horizontal"))).scale(1, 1.6)
    axes.axis("off")


def draw_line_plot(axes: Axes, rng: Rng) -> None:
    for _ in range(rng.integers(1, 4)):
        values = rng.normal(size=rng.integers(5, 25)).cumsum()
        axes.plot(values, marker=rng.choice(("", "", "o", "s")), color=rng.choice(("k", "C0", "C3")))
    axes.set(xlabel=sample_text(rng, 10), ylabel=sample_text(rng, 8))


def draw_other_plot(axes: Axes, rng: Rng) -> None:
    values = rng.uniform(0.1, 1, (rng.integers(3, 9), 12))
    plotters = [
        lambda: axes.bar(range(len(values)), values[:, 0], yerr=values[:, 1] / 9, fill=rng.random() < 0.5),
        lambda: axes.scatter(values.ravel(), rng.permutation(values.ravel())),
        lambda: axes.boxplot(values.T),
        lambda: axes.pie(values[:, 0], wedgeprops={"edgecolor": "k", "fill": rng.random() < 0.5}),
        lambda: axes.contour(values, colors="k"),
    ]
    plotters[rng.integers(len(plotters))]()


def draw_spectrum(axes: Axes, rng: Rng) -> None:
    x = np.linspace(0, 10, 3000)
    width, peaks = rng.choice((0.003, 0.02, 0.12)), rng.uniform(0, 10, rng.integers(3, 25))
    y = sum(rng.random() / (1 + ((x - peak) / width) ** 2) for peak in peaks)
    axes.plot(x, y * rng.choice((1, 1, -1)), "k", linewidth=rng.uniform(0.5, 1.2))
    axes.spines[["top", "left", "right"]].set_visible(rng.random() < 0.5)


def draw_flow_chart(axes: Axes, rng: Rng) -> None:
    grid = [(x, y) for x in (0.15, 0.5, 0.85) for y in (0.1, 0.5, 0.9)]
    positions = rng.permutation(grid)[: rng.integers(3, 8)]
    box = {"boxstyle": rng.choice(("square,pad=0.6", "round,pad=0.6", "circle")), "facecolor": "w"}
    arrow = {"arrowstyle": rng.choice(("->", "-|>", "-")), "shrinkB": 22}
    for index, position in enumerate(positions):
        target = positions[rng.integers(index)] if index else position
        label = sample_text(rng, 6)
        axes.annotate(label, target, position, ha="center", va="center", bbox=box, arrowprops=arrow)
    axes.axis("off")


def draw_shapes(axes: Axes, rng: Rng) -> None:
    for _ in range(rng.integers(2, 9)):
        centre, is_filled = rng.uniform(0.2, 0.8, 2), rng.random() < 0.6
        corners = centre + rng.normal(0, 0.15, (rng.integers(3, 6), 2))
        shape = Circle(centre, rng.uniform(0.03, 0.2)) if rng.random() < 0.5 else Polygon(corners)
        shape.set(fill=is_filled, color=rng.random(3) * 0.8)
        axes.add_patch(shape)
    axes.axis("off")


def draw_photograph(axes: Axes, rng: Rng) -> None:
    name = rng.choice(("grace_hopper.jpg", "grace_hopper.jpg", "Minduka_Present_Blue_Pack.png"))
    image = cv2.imread(str(matplotlib.cbook.get_sample_data(name, asfileobj=False)))[..., ::-1]
    side = int(len(image) * rng.uniform(0.3, 0.8))
    y, x = (rng.integers(length - side) for length in image.shape[:2])
    axes.imshow(np.rot90(image[y : y + side, x : x + side], rng.integers(4)))
    axes.axis("off")


def draw_noise(axes: Axes, rng: Rng) -> None:
    noise = cv2.GaussianBlur(rng.random((300, 400)), (0, 0), rng.choice((0.3, 1, 3, 8)))
    if rng.random() < 0.6:
        noise = noise < np.quantile(noise, rng.choice((0.5, 0.9, 0.99)))
    axes.imshow(noise, "gray")
    axes.axis("off")


FIGURE_TYPES = (
    draw_text,
    draw_table,
    draw_line_plot,
    draw_other_plot,
    draw_spectrum,
    draw_flow_chart,
    draw_shapes,
    draw_photograph,
    draw_noise,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the directory for the images; existing ones are reused")
    parser.add_argument("--count", type=int, default=200, help="the number of images (default: 200)")
    parser.add_argument("--seed", type=int, default=0, help="the random seed")
    parser.add_argument("--model", help="as for `inkmol read`")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    reader, status_counts = inkmol.Reader(arguments.model), Counter[str]()
    for index in range(arguments.count):
        draw_figure = FIGURE_TYPES[index % len(FIGURE_TYPES)]
        type_name = draw_figure.__name__.removeprefix("draw_")
        rng = np.random.default_rng((arguments.seed, index))
        path = arguments.output / f"{arguments.seed}-{index:03}-{type_name}.png"
        if not path.exists():
            figure = Figure((rng.uniform(3, 6), rng.uniform(2.2, 4.5)))
            draw_figure(figure.subplots(), rng)
            figure.savefig(path, dpi=rng.uniform(70, 170), bbox_inches="tight")
        best = max(reader.read(path), key=lambda structure: structure.confidence)
        status_counts[best.status.value] += 1
        if best.status != inkmol.Status.NO_STRUCTURE:
            print(path.name, best.status, f"{best.confidence:.2f}", best.smiles, best.message, sep="\t")
    print(dict(status_counts))


if __name__ == "__main__":
    main()
