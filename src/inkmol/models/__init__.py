"""Model directories, network input and output specs, and ONNX Runtime sessions."""
