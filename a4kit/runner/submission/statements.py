"""One top-level statement of a file: the names that it defines, reads and changes."""

import __future__

import ast
import marshal
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import resolve_name
from opcode import EXTENDED_ARG, opmap
from types import CodeType

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
MAX_CODE_BYTES = 2_000_000

_WATCHED = {"LOAD_GLOBAL", "LOAD_NAME", "STORE_NAME", "STORE_GLOBAL", "IMPORT_NAME"}
_OPERATIONS = {opmap[name]: name for name in _WATCHED}
_ONLY_LOOK = {"print", "display", "plt", "sns"}  # calls that leave their arguments alone


@dataclass(eq=False)
class Statement:
    line: int
    node: ast.stmt | None = None  # None if it does not compile
    code: bytes = b""  # marshalled, for the worker
    error: str = ""  # why it does not compile; `line` is then the line of the error
    stray_return: bool = False  # whether such a statement holds a `return`
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # global names, now or when it is called
    reads_now: set[str] = field(default_factory=set)
    rebinds: set[str] = field(default_factory=set)  # through `global`, when it is called
    mentions: set[str] = field(default_factory=set)  # attributes too
    has_import: bool = False

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, FUNCTIONS)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, IMPORTS)

    @property
    def is_open_ended(self) -> bool:
        """Whether it may define names that it does not spell out."""
        if self.reads_now & {"globals", "exec"}:
            return True
        return self.has_import and any(
            isinstance(node, ast.ImportFrom) and node.names[0].name == "*" for node in self.nodes
        )

    @property
    def is_stub(self) -> bool:
        return isinstance(self.node, FUNCTIONS) and all(map(_is_filler, self.node.body))

    def imports(self, package: str) -> Iterator[tuple[str, str]]:
        """Yield (module, "") for `import module`, and (module, name) for `from` imports."""
        for node in self.nodes if self.has_import else ():
            if isinstance(node, ast.Import):
                yield from ((alias.name, "") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):  # more dots than there are packages
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    yield from ((module, alias.name) for alias in node.names)

    @property
    def is_definition(self) -> bool:
        """Whether running it takes no time: outside functions it has no call and no loop."""
        pending: list[ast.AST] = [self.node] if self.node else []
        for node in pending:
            if isinstance(node, ast.Call | ast.For | ast.While):
                return False
            if not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Lambda)):
                pending += ast.iter_child_nodes(node)
        return True

    @cached_property
    def has_return(self) -> bool:
        return any(isinstance(node, ast.Return) for node in self.nodes)

    @cached_property
    def quoted_words(self) -> set[str]:
        constants = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return {w for text in constants if isinstance(text, str) for w in re.findall(r"\w+", text)}

    @cached_property
    def changes(self) -> set[str]:
        """The names under which it assigns, as in `TABLE[k] = ...`."""
        return {
            _base(node)
            for node in self.nodes
            if isinstance(node, ast.Attribute | ast.Subscript)
            and not isinstance(node.ctx, ast.Load)
        } & self.reads

    @cached_property
    def may_change(self) -> set[str]:
        """The names in calls made for their effect, as in `TABLE.sort()` or `fill(TABLE)`."""
        names: set[str] = set()
        for node in self.nodes:
            if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
                if _base(call) not in _ONLY_LOOK:
                    names.update(_base(arg) for arg in call.args[:1] if isinstance(arg, ast.Name))
                if isinstance(call.func, ast.Attribute):
                    names.add(_base(call))
        return names & self.reads

    @cached_property
    def registers_with(self) -> set[str]:
        """The names in decorators such as `@dispatcher.register`."""
        decorators = getattr(self.node, "decorator_list", [])
        targets = (node.func if isinstance(node, ast.Call) else node for node in decorators)
        return {_base(node) for node in targets if isinstance(node, ast.Attribute)}

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node)) if self.node else []


def compile_statement(node: ast.stmt, file: str) -> Statement:
    """Compile `node` on its own. Annotations stay unevaluated, so they may name anything."""
    flags = __future__.annotations.compiler_flag
    code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True, optimize=0)
    statement = Statement(node.lineno, node, marshal.dumps(code))
    if len(statement.code) > MAX_CODE_BYTES:  # the compiler works out constants such as "ab" * 2000
        raise ValueError("this is too large")
    # The bytecode tells global names from local ones exactly, and is quicker to read than the tree.
    pending = [code]
    for block in pending:
        pending += [value for value in block.co_consts if isinstance(value, CodeType)]
        statement.mentions.update(block.co_names)
        for operation, name in _name_operations(block):
            if operation == "IMPORT_NAME":
                statement.has_import = True
            elif operation.startswith("LOAD"):
                statement.reads.add(name)
            elif block is code:
                statement.binds.add(name)
            elif operation == "STORE_GLOBAL":
                statement.rebinds.add(name)
        if block is code or not statement.is_function:
            statement.reads_now = set(statement.reads)
    return statement


def _name_operations(code: CodeType) -> Iterator[tuple[str, str]]:
    words, high = code.co_code, 0
    for number, low in zip(words[::2], words[1::2], strict=True):
        if operation := _OPERATIONS.get(number):
            index = high | low
            yield operation, code.co_names[index >> 1 if operation == "LOAD_GLOBAL" else index]
        high = (high | low) << 8 if number == EXTENDED_ARG else 0


def _base(node: ast.AST) -> str:
    """Return the `a` of `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Assert() | ast.Expr(ast.Constant()):
            return True
        case ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(exc=ast.expr() as error):
            return _base(error) in ("NotImplementedError", "NotImplemented")
    return False
