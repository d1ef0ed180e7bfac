"""One training loop, and a task for each model family."""
