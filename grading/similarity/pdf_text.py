"""The text of PDFs."""

from ctypes import c_uint
from itertools import islice
from pathlib import Path

import pypdfium2 as pdfium

from a4kit.errors import A4Error
from a4kit.report.style import BLOCK_SIZE, FAINT, HEADING_SIZE, KEYWORD, PAPER, TABLE_SIZE
from grading.elsewhere import call_elsewhere, on_all_cores

MAX_PAGES = 100
MAX_SECONDS = 30


def pdf_texts(paths: list[Path]) -> list[str | None]:
    """What each one's author wrote. None if it holds no text, as a scan does, or is damaged."""
    return list(on_all_cores(_read_elsewhere, paths))


def _read_elsewhere(path: Path) -> str | None:
    try:
        return call_elsewhere(_read, path.absolute(), seconds=MAX_SECONDS)
    except A4Error:
        return None


def _read(path: Path) -> str | None:
    with pdfium.PdfDocument(path) as document:
        is_ours, texts = KEYWORD in document.get_metadata_value("Keywords"), []
        for page in islice(document, MAX_PAGES):
            if is_ours:
                _keep_answers(page)
            texts.append(page.get_textpage().get_text_range())
    text = "\n\n".join(texts)
    return text if is_ours or text.strip() else None


def _keep_answers(page: pdfium.PdfPage) -> None:
    """Take out headings, prompts, footers, tables and outputs, which their style tells."""
    objects = list(page.get_objects(max_depth=1))
    shapes = (each for each in objects if not isinstance(each, pdfium.PdfTextObj))
    code_blocks = [each.get_bounds() for each in shapes if _colour(each) == PAPER]
    for each in objects:
        if isinstance(each, pdfium.PdfTextObj):
            size, height = round(each.get_font_size(), 1), each.get_bounds()[1]
            is_code = any(bottom <= height <= top for _, bottom, _, top in code_blocks)
            is_output = size == TABLE_SIZE or (size == BLOCK_SIZE and not is_code)
            if is_output or size >= HEADING_SIZE or _colour(each) == FAINT:
                page.remove_obj(each)


def _colour(thing: pdfium.PdfObject) -> tuple[int, ...]:
    channels = [c_uint() for _ in "rgba"]
    pdfium.raw.FPDFPageObj_GetFillColor(thing, *channels)
    return tuple(channel.value for channel in channels[:3])
