"""The training task of the graph model, which is the default reader."""
