"""Notebooks as files, and what their cells are."""
