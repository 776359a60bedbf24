"""Turn Markdown, maths and code into HTML that runs nothing and loads nothing."""

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from a4kit.checks.html import card

_MACRO = re.compile(
    r"\\(def|newcommand|newenvironment|DeclareMathOperator)"
)  # can expand endlessly
# LaTeX can set other attributes too, such as a link or a style.
_MATHS_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "columnalign", "linethickness", "movablelimits"),
    *("stretchy", "fence", "form", "accent", "width"),
}


def _maths(latex: str, options: dict[str, Any]) -> str:
    as_typed = Markup("<code>{}</code>").format(latex)
    if _MACRO.search(latex):
        return as_typed
    try:
        root = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter has no common base class for "not valid LaTeX"
        return as_typed
    for element in root.iter():
        element.text = html.unescape(element.text or "")
        element.attrib = {k: v for k, v in element.attrib.items() if k in _MATHS_ATTRIBUTES}
    return tostring(root, encoding="unicode", method="html")


def _image(renderer: RendererHTML, tokens: Sequence[Token], index: int, *context: Any) -> str:
    if str(tokens[index].attrs["src"]).startswith("data:image/"):
        return RendererHTML.image(renderer, tokens, index, *context)
    return Markup("<em>[picture: {}]</em>").format(tokens[index].content)


def _parser(*, breaks: bool) -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": False, "breaks": breaks})
    parser.add_render_rule("image", _image)
    return parser.use(dollarmath_plugin, renderer=_maths, allow_labels=False, double_inline=True)


_DOCUMENTS, _COMMENTS = _parser(breaks=False), _parser(breaks=True)
# A link in a student's notebook could lead the marker to a page of the student's making.
_DOCUMENTS.add_render_rule("link_open", lambda *_: "<u>")
_DOCUMENTS.add_render_rule("link_close", lambda *_: "</u>")


@lru_cache(maxsize=256)  # a model answer is on every student's page
def markdown(text: str) -> Markup:
    return Markup(_DOCUMENTS.render(text))


def comment(text: str) -> Markup:
    """Markdown as it is typed into a comment box, where a new line means a new line."""
    return Markup(_COMMENTS.render(text))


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
