"""What a lesson's notebook uses. A course offers it as `a4.lesson`."""

from collections.abc import Callable

from IPython.core.interactiveshell import InteractiveShell

from a4kit.lesson.given import GivenCells
from a4kit.lesson.live import follow_saved_files
from a4kit.lesson.progress import board
from a4kit.lesson.widgets import Slider, predict, sliders

__all__ = ["Slider", "board", "predict", "sliders", "start_lesson"]


def start_lesson(shell: InteractiveShell, set_up: Callable[[], None] = lambda: None) -> None:
    """Prepare the kernel, once. `set_up` adds whatever else the course wants."""
    if shell.find_cell_magic("needs"):
        return
    set_up()
    follow_saved_files(shell)
    shell.register_magics(GivenCells)
