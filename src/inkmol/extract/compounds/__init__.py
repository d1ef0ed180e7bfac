"""Enumerates the compounds that a page gives as a scaffold with a legend or a table."""
