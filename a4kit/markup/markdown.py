"""Markdown and its formulas as Jupyter reads them. The PDF and the pages each draw the tree."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from html import escape
from importlib.util import find_spec
from typing import Any
from uuid import uuid4

from lxml.html import Element, HtmlElement
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from a4kit.markup.html_tree import KNOWN_TAGS, MAX_DEPTH, plain_tree, without_controls
from a4kit.markup.latex import DEFINITION, Macros, rewrite

# Colab cannot, but there a text is only read to see whether anything else in it would be lost.
_CAN_READ_FORMULAS = find_spec("math_core") is not None

# Like Jupyter, put a placeholder for each formula first, since its *, | and - are no Markdown.
_KEY = uuid4().hex  # so that nothing that a student types looks like a placeholder
_PLACEHOLDER = re.compile(rf"@{_KEY}(\d+)@")
# A formula ends with its paragraph at the latest, and not at a $ inside \text{}.
_PIECE = r"(?>\\(?:text[a-z]{0,6}|mbox)\{[^{}\n]*\}|\\.|(?!\n[ \t]*\n)[^\\])"
_LATEX = rf"{_PIECE}{{1,5000}}?"  # or a text full of unclosed formulas would take very long
# After the first $ of "$5 and $10", "$5 for $x$" or "5$ and 10$".
_PRICE = r"\d[^$]*(?:\$\d|\s\$[\w\\])|(?<=\d\$)\s"
_FORMULA = re.compile(
    rf"""
    (?P<code> ^[ ]*(?P<fence>```|~~~)[^`\n]*\n.*?(?:^[ ]*(?P=fence)|\Z)
            | (?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`) )
    | \$\$ (?P<display>{_PIECE}+?) \$\$          | \\\\\[ (?P<display2>{_LATEX}) \\\\\]
    | \$ (?!{_PRICE}) (?P<inline>{_PIECE}+?) \$  | \\\\\( (?P<inline2>{_LATEX}) \\\\\)
    | (?P<display3> \\begin\{{(?P<name>[a-zA-Z]+\*?)\}} (?:{_LATEX} \\end\{{(?P=name)\}})? )
    | (?P<escape> \\[$`\\] )
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
# Only a known tag whose attributes have values is HTML. So "a<b and b>c" and "<name>" stay text.
_HTML = re.compile(
    rf"""(?P<unseen> <!--(?:(?!<!--).)*?--> | <style\b[^<]*</style> )
    | (?P<tag> </?(?:{"|".join(KNOWN_TAGS)})
               (?: [\s,;]*+ (?<!\w) [\w:-]++ \s*=\s* (?:"[^"]*"|'[^']*'|[^\s<>"']++)
                 | \s+ (?:open|border|controls|allowfullscreen|nowrap) )* [\s,;]*/?> )
    | <""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


def read_markdown(text: str, macros: Macros) -> HtmlElement | None:
    """The text as `plain_tree` gives it, or None if it is nested so deeply that some would be lost.

    A formula is a <math> element, or a <code> if it cannot be typeset. Its attribute "typed" holds
    all that was typed. What it defines is added to `macros`.
    """
    return _read(text, macros, _NOTEBOOK)


def read_comment(text: str) -> HtmlElement | None:
    """Markdown as it is typed into a comment box: without HTML, and with the lines as they are."""
    return _read(text, Macros(), _COMMENT)


def read_html(markup: str, macros: Macros) -> HtmlElement | None:
    """An output's HTML. Jupyter finds formulas in each of its texts."""
    if (root := plain_tree(markup)) is None:
        return None
    formulas: list[re.Match[str]] = []
    for element in root.iter():
        element.text = _take_out(element.text or "", formulas)
        element.tail = _take_out(element.tail or "", formulas)
    return _put_back(root, formulas, macros)


def macros_in(texts: Iterable[str]) -> Macros:
    """In Jupyter, a macro that one cell defines works in every other."""
    macros = Macros()
    formulas: list[re.Match[str]] = []
    for text in filter(DEFINITION.search, texts):
        _take_out(without_controls(text), formulas)
    for latex in filter(DEFINITION.search, (each[str(each.lastgroup)] for each in formulas)):
        with suppress(ValueError):
            rewrite(latex, macros)
    return macros


def _read(text: str, macros: Macros, parser: MarkdownIt) -> HtmlElement | None:
    formulas: list[re.Match[str]] = []
    tokens = parser.parse(_take_out(without_controls(text), formulas))
    if any(token.level >= MAX_DEPTH - 1 for token in tokens):
        return None
    root = plain_tree(parser.renderer.render(tokens, parser.options, {}))
    return None if root is None else _put_back(root, formulas, macros)


def _take_out(text: str, formulas: list[re.Match[str]]) -> str:
    def placeholder(match: re.Match[str]) -> str:
        if match.lastgroup in ("code", "escape"):
            return match[0]
        formulas.append(match)
        return f"@{_KEY}{len(formulas) - 1}@"

    return _FORMULA.sub(placeholder, text)


def _put_back(
    element: HtmlElement, formulas: list[re.Match[str]], macros: Macros, in_code: bool = False
) -> HtmlElement:
    """In running text a placeholder becomes a formula. In code or a link, it is what was typed."""
    in_code = in_code or element.tag in ("code", "pre")

    def typed(text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: formulas[int(match[1])][0], text)

    def up_to_a_formula(text: str | None) -> str:
        """Return the start of `text`, and add the rest to `children`."""
        start, *rest = _PLACEHOLDER.split(typed(text or "") if in_code else text or "")
        for number, tail in zip(rest[::2], rest[1::2], strict=True):
            children.append(_formula(formulas[int(number)], macros))
            children[-1].tail = tail
        return start

    children: list[HtmlElement] = []
    element.attrib.update({name: typed(value) for name, value in element.attrib.items()})
    element.text = up_to_a_formula(element.text)
    for child in element:
        children.append(_put_back(child, formulas, macros, in_code))
        child.tail = up_to_a_formula(child.tail)
    element[:] = children
    return element


def _formula(match: re.Match[str], macros: Macros) -> HtmlElement:
    if not _CAN_READ_FORMULAS:
        return Element("math", typed=match[0])
    from a4kit.markup.mathml import to_mathml

    kind = str(match.lastgroup)
    formula = to_mathml(match[kind], macros, block=kind.startswith("display"))
    if formula is None:
        formula = Element("code")
        formula.text = match[0]
    formula.set("typed", match[0])
    return formula


def _only_html(_: object, tokens: Sequence[Token], index: int, *context: Any) -> str:
    def kept(match: re.Match[str]) -> str:
        return "" if match["unseen"] else match["tag"] or escape(match[0])

    return _HTML.sub(kept, tokens[index].content)


def _keep_operators(state: StateInline, silent: bool) -> bool:
    """Emphasis starts only before a word, so X*w*2 keeps its asterisks. __init__ stays as well."""
    known, start = len(state.delimiters), state.pos
    if not emphasis.tokenize(state, silent):
        return False
    if re.match(r"[^\s(\[\"*_~]", state.src[start - 1 : start]) or state.src.startswith(
        "__", start
    ):
        for delimiter in state.delimiters[known:]:
            delimiter.open = False
    return True


def _parser(**options: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH, **options})
    return parser.enable(["table", "strikethrough"])


_NOTEBOOK = _parser()
_NOTEBOOK.add_render_rule("html_block", _only_html)
_NOTEBOOK.add_render_rule("html_inline", _only_html)
_COMMENT = _parser(html=False, breaks=True)
_COMMENT.inline.ruler.at("emphasis", _keep_operators)
