"""One folder for each assignment: its declaration, and a module for each exercise."""
