"""How tensors are run: batches, device, precision, gradients and layers."""
