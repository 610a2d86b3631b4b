"""The dashboard. It only draws: work is done by semcont.jobs, and results lie in semcont.store."""
