"""Bring a corrected handout into a student's repository, and keep all of their work."""

from a4kit.update.history import Update, update

__all__ = ["Update", "update"]
