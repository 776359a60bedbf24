"""Turning downloads, folders and repositories into uploads. Nothing here decides a grade."""
