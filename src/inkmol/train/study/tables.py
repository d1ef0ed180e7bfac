"""Writes a study's scores beside the published ones, as Markdown tables with convergence curves."""

import json
import math
import statistics
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from inkmol.nets.tensors import read_tensors
from inkmol.train.checkpoint import CHECKPOINT_FILE
from inkmol.train.study.config import Row, StudyConfig, Table, Trial

type Scores = dict[str, dict[str, Any]]  # the metrics of each trial, by its name

T_CRITICAL_VALUES = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45)  # Student's t at 95%, for 2, 3, ... seeds
COLUMNS = ("exact", "valid", "levenshtein")


def write_tables(study: StudyConfig, scores: Scores) -> Path:
    """Write the tables of `study` whose trials are all in `scores`, and return the Markdown file's path."""
    lines, path = [], study.output / "tables.md"
    for index, table in enumerate(study.tables, 1):
        if all(trial.name in scores for trial in table.list_trials()):
            lines += _format_table(table, scores)
            if table.curves:
                _plot_curves(table, study.output).savefig(study.output / f"curves-{index}.png")
                lines += [f"![Token accuracy on held-out images](curves-{index}.png)", ""]
    path.write_text("\n".join(lines), "utf-8")
    return path


def _format_table(table: Table, scores: Scores) -> list[str]:
    """Return the lines of `table`. If its first row is one of the seeds, their mean is the baseline."""
    seed_names, reference = [Trial(runs=(name,)).name for name in table.noise], table.rows[0]
    seed_scores = [scores[name][table.measure] for name in seed_names]
    baseline_scores = seed_scores if reference.name in seed_names else [scores[reference.name][table.measure]]
    baseline, sign = statistics.mean(baseline_scores), 1 if table.measure == "exact" else -1
    t_critical = T_CRITICAL_VALUES[min(len(seed_scores) - 2, len(T_CRITICAL_VALUES) - 1)]
    margin = t_critical * statistics.stdev(seed_scores) * math.sqrt(1 + 1 / len(baseline_scores))
    lines = [
        f"### {table.title}\n",
        f"`{table.measure}` with {len(seed_scores)} seeds: {', '.join(map(str, seed_scores))}. "
        f"Up to {margin:.2g} from {baseline:.3g} is within noise.\n",
        f"| | Weights | {' | '.join(COLUMNS)} | Published `{table.measure}` | Against the first row |",
        f"| --- |{' ---: |' * (len(COLUMNS) + 2)} --- |",
    ]
    for row in table.rows:
        metrics, published_gain = scores[row.name], _get_published_gain(row, reference, sign)
        gain = sign * (metrics[table.measure] - baseline)
        cells = [row.title, f"{metrics['weights'] / 1e6:.2f} M", *(str(metrics[name]) for name in COLUMNS)]
        cells.append("" if row.published is None else str(row.published))
        cells.append("" if row is reference else _describe_gain(gain, margin, published_gain))
        lines.append(f"| {' | '.join(cells)} |")
    return [*lines, ""]


def _get_published_gain(row: Row, reference: Row, sign: int) -> float | None:
    """Return the published improvement of `row` over `reference`. `sign` is -1 if lower scores are better."""
    if isinstance(row.published, float) and isinstance(reference.published, float):
        return sign * (row.published - reference.published)
    return {"better": 1.0, "worse": -1.0}.get(str(row.published))


def _describe_gain(gain: float, margin: float, published_gain: float | None) -> str:
    if abs(gain) <= margin:
        return "within noise"
    direction = "better" if gain > 0 else "worse"
    if published_gain is None:
        return direction
    return f"{direction}: {'held' if gain * published_gain > 0 else 'did not hold'}"


def _plot_curves(table: Table, output_directory: Path) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for row in table.rows:
        history = json.loads(read_tensors(output_directory / row.runs[0] / CHECKPOINT_FILE)[1]["history"])
        sample_counts, accuracies = ([entry[key] for entry in history] for key in ("samples", "tokens right"))
        axes.plot(sample_counts, accuracies, label=row.title)
    axes.set(xlabel="training samples", ylabel="token accuracy")
    axes.legend()
    return figure
