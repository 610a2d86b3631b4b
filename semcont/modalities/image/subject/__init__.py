"""The subject of a picture: finding it, and the variations that change it or all but it."""
