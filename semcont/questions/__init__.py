"""Which trials to run for each question, and what they add up to."""
