"""The LaTeX that Jupyter draws, rewritten as the smaller dialect that math-core reads.

Macros are expanded here and not there, so that one which grows without end can be stopped.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

MAX_TOKENS = 20_000  # of one formula, with all that its macros expand to
MAX_WORK = 1_000_000  # tokens of one document
WORK_PER_FORMULA = 100

_STARRED = "operatorname|tag|[hv]space|DeclareMathOperator|(?:re)?newcommand"
_TOKEN = re.compile(rf"\\(?:{_STARRED})\*|\\[a-zA-Z]+|\\.|#\d|.", re.DOTALL)
DEFINITION = re.compile(r"\\(?:[gex]?def|let|(?:new|renew|provide)command|DeclareMathOperator)\b")
_TEXT = {rf"\text{style}" for style in ("", "rm", "bf", "it", "tt", "sf")}
_OPERATORS = {r"\mathop", r"\operatorname", r"\operatorname*"}

_MISSING = r"""
\def\cr{\\} \def\newline{\\} \def\ldots{…} \def\dots{…} \def\dotsc{…} \def\dotso{…}
\def\dotsb{\cdots} \def\dotsm{\cdots} \def\dotsi{\cdots} \def\centerdot{\cdot}
\def\thicksim{\sim} \def\thickapprox{\approx} \def\smallsetminus{\setminus} \def\shortmid{\mid}
\def\LaTeX{\text{LaTeX}} \def\TeX{\text{TeX}} \def\mbox{\text} \def\hbox{\text}
\def\textnormal{\text} \def\textup{\text} \def\fbox#1{\boxed{\text{#1}}} \def\framebox{\fbox}
\def\pmb{\boldsymbol} \def\mathbfit{\boldsymbol} \def\mathup{\mathrm} \def\mathnormal{}
\def\tag#1{\qquad\text{(#1)}} \def\tag*{\qquad\text} \def\hspace*{\hspace}
\def\substack#1{\begin{subarray}{c}#1\end{subarray}} \def\cancelto#1#2{\cancel{#2}^{#1}}
\def\matrix#1{\begin{matrix}#1\end{matrix}} \def\pmatrix#1{\begin{pmatrix}#1\end{pmatrix}}
\def\cases#1{\begin{cases}#1\end{cases}} \def\eqalign#1{\begin{aligned}#1\end{aligned}}
\def\displaylines#1{\begin{gathered}#1\end{gathered}} \def\buildrel#1\over{\overset{#1}}
\def\label#1{} \def\require#1{} \def\vspace#1{} \def\vspace*#1{} \def\href#1{}
"""
# These only adjust sizes and places.
_IGNORED = """
global nonumber notag strut hfill hfil allowbreak nobreak smash rlap llap mathclap mathllap mathrlap
tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge
"""
_REWRITES = {
    r"(\\(?:begin|end))\s+": r"\1",
    r"\\(?:begin|end)\{(?:equation\*?|displaymath|math)\}": " ",
    r"(\\begin\{align(?:ed)?at\*?\})\s*\{\d+\}": r"\1",
    r"\\(begin|end)\{(?:(?:fl)?align(?:at|edat)?\*?|split)\}": r"\\\1{aligned}",
    r"\\(begin|end)\{(?:gather|multline)\*?\}": r"\\\1{gathered}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{darray}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{darray}",
    r"\\(begin|end)\{smallmatrix\}": r"\\\1{matrix}",
    r"(\\begin\{array\})\s*\{\s*(?:\*\{\d+\}\s*(?:c|\{c\}))?\}": r"\1{c}",
    r"@\{\}": " ",
    r"\\\\\[\s*-?[\d.]+\s*[a-z]{2}\s*\]": r"\\\\",
    r"(\\(?:left|[bB]igg?l?))\s*(?:<|\\lt\b)": r"\1\\langle ",
    r"(\\(?:right|[bB]igg?r?))\s*(?:>|\\gt\b)": r"\1\\rangle ",
    r"\\\s": r"\\ ",
}


@dataclass(frozen=True)
class Macro:
    body: list[str]
    ends: tuple[str, ...] = ()  # for each parameter the token that ends it, or "" for one argument
    default: list[str] | None = None  # makes the first parameter optional


@dataclass
class Macros:
    """What one document's formulas have defined, and how much more they may expand to."""

    defined: dict[str, Macro] = field(default_factory=dict)
    work_left: int = MAX_WORK


def rewrite(latex: str, macros: Macros) -> str:
    """Expand `latex`, and add what it defines to `macros`. Raises ValueError if it is malformed."""
    try:
        latex = _expand(latex, macros, _built_in())
    except IndexError:
        raise ValueError("an argument is missing or not closed") from None
    for pattern, replacement in _REWRITES.items():
        latex = re.sub(pattern, replacement, latex)
    if any(map(DEFINITION.match, _TOKEN.findall(latex))):
        raise ValueError("a definition inside text")
    return latex


@cache
def _built_in() -> dict[str, Macro]:
    macros = Macros({f"\\{name}": Macro([]) for name in _IGNORED.split()})
    _expand(_MISSING, macros, {})
    return macros.defined


