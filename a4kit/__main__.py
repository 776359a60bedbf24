from a4kit.cli import main

main(prog_name="a4")
