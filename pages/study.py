from semcont.ui import shell, study

with shell.page("Study"):
    study.show()
