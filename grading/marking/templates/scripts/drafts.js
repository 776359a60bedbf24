// What a marker has entered and not yet saved. It stays in the browser until the server has it.

const PREFIX = `a4-${document.body.dataset.storage}`;
const NOT_FOUND = document.body.dataset.notFound; // the comment on an empty answer
const NO_MARK = { manual: null, extra_credit: null, automatic: null, comment: "", items: [], is_summed: false, marker: "" };
const draftKey = ({ id, task } = answer) => `${PREFIX}/draft/${id}/${task}`;
const draftKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(`${PREFIX}/draft/`));
const recall = (key) => JSON.parse(localStorage.getItem(key));
const spell = (number) => (number === null ? "" : String(Number(number.toFixed(6))));
const taskTab = (task = answer.task) => one(`[data-task="${task}"]`);
const maximum = () => Number(taskTab().dataset.points);
const criteria = () => answer.items.map(({ item }) => item).filter((item) => item.is_criterion);
const isExercise = (task = answer.task) => "number" in taskTab(task).dataset;

function storedEntry() {
  const { manual, extra_credit, comment, items, is_summed } = answer.mark;
  return { score: is_summed ? "" : spell(manual), extra: spell(extra_credit), comment, items, is_summed };
}

const draft = () => recall(draftKey());
const entry = () => draft()?.entry ?? storedEntry();
const isStored = (entry) => JSON.stringify(entry) === JSON.stringify(storedEntry());
const seenIn = ({ version, work, rubric }) => ({ version, work, rubric });
const hasConflict = (kept = draft()) => Boolean(kept) && JSON.stringify(seenIn(kept)) !== JSON.stringify(seenIn(answer));
const amendDraft = (changes) => localStorage.setItem(draftKey(), JSON.stringify({ ...draft(), ...changes }));

/** A draft remembers the mark, the work and the rubric that were on screen when it was begun. */
function enter(changes) {
  const changed = { ...entry(), ...changes };
  if (changed.comment === NOT_FOUND && Number(scoreText(changed)) !== 0) changed.comment = "";
  const seen = seenIn(draft() ?? answer);
  if (isStored(changed) && seen.work === answer.work) localStorage.removeItem(draftKey());
  else amendDraft({ ...seen, entry: changed });
  drawEntry();
}

const inRubric = (ids) => answer.items.map(({ item }) => item.id).filter((id) => ids.includes(id));
const applyItems = (ids) => enter({ items: inRubric(ids), is_summed: true, score: "" });

function toggleItem(id) {
  const { items } = entry();
  applyItems(items.includes(id) ? items.filter((each) => each !== id) : [...items, id]);
  // Pressing a key twice leaves an unmarked answer unmarked, rather than 0.
  if (!entry().items.length && answer.mark.manual === null) enter({ is_summed: false });
}

/** Without a typed score, the items count. */
const isSummed = ({ is_summed, score, items }) => is_summed || (!score.trim() && items.length > 0);

function scoreText(entry) {
  if (!isSummed(entry)) return entry.score;
  const applied = answer.items.filter(({ item }) => entry.items.includes(item.id));
  const sum = applied.reduce((sum, { item }) => sum + item.points, 0);
  return spell(Math.min(Math.max(sum, 0), maximum()));
}

function readNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  if (plain && !/^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain)) throw new Error(`“${text}” is not a number.`);
  return plain ? Number(plain) : null;
}

function asMark(entry) {
  const { items, comment } = entry;
  const [manual, extra_credit] = [scoreText(entry), entry.extra].map(readNumber);
  return { manual, extra_credit, comment, items: inRubric(items), is_summed: isSummed(entry) };
}
