from semcont.ui import learn, shell

with shell.page("Learn"):
    learn.show()
