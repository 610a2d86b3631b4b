"""Series of frames: drawn, varied from a picture, or read from the user's files."""
