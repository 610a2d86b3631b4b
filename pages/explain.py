from semcont.ui import explain, shell

with shell.page("Explain"):
    explain.show()
