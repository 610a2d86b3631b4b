"""The public functions that need both a question and its report."""
