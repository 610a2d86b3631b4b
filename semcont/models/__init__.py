"""Finding and loading a model, in the steps that all modalities share."""
