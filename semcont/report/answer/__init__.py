"""An answer of `choose`, drawn."""
