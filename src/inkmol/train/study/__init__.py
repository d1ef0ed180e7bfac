"""Studies: many small training runs, and tables that compare them with published results."""
