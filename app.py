from pages.ui import shell

shell.start()
