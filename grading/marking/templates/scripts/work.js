// The left half: the student's report, code or notebook.

const view = one("#view");
let zoom = recall("a4-zoom") ?? 1;
let shown; // the view on screen
let ahead; // the next answer's report, fetched while the marker reads this one

const mainView = (task) => (isExercise(task) ? "code" : "report");
const startOf = (node, task) => one(`[data-starts="${task}"]`, node);

async function fetchView(name, whose, fields) {
  const { html, ...rest } = await ask(name, fields, whose);
  const node = make("div", { className: name, innerHTML: html });
  // Only the page on which the answer starts is waited for.
  const page = startOf(node, whose.task)?.closest(".page") ?? one(".page", node);
  const pictures = [page, page?.nextElementSibling].filter(Boolean).map((each) => one("img", each));
  for (const picture of pictures) picture.loading = "eager";
  // A page that did not load must not pass for an empty one.
  node.addEventListener("error", ({ target }) => target.parentElement.classList.add("failed"), true);
  await pictures[0]?.decode().catch(() => {});
  return { name, id: whose.id, node, ...rest };
}

/** The work that `next` is to be marked on. */
async function fetchWork(next) {
  const name = mainView(next.task);
  const early = ahead?.id === next.id ? await ahead.view : null;
  const fits = (each) => each?.id === next.id && each.name === name && each.work === next.work;
  const known = [answer?.view, early].find((each) => fits(each) && name === "report" && !one(".failed", each.node));
  return known ?? fetchView(name, next);
}

function fetchAhead() {
  const { upcoming: id, task } = answer;
  if (id && id !== ahead?.id && !isExercise()) {
    ahead = { id, view: fetchView("report", { id, task }).catch(() => null) };
  }
}

function showView(next) {
  shown = next;
  view.replaceChildren(next.node);
  for (const tab of all("[data-view]")) tab.ariaPressed = tab.dataset.view === next.name;
  view.scrollTop = 0;
  const start = startOf(view, answer.task);
  if (start) view.scrollTop = start.getBoundingClientRect().top - view.getBoundingClientRect().top - 16;
}

async function chooseView(name) {
  const fields = name === "earlier" ? { text: draft().work } : {};
  showView(name === answer.view.name ? answer.view : await fetchView(name, answer, fields));
}

function nextView() {
  const names = all("[data-view]:not([hidden])").map((tab) => tab.dataset.view);
  return chooseView(names[(names.indexOf(shown.name) + 1) % names.length]);
}

function zoomBy(factor) {
  const place = view.scrollTop / view.scrollHeight;
  zoom = Math.min(Math.max(zoom * factor, 0.5), 3);
  localStorage.setItem("a4-zoom", zoom);
  view.style.setProperty("--zoom", zoom);
  view.scrollTo((view.scrollWidth - view.clientWidth) / 2, place * view.scrollHeight);
}

/** The frame in which JupyterLab shows this page may not download, but JupyterLab itself may. */
function downloadPdf() {
  const link = top.document.createElement("a");
  Object.assign(link, { href: `${address(answer.id)}?pdf=1`, download: "" }).click();
}
