"""Run a trusted function on arguments that a student's code chose, within that code's budget."""

import io
import pickle
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from a4kit.basics.files import MEGABYTE
from a4kit.material import SOLUTIONS
from a4kit.runner.worker.leniency import holds, in_terms_of
from a4kit.runner.worker.meter import Meter, OverLimit, address_space
from a4kit.runner.worker.outcomes import Opaque
from a4kit.runner.worker.plain import Decoder, Encoder, TooLarge
from a4kit.runner.worker.plan import Mending
from a4kit.runner.worker.proxies import ON_OBJECT, SPECIAL, Handle
from a4kit.runner.worker.steering import Steered, guarded
from a4kit.runner.worker.warmup import start_afresh

# No single NumPy or solver call, which cannot be interrupted, takes long on arguments this small.
MAX_ARGUMENT_BYTES = MEGABYTE
MAX_AXIS = 2000
MAX_ITEMS = 50_000
MAX_RESULT_BYTES = 32 * MEGABYTE
MAX_MEMORY = 512 * MEGABYTE
MAX_INSTANCES = 200  # the oldest are forgotten
_KNOWN_TO_WORKERS = ("builtins", "numpy", SOLUTIONS)  # their exceptions


class StandIns:
    def __init__(self, mending: Mending | None) -> None:
        self.functions = mending.stand_ins if mending else {}
        self._examples = mending.examples if mending else {}
        self._hidden = mending.hidden if mending else ()
        self._called, self._served = Counter[str](), Counter[str]()
        self._classes = tuple(each for each in self.functions.values() if isinstance(each, type))
        self._instances: dict[int, Any] = {}
        self._max_bytes, self._max_axis = MAX_ARGUMENT_BYTES, MAX_AXIS

    @property
    def used(self) -> set[str]:
        """Those that gave a result each time. Another may itself be why an exercise fails."""
        return {name for name, count in self._called.items() if self._served[name] == count}

    def has(self, name: str) -> bool:
        return name in self.functions or (name == ON_OBJECT and bool(self._classes))

    def seed(self, seed: int) -> None:
        """As the worker does before each call, so that a stand-in draws what the reference drew."""
        if self.functions:
            start_afresh(seed)

    def make_room_for(self, arguments: dict[str, Any]) -> None:
        """Whatever the checker itself hands to the student may well be handed on."""
        if self.functions:
            own = _measure(arguments)
            self._max_bytes = max(self._max_bytes, 2 * own.size)
            self._max_axis = max([self._max_axis, *(2 * n for a in own.arrays for n in a.shape)])

    def serve(self, name: str, tree: Any, data: bytes, meter: Meter) -> tuple[bytes]:
        """Reply with the result, or the class and the text of an exception, and what it printed."""
        started, printed = time.thread_time(), io.StringIO()
        self._called[name] += 1
        try:
            if len(data) > self._max_bytes:
                raise TooLarge
            args, kwargs = Decoder(data, self._max_axis, MAX_ITEMS).decode(tree)
            with (
                warnings.catch_warnings(action="ignore"),
                redirect_stdout(printed),
                _memory_cap(),
                _deadline(meter.cpu_left),
            ):
                result = self._call(name, args, kwargs)
            if _measure(result).size > MAX_RESULT_BYTES:
                raise TooLarge
            reply = _reply(None, result, printed)
            self._served[name] += 1
            return reply
        except (TooLarge, MemoryError):
            raise OverLimit("memory") from None
        except Steered:
            return _reply(PermissionError, "a stand-in may not use files", printed)
        except Exception as error:
            known = (c for c in type(error).__mro__ if _package_of(c) in _KNOWN_TO_WORKERS)
            return _reply(next(known), str(error)[:500], printed)
        finally:
            meter.charge(time.thread_time() - started)

    def _call(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if holds([args, kwargs], lambda each: isinstance(each, Opaque)):
            raise pickle.PicklingError("only plain data can be passed")
        function = self._use_instance if name == ON_OBJECT else self.functions[name]
        usual = self._examples.get(name, list(self._examples.values()))
        kwargs = {key: self._argument(value, usual) for key, value in kwargs.items()}
        args = [self._argument(value, usual) for value in args]
        with guarded([args, *kwargs.values()], self._hidden):
            result = function(*args, **kwargs)
        return self._handle_for(result) if isinstance(result, self._classes) else result

    def _use_instance(
        self, instance: Any, name: str, is_call: bool, /, *args: Any, **kwargs: Any
    ) -> Any:
        is_open = not name.startswith("_") or (is_call and name in SPECIAL)
        if not (is_open and isinstance(instance, self._classes)):
            raise AttributeError(name)
        if args and not is_call:
            return setattr(instance, name, *args)
        found = getattr(instance, name)
        if is_call:
            result = found(*args, **kwargs)
            return list(result) if name == "__iter__" and result is not instance else result
        return self._handle_for(instance)._replace(method=name) if callable(found) else found

    def _argument(self, value: Any, usual: Any) -> Any:
        """The student's own function may have taken a form that the reference is not used to."""
        if isinstance(value, dict) and ON_OBJECT in value:
            return self._instances[value[ON_OBJECT]]
        if isinstance(value, set) and not holds(usual, lambda each: isinstance(each, set)):
            return list(value)
        return in_terms_of(usual, value)

    def _handle_for(self, instance: Any) -> Handle:
        number = next((n for n, known in self._instances.items() if known is instance), None)
        if number is None:
            number = max(self._instances, default=0) + 1
            self._instances[number] = instance
            self._instances.pop(number - MAX_INSTANCES, None)
        names = {kind: name for name, kind in self.functions.items()}
        return Handle(number, next(names[kind] for kind in type(instance).__mro__ if kind in names))


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> str | None:
        """Of a solution's class, only the name goes out."""
        is_ours = isinstance(value, type) and _package_of(value) == SOLUTIONS
        if is_ours and getattr(sys.modules[value.__module__], value.__name__, None) is not value:
            raise pickle.PicklingError("the student has no such class")
        return value.__name__ if is_ours else None


def _reply(error: type | None, value: Any, printed: io.StringIO) -> tuple[bytes]:
    _Pickler(file := io.BytesIO(), protocol=4).dump((error, value, printed.getvalue()))
    return (file.getvalue(),)


def _package_of(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _measure(value: Any) -> Encoder:
    encoder = Encoder()
    encoder.encode(value)
    return encoder


@contextmanager
def _deadline(cpu_seconds: float) -> Iterator[None]:
    """A trace function works in any thread and on any system, which a timer signal does not."""
    end, calls = time.thread_time() + cpu_seconds, 0

    def on_call(*_: object) -> None:
        nonlocal calls
        calls += 1
        if calls % 64 == 0 and time.thread_time() > end:
            raise OverLimit("cpu")

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


@contextmanager
def _memory_cap() -> Iterator[None]:
    if sys.platform != "linux":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    cap = address_space() + MAX_MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (cap if soft < 0 else min(cap, soft), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
