"""Markdown and its formulas as Jupyter reads them. The PDF and the pages each draw the tokens."""

import re
from collections.abc import Iterator
from uuid import uuid4

from markdown_it import MarkdownIt
from markdown_it.token import Token

from a4kit.mathml import MAX_LENGTH

MAX_NESTING = 50
PARSER = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING})
PARSER.enable(["table", "strikethrough"]).disable("html_block")

# Like Jupyter, put a placeholder for each formula first, since its *, | and - are no Markdown.
_KEY = uuid4().hex  # so that nothing that a student types looks like a placeholder
_PLACEHOLDER = re.compile(rf"@{_KEY}(\d+)@")
_LATEX = rf"(?:\\.|(?!\n[ \t]*\n)[^\\]){{1,{MAX_LENGTH}}}?"  # ends with its paragraph at the latest
# After the first $ of "$5 and $10", "$5 for $x$" or "5$ and 10$".
_PRICE = r"\d[^$]*(?:\$\d|\s\$[\w\\])|(?<=\d\$)\s"
_FORMULA = re.compile(
    rf"""
    (?P<code> ^[ ]*(?P<fence>```|~~~)[^`\n]*\n.*?(?:^[ ]*(?P=fence)|\Z)
            | (?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`) )
    | \$\$ (?P<display>{_LATEX}) \$\$          | \\\\\[ (?P<display2>{_LATEX}) \\\\\]
    | \$ (?!{_PRICE}) (?P<inline>{_LATEX}) \$  | \\\\\( (?P<inline2>{_LATEX}) \\\\\)
    | (?P<display3> \\begin\{{(?P<name>[a-zA-Z]+\*?)\}} {_LATEX} \\end\{{(?P=name)\}} )
    | (?P<escape> \\[$`\\] )
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def parse(text: str) -> list[Token] | None:
    """markdown-it's tokens, or None if `text` is nested so deeply that some would be lost.

    A formula is a token of type "formula". Its `content` is the LaTeX, its `markup` all that was
    typed, and `block` says whether it stands on a line of its own.
    """
    formulas: list[Token] = []

    def take_out(match: re.Match[str]) -> str:
        kind = str(match.lastgroup)
        if kind in ("code", "escape"):
            return match[0]
        block = kind.startswith("display")
        formulas.append(Token("formula", "", 0, content=match[kind], markup=match[0], block=block))
        return f"@{_KEY}{len(formulas) - 1}@"

    tokens = PARSER.parse(_FORMULA.sub(take_out, text))
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        return None
    return list(_put_back(tokens, formulas))


def _put_back(tokens: list[Token], formulas: list[Token]) -> Iterator[Token]:
    """In running text a placeholder becomes a formula. In code or a link, it is what was typed."""

    def typed(text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: formulas[int(match[1])].markup, text)

    for token in tokens:
        if token.type == "text":
            for index, piece in enumerate(_PLACEHOLDER.split(token.content)):  # text, number, ...
                yield formulas[int(piece)] if index % 2 else Token("text", "", 0, content=piece)
            continue
        token.content, token.info = typed(token.content), typed(token.info)
        token.attrs = {name: typed(str(value)) for name, value in token.attrs.items()}
        token.children = token.children and list(_put_back(token.children, formulas))
        yield token
