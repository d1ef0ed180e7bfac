"""Loads the images and ChemDraw objects of Word and PowerPoint files."""
