// Saving, undoing, and going from one answer to another.

const saves = []; // for each save, the answer that was open and the changes that would undo it

/** The work and its marks come on screen together, so that no key lands on the wrong student. */
async function open({ id, task }, action = "open") {
  const next = await ask(action, {}, { id, task });
  next.view = await fetchWork(next);
  next.work = next.view.work;
  const isSame = next.view === answer?.view && next.task === answer.task;
  if (next.id !== answer?.id) one("#who").open = false;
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

async function send(changes) {
  saves.push({ id: answer.id, task: answer.task, changes: await ask("save", { changes }) });
}

/** With `confirm`, a mark that was given to earlier work is saved also if it is unchanged. */
async function save(confirm = false) {
  if (!draft() && !(confirm && answer.is_outdated)) return;
  if (hasConflict()) throw new Error("Not saved. Choose between the two marks first.");
  document.activeElement.blur();
  const mark = asMark(entry());
  await send([{ id: answer.id, version: answer.version, work: answer.work, mark }]);
  localStorage.removeItem(draftKey());
  // Should the next request fail, the page still shows what was saved.
  Object.assign(answer.mark, mark, { marker });
  Object.assign(answer, { version: saves.at(-1).changes[0].version, is_outdated: false });
  drawAnswer();
  say(`Saved #${answer.number}: ${spell(mark.manual) || "no score"}`);
}

async function go(where) {
  say("");
  await save();
  await open({ ...answer, ...where });
}

async function goOnward() {
  await save();
  const { id } = answer;
  await open(answer, "onward");
  if (answer.id === id && !isExercise()) {
    say(answer.left ? "No other answer is free to mark." : "This question is marked for the whole class.");
  }
}

async function saveAndGoOnward() {
  await save(true);
  if (answer.mark.manual === null && !isExercise()) {
    throw new Error("This answer has no score yet. Apply an item, press 0 for nothing, or press n to skip it.");
  }
  await goOnward();
}

function stepTask(step) {
  const tasks = all("[data-task]").map((tab) => tab.dataset.task);
  return go({ task: tasks.at((tasks.indexOf(answer.task) + step) % tasks.length) });
}

async function goBack() {
  const last = saves.findLast(({ id, task }) => id !== answer.id || task !== answer.task);
  if (last) await go(last);
  else say("You have saved no other answer yet.");
}

function dropDraft() {
  localStorage.removeItem(draftKey());
  drawEntry();
  if (shown.name === "earlier") showView(answer.view);
}

async function overrule() {
  if (!hasConflict()) return;
  const { version, work } = answer;
  localStorage.setItem(draftKey(), JSON.stringify({ ...draft(), version, work }));
  await save();
  await refresh();
  showView(answer.view);
}

async function undo() {
  if (draft()) return dropDraft();
  const last = saves.at(-1);
  if (!last) return say("There is nothing to undo.");
  try {
    await ask("undo", { changes: last.changes }, last);
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
    await open(saves.pop());
    throw new Error(`Not undone. ${error.message}`);
  }
  await open(saves.pop());
  say(`Undone: ${last.changes.length > 1 ? `${last.changes.length} marks` : "the last mark"}`);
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

const start = () => open({ id: document.body.dataset.submission, task: taskInAddress() });
