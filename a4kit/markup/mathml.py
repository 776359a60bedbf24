"""LaTeX formulas as MathML, from which both the PDF and the pages draw them."""

import threading
from concurrent.futures import ThreadPoolExecutor

from lxml.html import HtmlElement, fragment_fromstring
from math_core import LatexError, LatexToMathML

from a4kit.markup.latex import Macros, rewrite

MAX_DEPTH = 30
STACK_BYTES = 128 * 2**20

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
# All that the PDF can draw, and nothing that links or loads.
_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mpadded", "mphantom", "menclose"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd", "b", "i", "em", "code", "span"),
}


def to_mathml(latex: str, macros: Macros, *, block: bool) -> HtmlElement | None:
    """The formula's tree, or None if any part of it would be lost or garbled.

    What the formula defines is added to `macros`.
    """
    try:
        latex = rewrite(latex, macros)
        root = _convert(latex, block)
        if r"\\" in latex:  # it starts a line anywhere, but for math-core only in an environment
            lines = _convert(rf"\begin{{gathered}}{latex} \end{{gathered}}", block)
            root = lines if len(lines[0]) > 1 else root
    except (ValueError, LatexError):
        return None
    for table in root.findall(".//mtable"):
        if len(table) > 1 and not table[-1].xpath("*/*"):  # the empty row after a last \\
            if table[-1].xpath("*[contains(@style, 'border-top')]"):
                table.set("style", f"{table.get('style', '')}border-bottom: 0.05em solid;")
            del table[-1]
    return root if _is_sound(root, 0) else None


def _convert(latex: str, block: bool) -> HtmlElement:
    # math-core recurses without limit, so on an ordinary stack deep nesting ends the process.
    usual = threading.stack_size(STACK_BYTES)
    with ThreadPoolExecutor(1) as thread:
        markup = thread.submit(_CONVERTER.convert_with_local_state, latex, displaystyle=block)
        threading.stack_size(usual)
    return fragment_fromstring(markup.result().replace("&ApplyFunction;", "\u2061"))


def _is_sound(node: HtmlElement, depth: int) -> bool:
    is_known = node.tag in _TAGS and depth <= MAX_DEPTH
    return is_known and all(_is_sound(child, depth + 1) for child in node)
