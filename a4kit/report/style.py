"""What tells our reports from others, and their parts from each other. As in the `.typ` files."""

KEYWORD = "made-by-a4-report"
FAINT = (95, 95, 95)  # questions, remarks and footers
PAPER = (246, 246, 246)  # behind code
HEADING_SIZE, TABLE_SIZE, BLOCK_SIZE = 13, 9, 8  # in points
