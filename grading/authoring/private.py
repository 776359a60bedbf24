"""The students' version of an assignment's checks: only what the public ones need.

Whatever is not shown to be needed stays behind, so a doubt costs a refusal and never a leak.
"""

import ast
import dis
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from types import CodeType

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.exercise import Check, Exercise
from a4kit.runner.submission.statements import DEFINITIONS, IMPORTS, bound_names
from grading.authoring.files import Files

_OPENING = "# Generated. The checks that are private are left out.\n"
_LOADS = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS")
_DECLARED = {"exercise", "assignment"}
_HOLDING_DATA = (ast.Assign, ast.AnnAssign, ast.ClassDef)


@dataclass(eq=False)
class _Statement:
    file: str
    node: ast.stmt
    checks: list[Check] = field(default_factory=list)  # that it makes

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.node.lineno}"

    @property
    def binds(self) -> set[str]:
        return set(bound_names(self.node))

    @property
    def is_private(self) -> bool:
        return any(check.is_private for check in self.checks)

    def names(self, *operations: str) -> set[str]:
        """Those that its code uses in one of these ways."""
        code = compile(ast.Module([self.node], []), self.file, "exec", dont_inherit=True)
        return {each.argval for each in _instructions(code) if each.opname in operations}


def public_sources(assignment: Assignment, files: Files) -> Files:
    """Those modules of the assignment's checks that hold anything private, without it."""
    private = {e.file: e for e in assignment.exercises if any(c.is_private for c in e.checks)}
    if not private:
        return {}
    folder = assignment.checks_path
    modules = {
        name: list(_statements(name, content, private.get(name)))
        for name, content in files.items()
        if name.startswith(f"{folder}/") and name.endswith(".py")
    }
    whole = {f"{folder}/__init__.py", *(e.file for e in assignment.exercises)} - private.keys()
    for exercise in private.values():
        _require_separable(exercise, modules[exercise.file])

    roots = [each for name in whole for each in modules[name]]
    for name in private:
        roots += [each for each in modules[name] if each.checks or "exercise" in each.binds]
    statements = (each for module in modules.values() for each in module)
    roots += [each for each in statements if getattr(each.node, "module", "") == "__future__"]
    helpers = [s for name in modules.keys() - whole - private.keys() for s in modules[name]]
    needed = _needed([each for each in roots if not each.is_private], modules, helpers, whole)
    _require_nothing_carried([each for module in modules.values() for each in module], needed)
    return {
        name: _text(statements, needed).encode()
        for name, statements in modules.items()
        if not needed.issuperset(statements)
    }


def _statements(file: str, content: bytes, exercise: Exercise | None) -> Iterator[_Statement]:
    """An import of several names counts as one for each."""
    for node in ast.parse(content, file).body:
        if isinstance(node, IMPORTS):
            for alias in node.names:
                single = copy(node)
                single.names = [alias]
                yield _Statement(file, single)
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            lines = range(first, (node.end_lineno or first) + 1)
            checks = exercise.checks if exercise else []
            yield _Statement(file, node, [check for check in checks if check.line in lines])


def _require_separable(exercise: Exercise, statements: list[_Statement]) -> None:
    placed = [check for each in statements for check in each.checks]
    if placed != exercise.checks:
        raise A4Error(f"{exercise.file}: give each of its checks a statement of its own there.")
    for each in statements:
        if each.is_private and not all(check.is_private for check in each.checks):
            raise A4Error(f"{each.place} makes public and private checks. Write them apart.")
        if any(check.is_private and check.optional for check in each.checks):
            raise A4Error(f"{each.place}: nobody would hear of this check. Add private=False.")
    if exercise.judge and all(check.is_private or check.judge for check in exercise.checks):
        raise A4Error(
            f"{exercise.file}: students would get the exercise's judge, which only private checks "
            "use. Give it to those checks as judge= instead."
        )


