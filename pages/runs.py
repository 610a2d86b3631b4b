from semcont.ui import runs, shell

with shell.page("Runs"):
    runs.show()
