from regress_core.cli import main

main(prog_name="regress")
