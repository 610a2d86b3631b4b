"""The Explore page, where the dashboard opens."""

from semcont.ui import explore, shell

with shell.page("Explore"):
    explore.show()
