"""Notebook support. A cell with the line `import a4.lesson` is one of the lesson's own.

The import prepares the kernel, so it does not matter which of those cells runs first.
"""

from IPython.core.getipython import get_ipython

from a4.figures.style import use_style
from a4kit.lesson import Slider, board, predict, sliders, start_lesson

__all__ = ["Slider", "board", "predict", "sliders"]

if shell := get_ipython():
    start_lesson(shell, set_up=use_style)
