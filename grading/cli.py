"""The `a4-grade` command."""

from a4kit.cli import command_group
from grading import commands

main = command_group(commands, "Run the course: hand out, collect, grade and export.")
