"""A Plan goes in, and a Trace comes out."""
