"""All that is particular to one kind of input, a package for each kind."""
