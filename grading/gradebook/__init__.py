"""gradebook.db: students, scores and marks. All SQL is here."""
