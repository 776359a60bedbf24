"""`a4 update` while JupyterLab, in a real browser, holds work that is not saved."""

import nbformat
from playwright.sync_api import expect

from a4kit.update import update
from tests.handout.helpers import MODULE, NOTEBOOK, STUB_LINE, read
from tests.handout.test_lab import PATIENCE, address, page, pytestmark, run, save, select

__all__ = ["address", "page", "pytestmark"]


def test_saving_after_an_update_keeps_the_work_and_the_corrections(page, clone, second_edition):
    editor = page.locator(".jp-FileEditor:visible")
    expect(editor).to_contain_text("Assignment `pca`", timeout=PATIENCE)
    code = read(clone / MODULE).replace(STUB_LINE, "    return X\n", 1)

    def type_over(place, text):
        place.click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(text)

    type_over(editor, code)
    answer = select(page, "*Your answer here.*")
    answer.dblclick()
    type_over(answer.locator(".cm-content"), "My first thought.")

    assert update(clone, str(second_edition)).changed == [MODULE, NOTEBOOK]

    # The tabs still show the old edition, however often they are saved.
    for thought in ("My second thought.", "My last thought."):
        type_over(answer.locator(".cm-content"), thought)
        save(page)
        cells = [cell.source for cell in nbformat.read(clone / NOTEBOOK, 4).cells]
        for text in (thought, "# corrected code", "A corrected prompt.", "A new cell."):
            assert sum(text in cell for cell in cells) == 1
        page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
    editor.click()
    save(page)
    assert "    return X\n" in read(clone / MODULE)
    assert "(corrected)" in read(clone / MODULE)
    assert update(clone).changed == []

    page.evaluate("jupyterapp.shell.currentWidget.context.revert()")
    expect(editor).to_contain_text("(corrected)", timeout=PATIENCE)

    # Now that the tab has shown the correction, undoing it is the student's own choice.
    type_over(editor, code)
    save(page)
    assert read(clone / MODULE) == code

    # The card of that wrong answer has its hints folded in.
    type_over(select(page, 'a4.check("').locator(".cm-content"), 'import a4; a4.check("pca")')
    card = run(page, 'import a4; a4.check("pca")')
    hint = card.get_by_text("Along which axis do you average")
    card.get_by_text("Hint 1 of 3").first.click()
    expect(hint).to_be_visible()
    expect(card.get_by_text("What happens when you subtract")).to_be_hidden()
