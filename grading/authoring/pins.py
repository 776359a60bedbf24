"""The exact versions that students and graders install, as requirements.lock has them."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from grading.material import LOCK


def pinned(wanted: Iterable[str]) -> list[str]:
    """Requirement lines for these libraries and all that they need, on every system.

    A library that the lock lacks stays as it is declared. The lock's versions fit only each
    other, so a course that rules out one of them gets its own lines back, with no pins.
    """
    declared = sorted(set(wanted))
    pins, needs = _read_lock()
    pending, reached = [Requirement(line) for line in declared], set()
    for requirement in pending:
        name = _name(requirement)
        if name in pins and not _allows(requirement, pins[name]):
            return declared
        if name not in reached:
            reached.add(name)
            pending += needs[name] if name in pins else _installed_needs(name)
    own = [line for line in declared if _name(r := Requirement(line)) not in pins or r.extras]
    return own + [line for name in sorted(reached) for line in pins.get(name, ())]


def _read_lock() -> tuple[dict[str, list[str]], dict[str, list[Requirement]]]:
    """By library: its lines, of which each system takes one at most, and what it needs."""
    pins, needs = defaultdict(list), defaultdict(list)
    for entry in LOCK.read_text(encoding="utf-8").splitlines():
        line, _, users = entry.partition("# via ")
        name = _name(Requirement(line))
        pins[name].append(line.strip())
        for user in users.split(", "):
            needs[user].append(Requirement(name))
    return pins, needs


def _allows(requirement: Requirement, lines: list[str]) -> bool:
    versions = [pin.version for line in lines for pin in Requirement(line).specifier]
    enough = any if requirement.marker else all  # with a marker it speaks of some systems only
    return enough(version in requirement.specifier for version in versions)


def _installed_needs(name: str) -> list[Requirement]:
    with suppress(PackageNotFoundError):
        needs = map(Requirement, requires(name) or ())
        return [each for each in needs if not each.marker or each.marker.evaluate()]
    return []


def _name(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)
