"""The checks. The notebook, `a4 check`, pytest and the grader all run these same ones."""
