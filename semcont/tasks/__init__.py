"""What comes out of a model: how its outputs become scores, and the words for those. A file for each kind."""
