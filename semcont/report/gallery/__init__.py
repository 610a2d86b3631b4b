"""Drawing what `explain` found."""
