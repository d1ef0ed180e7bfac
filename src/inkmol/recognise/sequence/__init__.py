"""Recognisers that generate a molecule as text, as MPOCSR and ICMDT do.

Only the modules `spec`, `model` and `attention` require PyTorch.
"""
