"""Trains the network that reads lines of text."""
