"""Reading an ONNX file, and what it and the files beside it state."""
