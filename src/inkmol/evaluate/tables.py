"""Renders scores as HTML tables."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from inkmol.evaluate.summary import METRICS, Scores


def render_score_tables(scores: Scores) -> str:
    """Return the HTML tables of `scores`, the result of `summarise` or `compare_runs`."""
    metrics, splits = list(scores["intervals"]), {"all": scores} | scores["splits"]
    rows = [[_format_split(key), split["n"], *_render_cells(split, metrics)] for key, split in splits.items()]
    html = _render_table("Scores, with 95% confidence intervals", ["images", "n", *metrics], rows)
    layers = scores["layers"].items()
    rows = [[name, layer["n"], _render_cell(layer["right"], layer["interval"])] for name, layer in layers]
    caption = "InChI layers, among the images whose label or prediction has the layer"
    html += _render_table(caption, ["layer", "n", "% correct"], rows)
    if test := scores.get("friedman"):
        runs = [scores, *scores["compared"]]
        metrics = [name for name in METRICS if any(name in run for run in runs)]
        ranked_runs = zip(runs, test["mean_ranks"], strict=True)
        rows = [[escape(run["model"]), rank, *_render_cells(run, metrics)] for run, rank in ranked_runs]
        caption = f"Models. Friedman test on levenshtein: statistic {test['statistic']}, "
        caption += f"p = {test['p_value']}. The rest of this page describes {scores['model']}"
        html += _render_table(caption, ["model", "mean rank", *metrics], rows)
    return html


def _format_split(name: str) -> str:
    return re.sub(r"(?<=\d)_", "–", name).replace("_", " ").capitalize()


def _render_cells(scores: Scores, metrics: Sequence[str]) -> list[str]:
    return [_render_cell(scores[key], scores["intervals"][key]) if key in scores else "" for key in metrics]


def _render_cell(value: float, interval: Sequence[float]) -> str:
    return f"{value}<small>{interval[0]}–{interval[1]}</small>"


def _render_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The cells of `rows` must already be escaped."""
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in rows)
    head = "".join(f"<th>{name}</th>" for name in header)
    return f"<section>\n<h2>{escape(caption)}</h2>\n<table>\n<tr>{head}</tr>\n{body}</table>\n</section>\n"
