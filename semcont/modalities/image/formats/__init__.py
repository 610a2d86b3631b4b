"""Picture files, decoded as they describe themselves."""
