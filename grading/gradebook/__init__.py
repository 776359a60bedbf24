"""gradebook.db, the one home of what happened in a course. All SQL is here."""
