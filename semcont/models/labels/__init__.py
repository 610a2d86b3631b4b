"""Class names, from wherever people keep them."""
