"""The text of PDFs. Another process reads them, so that a hang or a crash costs only one."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_uint
from itertools import islice
from pathlib import Path

import pypdfium2 as pdfium

MAX_PAGES = 100
_AT_ONCE, _SECONDS = 50, 30

# As in a4kit/report/report.typ.
_KEYWORD = "made-by-a4-report"
_FAINT, _PAPER = (95, 95, 95), (246, 246, 246)
_HEADING_SIZE, _TABLE_SIZE, _BLOCK_SIZE = 13, 9, 8


def pdf_texts(paths: list[Path]) -> list[str | None]:
    """What each one's author wrote. None if it holds no text, as a scan does, or is damaged."""
    from joblib import cpu_count

    batches = [paths[at : at + _AT_ONCE] for at in range(0, len(paths), _AT_ONCE)]
    with ThreadPoolExecutor(cpu_count()) as pool:
        return [text for texts in pool.map(_read_elsewhere, batches) for text in texts]


def _read_elsewhere(paths: list[Path]) -> list[str | None]:
    command = [sys.executable, "-P", __file__, *(str(path) for path in paths)]
    try:
        run = subprocess.run(command, capture_output=True, check=True, timeout=_SECONDS)
    except subprocess.SubprocessError:
        half = len(paths) // 2
        return _read_elsewhere(paths[:half]) + _read_elsewhere(paths[half:]) if half else [None]
    return json.loads(run.stdout)


def _read(path: str) -> str | None:
    document = pdfium.PdfDocument(path)
    is_ours, texts = _KEYWORD in document.get_metadata_value("Keywords"), []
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
    code_blocks = [each.get_bounds() for each in shapes if _colour(each) == _PAPER]
    for each in objects:
        if isinstance(each, pdfium.PdfTextObj):
            size, height = round(each.get_font_size(), 1), each.get_bounds()[1]
            is_code = any(bottom <= height <= top for _, bottom, _, top in code_blocks)
            is_output = size == _TABLE_SIZE or (size == _BLOCK_SIZE and not is_code)
            if is_output or size >= _HEADING_SIZE or _colour(each) == _FAINT:
                page.remove_obj(each)


def _colour(thing: pdfium.PdfObject) -> tuple[int, ...]:
    channels = [c_uint() for _ in "rgba"]
    pdfium.raw.FPDFPageObj_GetFillColor(thing, *channels)
    return tuple(channel.value for channel in channels[:3])


if __name__ == "__main__":
    json.dump([_read(path) for path in sys.argv[1:]], sys.stdout)
