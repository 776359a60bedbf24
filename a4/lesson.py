"""Notebook support. `%reload_ext a4.lesson` makes a notebook follow the student's saved file.

Students run that cell again and again, which `%load_ext` would answer with a complaint.
"""

from IPython.core.interactiveshell import InteractiveShell

from a4.figures.style import use_style
from a4kit.lesson import Slider, board, predict, sliders, start_lesson

__all__ = ["Slider", "board", "predict", "sliders"]


def load_ipython_extension(shell: InteractiveShell) -> None:
    start_lesson(shell, set_up=use_style)
