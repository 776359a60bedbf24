"""Inside the worker: what takes the place of an earlier exercise. `stand_ins` is the other end."""

import io
import pickle
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

ON_OBJECT = "."  # in place of a function's name, for what is asked of an instance


class Handle(NamedTuple):
    """An instance that stays in the checker, or with `method`, one of its methods."""

    number: int
    method: str = ""


class Proxies:
    def __init__(
        self, ask_checker: Callable[[str, Any], tuple[bytes]], namespace: dict[str, Any]
    ) -> None:
        self._ask_checker, self._namespace = ask_checker, namespace
        self._one_at_a_time = threading.Lock()

    def function(self, name: str) -> Callable[..., Any]:
        """For a class, this makes its instances."""

        def stand_in(*args: Any, **kwargs: Any) -> Any:
            return self.ask(name, *args, **kwargs)

        stand_in.__name__ = stand_in.__qualname__ = name
        return stand_in

    def ask(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        arguments = [*map(_plain, args)], {key: _plain(arg) for key, arg in kwargs.items()}
        with self._one_at_a_time:
            [reply] = self._ask_checker(name, arguments)
        error, value, printed = _Unpickler(reply, self._namespace).load()
        if printed:
            print(printed, end="")
        if error:
            raise error.__new__(error, value)  # its own constructor may want other arguments
        if not isinstance(value, Handle):
            return value
        instance = _Instance(self, value.number)
        return (
            partial(self.ask, ON_OBJECT, instance, value.method, True) if value.method else instance
        )


class _Unpickler(pickle.Unpickler):
    """The student's own classes take the place of the solution's."""

    def __init__(self, data: bytes, namespace: dict[str, Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._namespace = namespace

    def persistent_load(self, name: str) -> Any:
        return self._namespace[name]


class _Instance:
    def __init__(self, proxies: Proxies, number: int) -> None:
        self._proxies, self._number = proxies, number

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._proxies.ask(ON_OBJECT, self, name, False)


def _plain(argument: Any) -> Any:
    if isinstance(argument, _Instance):
        return {ON_OBJECT: argument._number}
    return argument
