from semcont.ui import shell
from semcont.ui.comparing import page

with shell.page("Compare"):
    page.show()
