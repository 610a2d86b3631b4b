"""Picture models: ONNX, torch modules, named architectures, transformers and functions."""
