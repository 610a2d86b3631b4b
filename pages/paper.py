from semcont.ui import paper, shell

with shell.page("Paper"):
    paper.show()
