"""Drawing what `compare` found."""
