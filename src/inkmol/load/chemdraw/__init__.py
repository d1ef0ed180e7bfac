"""Reads the binary ChemDraw format, CDX, exactly."""
