// What each key does, and the start of the page.

const DIGITS = [..."123456789"];
const onQuestion = (action) => (key) => isExercise() || action(key);
let lastDigit; // the key before this one if it was a digit, with the entry as it was until then

function pressDigit(key) {
  const before = entry();
  const { item } = answer.items[key - 1] ?? {};
  if (isExercise()) return typeScore(key);
  if (key === "0") applyItems([]);
  else if (item) toggleItem(item.id);
  lastDigit = { key, before };
}

function typeScore(text) {
  boxes.score.focus();
  boxes.score.value = text;
  enter({ score: text, is_summed: false });
}

/** A digit before a decimal point was the start of a score, and not an item. */
function pressPoint(key, digit) {
  if (digit) enter(digit.before);
  typeScore((digit?.key ?? "") + key);
}

function focusScore() {
  boxes.score.focus();
  boxes.score.select();
}

const applyCriteria = () => applyItems([...entry().items, ...criteria().map((item) => item.id)]);
const scrollView = (share) => view.scrollBy(0, share * view.clientHeight);

// The keys, how the list shows them, what they do in words, and the action.
const KEYS = [
  [[...DIGITS, "0"], "1…9 0", "Apply an item or take it off; 0 for nothing", pressDigit],
  [["*"], "*", "Apply all that a full answer needs", onQuestion(applyCriteria)],
  [["Enter"], "Enter", "Save, and open the next unmarked answer", saveAndGoOnward],
  [["c"], "c", "Comment. ↓ picks an earlier one, Shift+Enter starts a line, Esc leaves", () => boxes.comment.focus()],
  [["s"], "s", "Type a score", focusScore],
  [[".", ","], ".", "Type a score such as 0.5 straight away", pressPoint],
  [["n"], "n", "Skip to the next unmarked answer", skip],
  [["b"], "b", "Back through the answers that you have opened", goBack],
  [["Ctrl+z"], "Ctrl+Z", "Undo", undo],
  [["ArrowLeft", "Ctrl+,"], "←", "The previous student", () => go({ id: answer.previous })],
  [["ArrowRight", "Ctrl+."], "→", "The next student", () => go({ id: answer.next })],
  [["[", "]"], "[ ]", "The previous and the next question", (key) => stepTask(key === "[" ? -1 : 1)],
  [["ArrowUp", "ArrowDown"], "↑ ↓", "Scroll", (key) => scrollView(key === "ArrowUp" ? -0.15 : 0.15)],
  [["PageUp", "PageDown", " "], "PgUp PgDn Space", "Scroll a screen", (key) => scrollView(key === "PageUp" ? -0.85 : 0.85)],
  [["+", "=", "-"], "+ -", "Zoom", (key) => zoomBy(key === "-" ? 1 / 1.15 : 1.15)],
  [["v"], "v", "The report, the code or the notebook", nextView],
  [["p"], "p", "Download the PDF", onQuestion(downloadPdf)],
  [["i"], "i", "Add a rubric item", onQuestion(() => editItem())],
  [["f"], "f", "Flag, with a note", editFlag],
  [["e"], "e", "The empty answers", onQuestion(showEmpty)],
  [["t"], "t", "The table of this question", showTable],
  [["x", "!"], "x !", "After a conflict: drop your mark, or save it", (key) => (key === "!" ? overrule() : hasConflict() && dropDraft())],
  [["?"], "?", "This list", () => showDialog("keys")],
];
const REPEATING = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", " ", "+", "=", "-"];
const actionOf = (key) => KEYS.find(([keys]) => keys.includes(key))?.[3];

function press(key) {
  const digit = lastDigit;
  lastDigit = null;
  act(() => (answer ? actionOf(key)(key, digit) : start()));
}

/** Says whether the key was used for the list of earlier comments. */
function pickComment(key) {
  const offers = all("#reuse:not([hidden]) button");
  const index = offers.findIndex((offer) => offer.ariaPressed === "true");
  const isAtEnd = boxes.comment.selectionStart === boxes.comment.value.length;
  if (key === "Enter" && index >= 0) {
    reuse(offers[index]);
    return true;
  }
  const step = { ArrowDown: isAtEnd ? 1 : 0, ArrowUp: index >= 0 ? -1 : 0 }[key];
  if (!step || !offers.length) return false;
  offers.forEach((offer, place) => (offer.ariaPressed = place === index + step));
  return true;
}

/** Whether the element that has the focus has its own use for the key. */
function keepsKey(target, key, shift) {
  if (["Ctrl+.", "Ctrl+,"].includes(key)) return false;
  if (target === boxes.comment) return key !== "Enter" || shift;
  if (target.matches("input")) return /^([\d.,+\- ]|Ctrl\+z|ArrowLeft|ArrowRight)$/.test(key); // a number is typed
  return target.matches("button, a, summary") && ["Enter", " "].includes(key);
}

/** Says whether the page used the key. If not, it is the browser's. */
function handleKey(key, shift, isRepeat = false) {
  const target = document.activeElement;
  if (one("dialog[open]")) {
    if (key !== "Enter" || shift || !target.matches("textarea")) return false;
    target.form.requestSubmit();
  } else if (key === "Escape") {
    target.blur();
  } else if (key === "Tab" && !shift && target === document.body && answer) {
    boxes.comment.focus();
  } else if (!(target === boxes.comment && pickComment(key))) {
    if (!actionOf(key) || keepsKey(target, key, shift)) return false;
    if (key.length === 1) target.blur();
    if (!isRepeat || REPEATING.includes(key)) press(key);
  }
  return true;
}

addEventListener("keydown", (event) => {
  const isAltGr = event.getModifierState("AltGraph") || (event.altKey && "[]".includes(event.key));
  if (event.isComposing || (event.altKey && !isAltGr)) return;
  const key = (event.ctrlKey || event.metaKey) && !isAltGr ? `Ctrl+${event.key}` : event.key;
  lastKeyTime = performance.now();
  if (!isBusy) {
    if (handleKey(key, event.shiftKey, event.repeat)) event.preventDefault();
  } else if (!MODIFIERS.includes(event.key) && !FOR_THE_BROWSER.test(key)) {
    if (!event.repeat || !actionOf(key)) typeAhead(key, event.shiftKey);
    event.preventDefault();
  }
});

// A button that the mouse pressed must not keep the focus, or Enter and Space would press it again.
addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
for (const dialog of all("dialog")) dialog.onclose = () => one("dialog[open]") || document.activeElement.closest("button")?.blur();
for (const button of all("[data-key]")) button.onclick = () => press(button.dataset.key);
for (const tab of all("[data-view]")) tab.onclick = () => act(() => chooseView(tab.dataset.view));
for (const tab of all("[data-task]")) tab.onclick = () => act(() => go({ task: tab.dataset.task }));
one("#to-exercises").onclick = () => one("#exercises button").click();
one("#drafts").onclick = () => act(openDraft);
one("#marker").onclick = askName;
one("header a").href = BASE + one("header a").dataset.to;
one("header a").onclick = (event) => {
  event.preventDefault();
  act(async () => {
    if (answer) await save();
    location.assign(event.target.href);
  });
};
addEventListener("hashchange", () => act(() => go({ task: taskInAddress() })));

for (const [, keys, words] of KEYS) {
  const row = one("#keys-dialog table").insertRow();
  row.insertCell().append(...keys.split(" ").map((textContent) => make("kbd", { textContent })));
  row.insertCell().append(words);
}
one("#marker").textContent = marker || "Your name";
zoomBy(1);
window.focus(); // in JupyterLab's frame too
act(start);
