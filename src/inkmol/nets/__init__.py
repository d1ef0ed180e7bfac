"""The PyTorch networks. Default reading runs their ONNX exports instead."""
