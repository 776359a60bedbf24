"""Marking the reports: in nbgrader's formgrader, or in a spreadsheet."""
