"""Markdown, HTML and formulas, as the PDF and the pages both need them."""
