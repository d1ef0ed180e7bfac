"""Scores a prediction, calibrates the score, and locates the cause of a low one."""
