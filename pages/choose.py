from semcont.ui import choose, shell

with shell.page("Choose"):
    choose.show()
