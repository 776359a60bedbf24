"""What runs under `nbgrader autograde` and nbgrader's other commands in a course folder."""
