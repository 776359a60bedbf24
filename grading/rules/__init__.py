"""From facts to a grade. Nothing here reads a file, a database or a clock. See docs/rules.md."""
