"""Which of a notebook's variables a piece of code reads and writes."""

import dis
from collections.abc import Iterable
from types import CodeType, FunctionType
from typing import Any, TypeGuard

Namespace = dict[str, Any]


def names_in(code: CodeType) -> tuple[set[str], set[str]]:
    """Those that it reads before it has assigned them, and those that it assigns."""
    read, written = set(), set()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            written.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in written:
            read.add(step.argval)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            read |= names_in(inner)[0] - written
    return read, written


def is_defined_in(value: object, namespace: Namespace) -> TypeGuard[FunctionType]:
    return isinstance(value, FunctionType) and value.__globals__ is namespace


def reached_from(names: Iterable[str], namespace: Namespace) -> set[str]:
    """These names, and all that the notebook's functions among them go on to read."""
    reached = list(names)
    for name in reached:
        value = namespace.get(name)
        if is_defined_in(value, namespace):
            reached += names_in(value.__code__)[0].difference(reached)
    return set(reached)
