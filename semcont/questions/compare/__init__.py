"""`compare`: what changed between two models on the same inputs, or between two saved results."""
