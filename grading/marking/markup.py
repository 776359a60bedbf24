"""Turn Markdown, maths and code into HTML that runs nothing and loads nothing."""

from functools import cache, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from lxml.html import HtmlElement, tostring
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from a4kit.checks.html import card
from a4kit.markup.latex import Macros
from a4kit.markup.markdown import read_comment, read_markdown

# The attributes that a page gets. Colours are not among them, so that no text can hide.
_ATTRIBUTES = {"align", "colspan", "rowspan", "start", "src", "alt", "href"}
# Chromium draws nothing for \boxed and \cancel.
_BOXED = "border: 0.05em solid; padding: 0.2em"
_CANCELLED = "background: linear-gradient(to top left, #0000 46%, currentcolor 50%, #0000 54%)"


@lru_cache(maxsize=256)  # rubrics and model answers are drawn again and again
def markdown(text: str) -> Markup:
    return cell(text, Macros())


def cell(text: str, macros: Macros) -> Markup:
    """A link in a student's notebook could lead the marker to a page of the student's making."""
    root = read_markdown(text, macros)
    for link in [] if root is None else root.findall(".//a"):
        link.tag = "u"
        link.attrib.clear()
    return _draw(root, text)


@lru_cache(maxsize=256)  # the rubric's sentences are on every student's page
def comment(text: str) -> Markup:
    return _draw(read_comment(text), text)


def _draw(root: HtmlElement | None, text: str) -> Markup:
    if root is None:
        return Markup("<pre>{}</pre>").format(text)
    for element in root.xpath(".//*[not(ancestor-or-self::math)]"):
        if element.tag == "img" and not element.get("src", "").startswith("data:image/"):
            element.tag, element.text = "em", f"[picture: {element.get('alt', '')}]"
            element.attrib.clear()
        if element.tag == "object":
            element.tag, element.text = "em", f"[embedded part] {element.text}"
        for name in set(element.attrib) - _ATTRIBUTES:
            del element.attrib[name]
    for element in root.iter("menclose"):
        element.set("style", _BOXED if element.get("notation") == "box" else _CANCELLED)
    return Markup(tostring(root, encoding="unicode").removeprefix("<div>").removesuffix("</div>"))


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
        each.__name__: each for each in (markdown, cell, comment, message, python_lines, points)
    }
    environment.globals["code_style"] = Markup(
        "\n".join(HtmlFormatter().get_token_style_defs(".code"))
    )
    return environment


def render(name: str, **values: object) -> str:
    """A part of the marking page. A file's name can hold what UTF-8 cannot."""
    text = templates("grading.marking").get_template(name).render(values)
    return text.encode(errors="replace").decode()
