// Saving, undoing, and going from one answer to another.

/** The work and its marks come on screen together, so that no key lands on the wrong student. */
async function open({ id, task }, { action = "open", isBack = false, known = null } = {}) {
  const next = known ?? await ask(action, {}, { id, task });
  next.view = await fetchWork(next);
  next.work = next.view.work;
  const isSame = next.view === answer?.view && next.task === answer.task;
  if (next.id !== answer?.id) one("#who").open = false;
  if (!isBack && !(answer && isAt(answer, next))) [answer, next].filter(Boolean).forEach(visit);
  answer = next;
  if (draft()?.work === answer.work && isStored(entry())) localStorage.removeItem(draftKey());
  history.replaceState(null, "", `${address(answer.id)}#${answer.task}`);
  if (!one("dialog[open]")) document.activeElement.blur();
  drawAnswer();
  if (!isSame) {
    showView(answer.view);
    one("#task").scrollTop = 0;
  }
  fetchAhead();
}

const refresh = () => open(answer);

async function send(changes, is_leaving = false) {
  const saved = await ask("save", { changes, rubric: answer.rubric, is_leaving });
  if (saved.undo.length) sitting.saves.push({ id: answer.id, task: answer.task, changes: saved.undo });
  return saved;
}

/** Enter also saves an unchanged mark that was given to earlier work, and may get the next answer. */
async function save(isEnter = false) {
  say("");
  if (!draft() && !(isEnter && answer.is_outdated)) return;
  if (hasConflict()) throw new Error("Not saved. Choose between the two marks first.");
  document.activeElement.blur();
  const mark = asMark(entry());
  if (isExercise() && (mark.manual !== null || mark.extra_credit) && !mark.comment.trim()) {
    boxes.comment.focus(); // or else the reason would be taken for commands
    throw new Error("Give the reason for changing the automatic score.");
  }
  const saved = await send([{ id: answer.id, version: answer.version, work: answer.work, mark }], isEnter && mark.manual !== null);
  localStorage.removeItem(draftKey());
  // Should the next request fail, the page still shows what was stored.
  answer.mark = { ...NO_MARK, ...saved.marks[0] };
  Object.assign(answer, { version: saved.undo[0].version, is_outdated: false });
  drawAnswer();
  const { manual, extra_credit: extra } = answer.mark;
  say(`Saved #${answer.number}: ${spell(manual) || "no score"}${extra ? ` and ${spell(extra)} extra` : ""}`);
  return saved.next;
}

async function go(where) {
  await save();
  await open({ ...answer, ...where });
}

async function goOnward(known) {
  const { id, rubric } = answer;
  await open(answer, { action: "onward", known });
  if (isExercise()) return;
  if (answer.rubric !== rubric) {
    warn(`The rubric has changed. ${await dropIfTyping()}`);
  } else if (answer.id === id) {
    const end = answer.left ? "No other answer is free to mark." : "This question is marked for the whole class.";
    say([one("#status").textContent, end].filter(Boolean).join(". "));
    warn(await dropIfTyping());
  }
}

async function skip() {
  await save();
  await goOnward();
}

async function saveAndGoOnward() {
  const next = await save(true);
  if (answer.mark.manual === null && !isExercise()) {
    throw new Error("This answer has no score yet. Apply an item, press 0 for nothing, or press n to skip it.");
  }
  await goOnward(next);
}

function stepTask(step) {
  const tasks = all("[data-task]").map((tab) => tab.dataset.task);
  return go({ task: tasks.at((tasks.indexOf(answer.task) + step) % tasks.length) });
}

async function goBack() {
  await save();
  const last = sitting.trail[sitting.trail.findIndex((place) => isAt(place, answer)) - 1];
  if (!last) return say("You have opened no answer before this one.");
  await open(last, { isBack: true }).catch((error) => {
    if (error instanceof Refusal) leaveOut(last);
    throw error;
  });
}

function dropDraft() {
  localStorage.removeItem(draftKey());
  drawEntry();
  if (shown.name === "earlier") showView(answer.view);
}

async function overrule() {
  if (!hasConflict()) return;
  amendDraft(seenIn(answer));
  await save();
  await refresh();
  showView(answer.view);
}

async function undo() {
  if (draft()) {
    const { comment } = entry();
    dropDraft();
    const lost = comment && comment !== entry().comment ? ` Its comment was: ${comment}` : "";
    return say(`Undone: what you had not saved here.${lost}`);
  }
  const last = sitting.saves.at(-1);
  if (!last) return say("There is nothing to undo.");
  const { marks, conflicts } = await ask("undo", { changes: last.changes }, last).catch(asConflicts);
  say(marks.length ? `Undone: ${marks.length > 1 ? `${marks.length} marks` : "the last mark"}` : "");
  await open(sitting.saves.pop());
  if (conflicts.length) throw new Error(`Not undone. ${conflicts.join(" ")}`);
}

/** A refusal of all changes, in the form of a reply that refuses some. */
function asConflicts(error) {
  if (!(error instanceof Refusal)) throw error;
  return { marks: [], conflicts: [error.message] };
}

function openDraft() {
  const [id, task] = draftKeys().find((key) => key !== draftKey()).split("/").slice(-2);
  return go({ id, task });
}

function taskInAddress() {
  const tabs = all("[data-task]");
  const name = location.hash.slice(1);
  const tab = name === "exercises" ? one("#exercises button") : tabs.find((each) => each.dataset.task === name);
  return (tab ?? tabs[0]).dataset.task;
}

/** A link leads to the first answer that waits. */
async function start() {
  const action = HAS_LINK && !location.hash ? "onward" : "open";
  await open({ id: document.body.dataset.submission, task: taskInAddress() }, { action });
  tellOfUnusedKeys();
  if (!marker) askName();
}