def _expand(latex: str, macros: Macros, built_in: dict[str, Macro]) -> str:
    ahead, done = _TOKEN.findall(latex)[::-1], []  # the next token is the last of `ahead`
    least_left = max(0, macros.work_left - MAX_TOKENS)
    macros.work_left -= len(ahead) + WORK_PER_FORMULA
    while ahead:
        if macros.work_left < least_left:
            raise ValueError("too long")
        token, put_back = ahead.pop(), []
        if macro := macros.defined.get(token) or built_in.get(token):
            put_back = _call(macro, ahead)
        elif DEFINITION.match(token):
            _define(token, ahead, macros.defined)
        elif token in _TEXT:
            text, *rest = re.split(r"(?<!\\)\$|\\[()]", _joined(_argument(ahead)), maxsplit=2)
            done.append(f"{token}{{{_as_text(text)}}}")
            if rest:  # a formula inside the text, and the text after it
                put_back = _TOKEN.findall(f"{{{rest[0]}}}{token}{{{rest[1]}}}")
        elif token in _OPERATORS:
            put_back = _operator(token, ahead)
        elif token == "%":
            while ahead and ahead.pop() != "\n":
                pass
        else:
            done.append(token)
        macros.work_left -= len(put_back)
        ahead += reversed(put_back)
    return _joined(done)


def _joined(tokens: list[str]) -> str:
    """A space keeps a command apart from a letter that follows it."""
    return "".join(
        f"{token} " if re.fullmatch(r"\\[a-zA-Z]+", token) and after.isalpha() else token
        for token, after in zip(tokens, [*tokens[1:], ""], strict=False)
    )


def _as_text(text: str) -> str:
    escaped = re.sub(r"(?<!\\)[_&%#]", r"\\\g<0>", text)
    return re.sub(r"(\\[_&%#${}])\s", r"\1~", escaped)  # math-core would swallow the space


def _operator(command: str, ahead: list[str]) -> list[str]:
    """math-core puts limits only under an operator whose name is plain letters."""
    name = _argument(ahead)
    if command != r"\mathop":
        if not re.search(r"\\[a-zA-Z!]|[_^]", "".join(name)):
            return [_as_is(command), "{", *name, "}"]
        name = [r"\mathrm", "{", *name, "}"]
    operator = [_as_is(r"\mathop"), "{", *name, "}"]
    has_limits = _next_is(r"\limits", ahead) or command != r"\operatorname"
    if not _next_is(r"\nolimits", ahead) and has_limits and _next_is("_", ahead):
        return [r"\underset", "{", *_argument(ahead), "}", "{", *operator, "}"]
    return operator


def _as_is(token: str) -> str:
    """With a space, the token is not expanded again."""
    return f"{token} "


def _define(command: str, ahead: list[str], macros: dict[str, Macro]) -> None:
    [name] = [token for token in _argument(ahead) if token.strip()]
    if command == r"\let":
        _next_is("=", ahead)
        [other] = _argument(ahead)
        macros[name] = macros.get(other) or _built_in().get(other) or Macro([_as_is(other)])
    elif command.endswith("def"):
        ends: list[str] = []
        while not _next_is("{", ahead):
            if (token := ahead.pop()).startswith("#"):
                ends.append("")
            else:
                ends[-1] = token
        macros[name] = Macro(_until("}", ahead), tuple(ends))
    elif command.startswith(r"\DeclareMathOperator"):
        operator = command.replace("DeclareMathOperator", "operatorname")
        macros[name] = Macro([operator, "{", *_argument(ahead), "}"])
    else:
        count = int("".join(_optional(ahead) or "0")[:2])
        default = _optional(ahead)
        macros[name] = Macro(_argument(ahead), ("",) * count, default)


def _call(macro: Macro, ahead: list[str]) -> list[str]:
    arguments = []
    if macro.default is not None:
        given = _optional(ahead)
        arguments.append(macro.default if given is None else given)
    for end in macro.ends[len(arguments) :]:
        arguments.append(_until(end, ahead) if end else _argument(ahead))
    by_name = {f"#{number}": each for number, each in enumerate(arguments, start=1)}
    expanded = (each for token in macro.body for each in by_name.get(token, [token]))
    return list(islice(expanded, MAX_TOKENS))


def _next_is(token: str, ahead: list[str]) -> bool:
    """Skip white space, and take `token` if it comes next."""
    while ahead and ahead[-1].isspace():
        ahead.pop()
    return ahead[-1:] == [token] and bool(ahead.pop())


def _argument(ahead: list[str]) -> list[str]:
    return _until("}", ahead) if _next_is("{", ahead) else [ahead.pop()]


def _optional(ahead: list[str]) -> list[str] | None:
    return _until("]", ahead) if _next_is("[", ahead) else None


def _until(end: str, ahead: list[str]) -> list[str]:
    taken, depth = [], 0
    while (token := ahead.pop()) != end or depth:
        depth += (token == "{") - (token == "}")
        taken.append(token)
    return taken
