// Where the marker has been in this tab, and what they saved. A reload keeps both.

const SITTING = `${PREFIX}/sitting`;
// `saves` has, for each, the answer that was open and the changes that would undo it.
const sitting = JSON.parse(sessionStorage.getItem(SITTING)) ?? { trail: [], saves: [] };
const MOST_SAVES = 2000; // the browser's storage is small
const isAt = (here, there) => here.id === there.id && here.task === there.task;

function keepSitting() {
  sitting.saves = sitting.saves.slice(-MOST_SAVES);
  sessionStorage.setItem(SITTING, JSON.stringify(sitting));
}

function leaveOut(place) {
  sitting.trail = sitting.trail.filter((each) => !isAt(each, place));
}

/** Each answer is on the trail once, so going back reaches them all. */
function visit({ id, task }) {
  leaveOut({ id, task });
  sitting.trail.push({ id, task });
}

addEventListener("pagehide", keepSitting);
