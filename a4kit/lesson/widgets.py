"""Sliders and predictions.

Only the controls are widgets. Pictures and text are ordinary output, so a notebook that is saved,
exported or opened without a kernel still shows them.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from types import FunctionType
from typing import Any

import ipywidgets
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from a4kit.basics.colours import BLUE, GREEN, ORANGE
from a4kit.lesson.names import Namespace, is_defined_in, names_in, reached_from
from a4kit.lesson.notes import note, show_note
from a4kit.workspace.lab import CONTROL_MARK

# A slider copies its data. Colab's ipywidgets 7 would copy the kernel along with a widget.
if not hasattr(ipywidgets.Widget, "__deepcopy__"):
    ipywidgets.Widget.__deepcopy__ = lambda widget, memo: widget


@dataclass(frozen=True)
class Slider:
    label: str
    values: Sequence[Any]
    start: Any


def sliders(draw: Callable[..., object], **controls: Slider) -> None:
    """Show the picture that `draw(**values)` shows or returns, anew whenever a slider moves.

    `draw` keeps the notebook's variables as they are now, whatever later cells do to them.
    """
    draw = _with_its_data(draw, InteractiveShell.instance().user_ns)
    widgets = {
        name: ipywidgets.SelectionSlider(
            options=list(slider.values),
            value=slider.start,
            description=slider.label,
            style={"description_width": "initial"},
            layout={"width": "36em", "max_width": "95%"},
        )
        for name, slider in controls.items()
    }

    def current() -> dict[str, str]:
        return _shown_by(partial(draw, **{name: widget.value for name, widget in widgets.items()}))

    def redraw(_change: object) -> None:
        try:
            shown.update(current(), raw=True)
        except Exception as error:  # or it goes to a log, and the slider seems stuck
            problem = f"{type(error).__name__}: {error}"
            shown.update(note(f"There is no picture for this setting. {problem}", ORANGE), raw=True)

    first = current()
    for widget in widgets.values():
        _show_control(widget, f"(Run this cell to get a slider for: {widget.description}.)")
    shown = display(first, raw=True, display_id=True)
    for widget in widgets.values():
        widget.observe(redraw, "value")


def _with_its_data(draw: Callable[..., object], variables: Namespace) -> Callable[..., object]:
    kept: Namespace = {"__name__": variables["__name__"]}

    def keep(value: Any) -> Any:
        if is_defined_in(value, variables):
            twin = FunctionType(value.__code__, kept, None, value.__defaults__, value.__closure__)
            twin.__kwdefaults__ = value.__kwdefaults__
            return twin
        try:
            return deepcopy(value)
        except Exception:  # a module or a file, each in its own way
            return value

    read = names_in(draw.__code__)[0] if is_defined_in(draw, variables) else set()
    for name in reached_from(read, variables) & variables.keys():
        kept[name] = keep(variables[name])
    return keep(draw)


def _shown_by(draw: Callable[[], object]) -> dict[str, str]:
    """Hold back what `draw` displays, and return the last of it."""
    messages: list[dict[str, Any]] = []
    publisher: Any = InteractiveShell.instance().display_pub
    publisher.register_hook(messages.append)
    try:
        if (returned := draw()) is not None:
            display(returned)
    finally:
        publisher.unregister_hook(messages.append)
    return messages[-1]["content"]["data"] if messages else {"text/plain": ""}


class Prediction:
    """What the student expects, to be held against what happens."""

    def __init__(self, options: Sequence[str]) -> None:
        self.options = options
        self.buttons = ipywidgets.RadioButtons(
            options=options, value=None, layout={"width": "auto"}
        )

    def reveal(self, outcome: str | int) -> None:
        """Compare the prediction with the option that came true, given by its text or position."""
        outcome = outcome if isinstance(outcome, str) else self.options[outcome]
        if outcome not in self.options:
            raise ValueError(f"{outcome!r} is not one of {self.options}.")

        def verdict() -> dict[str, str]:
            if self.buttons.value is None:
                return note("Pick a prediction above, and this line will say how it fared.")
            if self.buttons.value == outcome:
                return note(f"As you predicted: “{outcome}”.", GREEN)
            return note(f"You predicted “{self.buttons.value}”, but it is “{outcome}”.", ORANGE)

        shown = display(verdict(), raw=True, display_id=True)
        self.buttons.observe(lambda _: shown.update(verdict(), raw=True), "value")


def predict(question: str, options: Sequence[str]) -> Prediction:
    """Ask for a guess, which is neither stored nor graded."""
    prediction = Prediction(options)
    show_note(f"Predict before you go on. {question}", BLUE)
    _show_control(prediction.buttons, "(Run this cell to pick your prediction.)")
    return prediction


def _show_control(widget: ipywidgets.Widget, without_kernel: str) -> None:
    # Spelt out, because Colab's ipywidgets 7 has no method that gives it.
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    bundle = {"application/vnd.jupyter.widget-view+json": view, "text/plain": without_kernel}
    display(bundle, raw=True, metadata={CONTROL_MARK: True})
