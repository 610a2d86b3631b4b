"""Sound models: transformers' classifiers and speech recognisers, ONNX, and functions."""
