"""The SMILES and InChI formats of the sequence models: tokenisation, drawing order, writing and parsing."""
