"""LaTeX formulas as MathML, from which both the PDF and the pages draw them."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

MAX_LENGTH = 5000
MAX_DEPTH = 24

# Commands that Jupyter knows and latex2mathml does not, or reads differently.
_SYNONYMS = {
    r"\\(arg|Pr)(?![A-Za-z])": r"\\operatorname{\1}",
    r"\\(begin|end)\{(?:aligned|align|eqnarray\*?)\}": r"\\\1{align*}",
    r"\\not\s*=": r"\\neq ",
    r"\\(?:nonumber|notag|label\{[^{}]*\})": "",
}
_CHILDREN = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}


def to_mathml(latex: str, *, block: bool) -> Element | None:
    """The formula's tree, or None if any part of it would be lost or garbled."""
    braces = re.sub(r"\\.", "", latex)
    if len(latex) > MAX_LENGTH or braces.count("{") != braces.count("}"):
        return None
    for pattern, replacement in _SYNONYMS.items():
        latex = re.sub(pattern, replacement, latex)
    try:
        root = convert_to_element(latex, display="block" if block else "inline")
    except Exception:  # latex2mathml's errors share no base class
        return None
    for node in root.iter():
        node.text = html.unescape(node.text or "")
    return root if _is_sound(root, 0) else None


def _is_sound(node: Element, depth: int) -> bool:
    is_unknown_command = node.tag != "mtext" and re.match(r"\\.", node.text or "")
    if depth > MAX_DEPTH or is_unknown_command or len(node) != _CHILDREN.get(node.tag, len(node)):
        return False
    return all(_is_sound(child, depth + 1) for child in node)
