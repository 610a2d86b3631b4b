"""Arrays in, numbers out. Nothing here knows of models, files or pages."""
