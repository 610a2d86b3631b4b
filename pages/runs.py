from semcont.ui import shell
from semcont.ui.work import page

with shell.page("Your work"):
    page.show()
