"""Inside the worker: what takes the place of an earlier exercise. `stand_ins` is the other end."""

import inspect
import io
import pickle
import threading
from collections.abc import Callable
from functools import partial, partialmethod
from typing import Any, NamedTuple

ON_OBJECT = "."  # in place of a function's name, for what is asked of an instance
_OPERATORS = """len iter next bool str repr hash call contains getitem setitem delitem
    eq ne lt le gt ge add sub mul truediv matmul radd rmul neg abs"""
SPECIAL = {f"__{name}__" for name in _OPERATORS.split()}


def methods_of(stand_in: object) -> list[str] | None:
    """Those that a student's code may use, or None if it is no class."""
    if not isinstance(stand_in, type):
        return None
    members = inspect.getmembers_static(stand_in, inspect.isfunction)
    return [name for name, _ in members if name in SPECIAL or not name.startswith("_")]


class Handle(NamedTuple):
    """An instance that stays in the checker, or with `method`, one of its methods."""

    number: int
    kind: str  # the name of its class
    method: str = ""


class Proxies:
    def __init__(
        self, ask_checker: Callable[[str, Any], tuple[bytes]], namespace: dict[str, Any]
    ) -> None:
        self._ask_checker, self._namespace = ask_checker, namespace
        self._one_at_a_time = threading.Lock()
        self._classes: dict[str, type[_Instance]] = {}
        self._instances: dict[int, _Instance] = {}

    def stand_in(self, name: str, methods: list[str] | None) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            return self.ask(name, *args, **kwargs)

        def start(instance: _Instance, /, *args: Any, **kwargs: Any) -> None:
            instance._number = self._exchange(name, args, kwargs).number
            self._instances[instance._number] = instance

        if methods is None:
            function.__name__ = function.__qualname__ = name
            return function
        members = {method: partialmethod(_Instance._call, method) for method in methods}
        kind = type(name, (_Instance,), {**members, "__init__": start, "_proxies": self})
        self._classes[name] = kind
        return kind

    def ask(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        value = self._exchange(name, args, kwargs)
        if not isinstance(value, Handle):
            return value
        if value.number not in self._instances:
            made = self._instances[value.number] = object.__new__(self._classes[value.kind])
            made._number = value.number
        instance = self._instances[value.number]
        return partial(instance._call, value.method) if value.method else instance

    def _exchange(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        arguments = [*map(_plain, args)], {key: _plain(arg) for key, arg in kwargs.items()}
        with self._one_at_a_time:
            [reply] = self._ask_checker(name, arguments)
        error, value, printed = _Unpickler(reply, self._namespace).load()
        if printed:
            print(printed, end="")
        if error:
            raise error.__new__(error, value)  # its own constructor may want other arguments
        return value


class _Unpickler(pickle.Unpickler):
    """The student's own classes take the place of the solution's."""

    def __init__(self, data: bytes, namespace: dict[str, Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._namespace = namespace

    def persistent_load(self, name: str) -> Any:
        return self._namespace[name]


class _Instance:
    """All that is public about it is in the checker."""

    _proxies: Proxies
    _number: int

    def _call(self, method: str, /, *args: Any, **kwargs: Any) -> Any:
        result = self._proxies.ask(ON_OBJECT, self, method, True, *args, **kwargs)
        return iter(result) if method == "__iter__" and result is not self else result

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._proxies.ask(ON_OBJECT, self, name, False)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or "_number" not in vars(self):
            vars(self)[name] = value
        else:
            self._proxies.ask(ON_OBJECT, self, name, False, value)


def _plain(argument: Any) -> Any:
    if isinstance(argument, _Instance):
        return {ON_OBJECT: argument._number}
    return argument
