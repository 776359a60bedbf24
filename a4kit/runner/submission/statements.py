"""One top-level statement of a file, compiled on its own."""

import ast
import marshal
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
MAX_CODE_BYTES = 2_000_000

_SCOPES = (ast.Lambda, ast.comprehension)
_LITERALS = (ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.List, ast.Dict, ast.UnaryOp)


@dataclass(eq=False)
class Statement:
    line: int
    node: ast.stmt | None = None  # None if it does not compile
    code: bytes = b""  # marshalled, for the worker
    error: str = ""  # why it does not compile; `line` is then the line of the error
    text: str = ""  # kept only if it cannot be parsed
    stray_return: bool = False  # whether such a statement holds a `return`
    binds: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # the globals and attributes that it mentions
    strings: set[str] = field(default_factory=set)

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, FUNCTIONS)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, IMPORTS)

    @cached_property
    def is_inert(self) -> bool:
        """Whether it only gives a name to a function, a class or a literal, and runs nothing."""
        return self.node is None or _is_inert(self.node)

    @property
    def has_return(self) -> bool:
        return self.node is not None and any(isinstance(n, ast.Return) for n in ast.walk(self.node))

    def is_stub(self, methods: Collection[str] = ()) -> bool:
        """Whether it defines a function with no work in it, or a class with none in `methods`."""
        if isinstance(self.node, ast.ClassDef):
            blank = {getattr(node, "name", "") for node in self.node.body if _is_blank(node)}
            return bool(methods) and blank.issuperset(methods)
        return _is_blank(self.node)

    def has_code_of(self, source: str) -> bool:
        """Whether it is the statement in `source`, but for comments and docstrings."""
        return self.node is not None and _outline(self.node) == _outline(ast.parse(source).body[0])

    def imports(self) -> Iterator[ast.Import | ast.ImportFrom]:
        """Its imports, however deep. Only blocks of statements are searched, which is quick."""
        pending: list[ast.AST] = [self.node] if self.node else []
        for node in pending:
            if isinstance(node, IMPORTS):
                yield node
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                pending += getattr(node, block, ())


def compile_statement(node: ast.stmt, file: str, flags: int) -> Statement:
    """`flags` are those of the file's imports from `__future__`."""
    code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True, optimize=0)
    statement = Statement(node.lineno, node, marshal.dumps(code), binds=set(bound_names(node)))
    if len(statement.code) > MAX_CODE_BYTES:  # the compiler works out constants such as "ab" * 2000
        raise ValueError("this is too large")
    constants: list[object] = [code]
    for constant in constants:
        if isinstance(constant, CodeType):
            statement.names.update(constant.co_names)
            constants += constant.co_consts
        elif isinstance(constant, tuple | frozenset):
            constants += constant
        elif isinstance(constant, str) and len(constant) < 200:
            statement.strings.add(constant)
    return statement


def bound_names(statement: ast.stmt) -> Iterator[str]:
    pending: list[ast.AST] = [statement]
    for node in pending:
        if isinstance(node, DEFINITIONS):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def _is_inert(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(args=arguments, decorator_list=[]):
            return all(map(_is_literal, [*arguments.defaults, *arguments.kw_defaults]))
        case ast.ClassDef(bases=[], keywords=[], decorator_list=[], body=body):
            return all(map(_is_inert, body))
        case ast.Assign([ast.Name()], value) | ast.Expr(value):
            return _is_literal(value)
    return isinstance(node, ast.Pass)


def _is_literal(value: ast.expr | None) -> bool:
    nodes = ast.walk(value) if value else ()
    return all(isinstance(node, _LITERALS) for node in nodes if isinstance(node, ast.expr))


def _outline(tree: ast.stmt) -> list[object]:
    nodes = list(ast.walk(tree))
    texts = {node.value for node in nodes if isinstance(node, ast.Expr) and _is_filler(node)}
    outline: list[object] = []
    for node in (each for each in nodes if each not in texts):
        fields = [value for _, value in ast.iter_fields(node) if not isinstance(value, ast.AST)]
        outline += [type(node), *(len(each) if isinstance(each, list) else each for each in fields)]
    return outline


def _is_blank(node: ast.stmt | None) -> bool:
    return isinstance(node, FUNCTIONS) and all(map(_is_filler, node.body))


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Assert() | ast.Expr(ast.Constant()):
            return True
        case ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name in ("NotImplementedError", "NotImplemented")
    return False
