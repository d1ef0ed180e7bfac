"""The training task of the sequence models: MPOCSR, ICMDT and their baselines."""
