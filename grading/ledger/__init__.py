"""The facts on their way to the rules, and the grades on their way back to nbgrader."""
