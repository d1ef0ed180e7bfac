"""Reports the progress of a training run: a progress bar, a line per validation, and a loss plot."""

import time

from matplotlib.figure import Figure
from rich.console import Console
from rich.progress import Progress

from inkmol.train.config import Config


class ProgressReporter:
    """Reports from `step` and `seconds` onwards. `progress_bar` is a context manager that shows the bar."""

    def __init__(self, config: Config, step: int, seconds: float, *, quiet: bool) -> None:
        self._plot_path = config.output / "loss.png"
        self._console = Console(stderr=True, quiet=quiet, soft_wrap=True)
        self.progress_bar = Progress(console=self._console, disable=not self._console.is_terminal)
        self._config, self._task_id = config, self.progress_bar.add_task("Training", total=1)
        self._sample_count, self._start_time = 0, time.monotonic()
        if config.compute_progress(step, seconds) == 1:
            setting = "time_limit" if config.time_limit else "steps"
            self._console.print(f"This run is finished. Raise `{setting}` to extend it, or change `output`.")
        elif step and config.time_limit:
            self._console.print(f"Resuming from step {step}, after {seconds:.0f} of {config.time_limit:g} s")
        elif step:
            self._console.print(f"Resuming from step {step} of {config.steps}")

    def report_step(self, sample_count: int, step: int, seconds: float) -> None:
        """Count the `sample_count` of the last step, and move the bar to `step` and `seconds`."""
        self._sample_count += sample_count
        self.progress_bar.update(self._task_id, completed=self._config.compute_progress(step, seconds))

    def report_validation(self, history: list[dict[str, float]]) -> None:
        """Print the last row of `history` with the throughput since the row before, and update the plot."""
        latest = history[-1]
        metrics = ", ".join(f"{key} {latest[key]:.4g}" for key in latest if key not in ("step", "samples"))
        throughput = self._sample_count / (time.monotonic() - self._start_time)
        self._console.print(f"step {latest['step']}: {metrics}; {throughput:.0f} samples/s")
        self._sample_count, self._start_time = 0, time.monotonic()
        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        for name, label in (("training loss", "training"), ("loss", "validation")):
            axes.plot([row["step"] for row in history], [row[name] for row in history], ".-", label=label)
        axes.set(xlabel="step", ylabel="loss", yscale="log")
        axes.legend()
        figure.savefig(self._plot_path)
