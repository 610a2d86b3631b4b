"""What lets a result draw itself in Jupyter."""

from importlib import import_module


class DrawsItself:
    def _repr_html_(self) -> str:
        """The one call that goes up the floors. Only a notebook makes it, and so loads the views."""
        return import_module("semcont.report.notebook").drawn(self)
