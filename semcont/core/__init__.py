"""The nouns that every floor shares, and the plumbing under them."""