def _needed(
    pending: list[_Statement],
    modules: dict[str, list[_Statement]],
    helpers: list[_Statement],
    whole: set[str],
) -> set[_Statement]:
    for user in pending:
        taken = user.names("IMPORT_FROM", "LOAD_ATTR", "LOAD_METHOD")
        found = [each for each in helpers if each.binds & taken]
        if user.file not in whole:
            found += _definitions(user, modules[user.file])
        pending += [each for each in found if each not in pending]
    for file in {each.file for each in pending} - whole:
        for each in modules[file]:
            if not (each.checks or _only_defines(each.node)):
                raise A4Error(
                    f"{each.place}: this may serve a public or a private check. Move it into a "
                    "function, or write it as `NAME = ...`."
                )
    return set(pending)


def _require_nothing_carried(statements: list[_Statement], needed: set[_Statement]) -> None:
    """A statement goes out whole, with whatever in it was meant for a private check."""
    imported: dict[str, set[str]] = defaultdict(set)
    for each in statements:
        imported[each.file] |= each.names("IMPORT_FROM")
    loads = {each: each.names(*_LOADS) for each in statements}
    for giver in (each for each in statements if each in needed):
        for name in giver.binds - _DECLARED if not isinstance(giver.node, IMPORTS) else ():
            near = (s for s in statements if s.file == giver.file or name in imported[s.file])
            users = [each for each in near if name in loads[each]]
            for user in (each for each in users if each not in needed):
                is_data = isinstance(giver.node, _HOLDING_DATA)
                if needed.isdisjoint(users) or (is_data and _takes_part(user.node, name)):
                    raise A4Error(
                        f"{user.place} is private, but takes from `{name}`, which goes out with "
                        f"{giver.place}. Give it a statement of its own, beside the private check."
                    )


def _takes_part(tree: ast.AST, name: str) -> bool:
    """As `CASES["hidden"]` does."""
    parts = (node for node in ast.walk(tree) if isinstance(node, ast.Subscript | ast.Attribute))
    return any(isinstance(part.value, ast.Name) and part.value.id == name for part in parts)


def _definitions(user: _Statement, statements: list[_Statement]) -> Iterator[_Statement]:
    used = user.names(*_LOADS)
    for name in used - user.binds if user.checks else used:
        found = [each for each in statements if name in each.binds]
        if len(found) > 1 and not all(isinstance(each.node, IMPORTS) for each in found):
            raise A4Error(
                f"{found[1].place} sets `{name}` again, so a private value could go out with a "
                "public check. Choose another name."
            )
        if found and found[0].is_private:
            raise A4Error(f"{user.place} needs `{name}`, which is part of a private check.")
        yield from found


def _only_defines(node: ast.stmt) -> bool:
    """Whether it gives things names, and changes nothing that has one."""
    match node:
        case ast.ImportFrom(names=[ast.alias("*")]):
            return False
        case ast.Assign(targets):
            return all(isinstance(each, ast.Name | ast.Tuple) for each in targets)
        case ast.If() | ast.With():
            return all(map(_only_defines, [*node.body, *getattr(node, "orelse", ())]))
    return isinstance(node, (*DEFINITIONS, *IMPORTS, ast.AnnAssign))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _text(statements: list[_Statement], needed: set[_Statement]) -> str:
    """It has no comments, as any of them may be about a private check."""
    parts = []
    for each in statements:
        if each in needed:
            parts.append(ast.unparse(each.node))
        else:
            parts += map(_notice, each.checks)
    return _OPENING + "".join(f"{part}\n" for part in parts)


def _notice(check: Check) -> str:
    """What takes a private check's place, so that students learn what it is worth."""
    options = f"function={check.function!r}, weight={check.weight!r}, private=True"
    if check.is_private_value:
        return f"exercise.expect('', {options}, calls=())"
    return f"exercise.expect('', {{'withheld': None}}, {options})"
