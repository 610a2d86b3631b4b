"""Which explainer to use for a model: a study that decides what to run next, and stops on the clock."""
