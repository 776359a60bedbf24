"""Any HTML as a tree of a few plain elements, which keeps its words and can run nothing."""

import re

from lxml.html import Element, HtmlElement, HTMLParser, document_fromstring
from PIL.ImageColor import getrgb

MAX_DEPTH = 50

# Each element of the tree, with the other tags that become it.
_ELEMENTS = {
    "p": "div center section article header footer figure figcaption details summary dl dt dd",
    "strong": "b",
    "em": "i cite var dfn",
    "s": "del strike",
    "u": "ins",
    "code": "tt kbd samp",
    "span": "font small big mark abbr nobr colgroup col",
    "object": "iframe video audio canvas svg embed math",  # what only a browser can show
}
_SAME = "a blockquote br caption h1 h2 h3 h4 h5 h6 hr img li ol pre sub sup ul"
_TABLE = "table thead tbody tfoot tr th td"
KNOWN_TAGS = {tag: name for name, tags in _ELEMENTS.items() for tag in (name, *tags.split())}
KNOWN_TAGS |= {tag: tag for tag in f"{_SAME} {_TABLE}".split()}
_ATTRIBUTES = {
    "a": ["href"],
    "img": ["src", "alt"],
    "ol": ["start"],
    "code": ["class"],
    "th": ["colspan", "rowspan"],
    "td": ["colspan", "rowspan"],
}
_UNSEEN = ("script", "style", "title", "template")
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
)


def without_controls(text: str) -> str:
    """Drop terminal colours and control characters."""
    return _UNPRINTABLE.sub("", text)


def plain_tree(markup: str) -> HtmlElement | None:
    """None if the HTML is nested so deeply that some could be lost.

    Of a style, "align", "color" and "background" are kept, as attributes of those names.
    """
    markup = re.sub(
        r"(?i)<(?:/?(?:html|head|body)|!doctype)\b[^<>]*>", "", without_controls(markup)
    )
    markup = re.sub(r"(?i)</br>", "<br>", markup)
    parser = HTMLParser(remove_comments=True, remove_pis=True, huge_tree=True)
    body = document_fromstring(f"<body>{markup}", parser).body
    styles: dict[str, str] = {}  # by id, which is how a styled data frame colours a cell
    for rule in "".join(body.xpath("//style/text()")).split("}"):
        selectors, _, style = rule.partition("{")
        for selector in map(str.strip, selectors.split(",")):
            styles[selector] = f"{styles.get(selector, '')};{style}"
    root = Element("div")
    try:
        _copy_content(body, root, styles, 0)
    except RecursionError:
        return None
    return root


def _copy_content(old: HtmlElement, new: HtmlElement, styles: dict[str, str], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    new.text = without_controls(old.text or "")
    for child in old:
        copy = Element(KNOWN_TAGS.get(child.tag, "span"))
        new.append(copy)
        copy.tail = without_controls(child.tail or "")
        is_icon = child.tag == "button" and not child.text_content().strip()
        if child.tag not in _UNSEEN and not is_icon:
            copy.attrib.update(_attributes(child, styles))
            _copy_content(child, copy, styles, depth + 1)


def _attributes(element: HtmlElement, styles: dict[str, str]) -> dict[str, str]:
    names = _ATTRIBUTES.get(element.tag, [])
    kept = {name: without_controls(value) for name, value in element.items() if name in names}
    style = f"{styles.get('#' + element.get('id', ''), '')};{element.get('style', '')}".lower()
    declared = re.findall(r"(?:^|;)\s*(?:text-)?([\w-]+)\s*:([^;!]*)", style)
    said = {**element.attrib, **dict(declared)}
    if (align := said.get("align", element.tag).strip()) in ("left", "center", "right"):
        kept["align"] = align
    ink, paper = _colour(said.get("color")), _colour(said.get("background-color"))
    # A colour that is hard to read without the rest of its style is left out.
    is_pair = ink and paper and element.tag in ("th", "td")
    if ink and (is_pair or _brightness(ink) < 200):
        kept["color"] = ink
    if paper and (is_pair or _brightness(paper) > 120):
        kept["background"] = paper
    return kept


def _colour(css: str | None) -> str | None:
    try:
        return "#" + bytes(getrgb((css or "").strip())[:3]).hex()
    except ValueError:
        return None


def _brightness(colour: str) -> float:
    red, green, blue = getrgb(colour)[:3]
    return 0.3 * red + 0.59 * green + 0.11 * blue
