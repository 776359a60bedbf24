"""The student's copy of the handout: its folder, its repository, and JupyterLab on it."""
