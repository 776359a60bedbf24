// The right half: the rubric, the score and the comment.

const boxes = { score: one("#score"), extra: one("#extra"), comment: one("#comment") };
let previewed = "";

function drawAnswer() {
  const { task, mark, scores } = answer;
  one("#place").textContent = `#${answer.number} of ${answer.total}`;
  one("#who span").textContent = answer.who.join(", ");
  one("#team").textContent = answer.who.length > 1 ? `A team of ${answer.who.length}` : "";
  one("#flag").ariaPressed = answer.flag !== null;
  for (const tab of all("[data-task]")) {
    const score = scores[tab.dataset.task] ?? null;
    tab.ariaPressed = tab.dataset.task === task;
    if (tab.dataset.number) tab.textContent = `${tab.dataset.number}: ${score === null ? "?" : +score.toFixed(2)}`;
    else tab.classList.toggle("marked", score !== null);
  }
  for (const guide of all("[data-guide]")) guide.hidden = guide.dataset.guide !== task;
  one("#to-exercises").ariaPressed = one("#rubric").hidden = isExercise();
  one("#exercises").hidden = !isExercise();
  one("#heading").textContent = taskTab().title;
  one("#points").textContent = maximum();
  one("#left").textContent = isExercise() ? "" : `${answer.left} left`;
  boxes.score.placeholder = spell(mark.automatic);
  boxes.comment.placeholder = isExercise() ? "Your reason, for the student (c)" : "A comment for the student (c)";
  const message = one(`[data-message="${task}"]`, answer.view.node);
  one("#checks").replaceChildren(message?.content.cloneNode(true) ?? "");
  one("#notices").replaceChildren(...notices().map((textContent) => make("p", { className: "warning", textContent })));
  one("#items").replaceChildren(...answer.items.map(itemRow));
  one("#task").hidden = false;
  drawEntry();
}

function notices() {
  const { node } = answer.view;
  const full = spell(criteria().reduce((sum, item) => sum + item.points, 0));
  return [
    !answer.is_graded && "This code has no current score. Run `nbgrader autograde` before you mark it.",
    answer.is_outdated && "The work or its points changed after this mark was given. Change it, or confirm it with Enter.",
    answer.has_other_work && !answer.is_outdated && "Another version was marked too, and keeps its own mark. By the rules, the one that you see leads now.",
    answer.rival && `${answer.rival} has this answer open. Press n for another one.`,
    answer.flag !== null && `Flagged. ${answer.flag}`,
    !isExercise() && Number(full) !== maximum() && `The items of a full answer add up to ${full} of ${maximum()}.`,
    one(".page", node) && !startOf(node, answer.task) && "This question's heading was not found in the report.",
  ].filter(Boolean);
}

function itemRow({ item, text, sentence }, index) {
  const row = one("#item").content.firstElementChild.cloneNode(true);
  row.dataset.id = item.id;
  Object.assign(one("kbd", row), { textContent: index + 1, className: index < 9 ? "" : "keyless" });
  one("b", row).textContent = (item.points > 0 ? "+" : "") + spell(item.points);
  one(".text", row).innerHTML = text;
  one(".sentence", row).innerHTML = sentence;
  one(".apply", row).onclick = () => act(() => toggleItem(item.id));
  one(".edit", row).onclick = () => act(() => editItem(item));
  return row;
}

function drawEntry() {
  const now = entry();
  for (const [name, text] of Object.entries({ score: scoreText(now), extra: now.extra, comment: now.comment })) {
    if (boxes[name] !== document.activeElement) boxes[name].value = text;
  }
  for (const row of all(".item")) one(".apply", row).ariaPressed = now.items.includes(Number(row.dataset.id));
  one("#nothing").ariaPressed = now.is_summed && !now.items.length;
  one("#task").classList.toggle("changed", Boolean(draft()));
  one("#given").textContent = [
    answer.mark.automatic !== null && `automatic: ${+answer.mark.automatic.toFixed(3)}`,
    now.items.length && !isSummed(now) && "typed",
    draft() ? "not saved yet" : answer.mark.manual !== null && answer.mark.marker && `by ${answer.mark.marker}`,
  ].filter(Boolean).join(" · ");
  const others = draftKeys().filter((key) => key !== draftKey()).length;
  Object.assign(one("#drafts"), { textContent: `${others} not saved`, hidden: !others });
  drawConflict();
  drawReuse();
  drawPreview(now.comment);
}

function inWords(entry) {
  const numbers = answer.items.flatMap(({ item }, index) => (entry.items.includes(item.id) ? [index + 1] : []));
  return [
    scoreText(entry) || "no score",
    numbers.length && `items ${numbers.join(", ")}`,
    entry.extra && `extra ${entry.extra}`,
    entry.comment && `“${entry.comment}”`,
  ].filter(Boolean).join(" · ");
}

function drawConflict() {
  const isReplaced = hasConflict() && draft().work !== answer.work;
  one("[data-view=earlier]")?.toggleAttribute("hidden", !isReplaced || isExercise());
  one("#conflict").hidden = !hasConflict();
  one("#cause").textContent = isReplaced
    ? "The work was replaced after you began. The new work is on the left."
    : draft()?.version === answer.version
      ? "The rubric was changed after you began. Yours is counted by the new one, so check its items."
      : `${answer.changed_by} changed this mark after you opened it.`;
  one("#theirs").textContent = inWords(storedEntry());
  one("#mine").textContent = inWords(entry());
}

/** Earlier comments on this question that hold all the words typed so far, the commonest first. */
function drawReuse() {
  const typed = boxes.comment.value;
  const words = typed.toLowerCase().split(/\s+/);
  const fits = (text) => words.every((word) => text.toLowerCase().includes(word));
  const fitting = answer.comments.filter((text) => ![typed, NOT_FOUND].includes(text) && fits(text));
  const offers = fitting.slice(0, 5).map((textContent) => make("button", { type: "button", tabIndex: -1, textContent }));
  one("#reuse").replaceChildren(...offers);
  one("#reuse").hidden = !offers.length || document.activeElement !== boxes.comment;
}

function reuse(offer) {
  boxes.comment.value = offer.textContent;
  enter({ comment: offer.textContent });
}

function drawPreview(text) {
  if (text === previewed) return;
  previewed = text;
  if (!text || document.activeElement !== boxes.comment) one("#preview").hidden = true;
  setTimeout(async () => {
    const reply = text && text === previewed && (await ask("preview", { text }).catch(() => null));
    if (reply && text === previewed) Object.assign(one("#preview"), { innerHTML: reply.html, hidden: false });
  }, 200);
}

addEventListener("storage", () => answer && drawEntry()); // another tab has changed a draft
boxes.score.oninput = () => enter({ score: boxes.score.value, is_summed: false });
boxes.extra.oninput = () => enter({ extra: boxes.extra.value });
boxes.comment.oninput = () => enter({ comment: boxes.comment.value });
boxes.comment.onfocus = () => {
  if (boxes.comment.value === NOT_FOUND) boxes.comment.select(); // so that the marker's words replace it
  drawReuse();
};
// Closing the offers at once would move a button from under the mouse that is pressing it.
boxes.comment.onblur = () => setTimeout(() => document.activeElement === boxes.comment || drawReuse(), 300);
one("#reuse").onmousedown = (event) => {
  event.preventDefault();
  if (event.target.matches("button")) reuse(event.target);
};
