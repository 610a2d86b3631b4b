"""Text models: transformers, ONNX with its tokenizer, and functions."""
