"""Turn Markdown, maths and code into HTML that runs nothing and loads nothing."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from a4kit.checks.html import card
from a4kit.markdown import PARSER, parse
from a4kit.mathml import to_mathml

# A macro can expand without end, and so hang the server.
_MACRO = re.compile(r"\\(def|(re)?newcommand|newenvironment|DeclareMathOperator)")
# LaTeX can set other attributes too, such as a link or a style.
_MATHS_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "columnalign", "linethickness", "movablelimits"),
    *("stretchy", "fence", "form", "accent", "width"),
}


class _Renderer(RendererHTML):
    """markdown-it calls the method that is named after a token's type."""

    def draw(self, text: str) -> Markup:
        if (tokens := parse(text)) is None:
            return Markup("<pre>{}</pre>").format(text)
        return Markup(self.render(tokens, PARSER.options, {}))

    def formula(self, tokens: Sequence[Token], index: int, *context: Any) -> str:
        token = tokens[index]
        root = None if _MACRO.search(token.content) else to_mathml(token.content, block=token.block)
        if root is None:
            return f"<code>{escape(token.markup)}</code>"
        for element in root.iter():
            element.attrib = {k: v for k, v in element.attrib.items() if k in _MATHS_ATTRIBUTES}
        return tostring(root, encoding="unicode", method="html")

    def html_inline(self, tokens: Sequence[Token], index: int, *context: Any) -> str:
        return str(escape(tokens[index].content))

    def image(self, tokens: Sequence[Token], index: int, *context: Any) -> str:
        if str(tokens[index].attrs["src"]).startswith("data:image/"):
            return super().image(tokens, index, *context)
        return f"<em>[picture: {escape(tokens[index].content)}]</em>"


class _CommentRenderer(_Renderer):
    def softbreak(self, *context: Any) -> str:
        return "<br>\n"


class _DocumentRenderer(_Renderer):
    """A link in a student's notebook could lead the marker to a page of the student's making."""

    def link_open(self, *context: Any) -> str:
        return "<u>"

    def link_close(self, *context: Any) -> str:
        return "</u>"


@lru_cache(maxsize=256)  # a model answer is on every student's page
def markdown(text: str) -> Markup:
    return _DocumentRenderer().draw(text)


def comment(text: str) -> Markup:
    """Markdown as it is typed into a comment box, where a new line means a new line."""
    return _CommentRenderer().draw(text)


def message(text: str) -> Markup:
    """What the checks said, drawn as in the notebook."""
    return Markup('<div class="message">{}</div>').format(Markup(card("", text)))


def python_lines(source: str) -> list[Markup]:
    lexer = PythonLexer(stripnl=False)
    coloured = highlight(source, lexer, HtmlFormatter(nowrap=True))
    return [Markup(line) for line in coloured.removesuffix("\n").split("\n")]


def points(value: float | None) -> str:
    """A score as people write it: 1, 0.5, 0.667. No score gives no text."""
    return "" if value is None else f"{round(value, 3):g}"


@cache
def templates(package: str) -> Environment:
    """The templates of `package`. Whatever they are given is escaped."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        each.__name__: each for each in (markdown, comment, message, python_lines, points)
    }
    environment.globals["code_style"] = Markup(
        "\n".join(HtmlFormatter().get_token_style_defs(".code"))
    )
    return environment
