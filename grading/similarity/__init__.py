"""Which hand-ins share too much. This gives evidence, and never changes a grade."""
