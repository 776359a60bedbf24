// The marker's name, flags, rubric items, and the views of the whole class.

/** `submit` learns whether the button to remove was pressed. What is typed is kept under `key`. */
function showDialog(name, { html, values = {}, key, submit } = {}) {
  const dialog = one(`#${name}-dialog`);
  const form = one("form", dialog);
  const kept = key && `${PREFIX}/${name}/${key}`;
  const valueIn = (field) => (form.elements[field].type === "checkbox" ? "checked" : "value");
  // What was typed over other values than today's would undo someone's change unseen.
  const earlier = kept && recall(kept);
  const isFresh = earlier && JSON.stringify(earlier.values) === JSON.stringify(values);
  for (const [field, value] of Object.entries(isFresh ? earlier.typed : values)) form.elements[field][valueIn(field)] = value;
  if (html) one(".content", form).innerHTML = html;
  const typed = () => Object.fromEntries(Object.keys(values).map((field) => [field, form.elements[field][valueIn(field)]]));
  form.oninput = () => kept && localStorage.setItem(kept, JSON.stringify({ values, typed: typed() }));
  form.onsubmit = (event) => {
    event.preventDefault();
    act(async () => {
      const afterwards = await submit(typed(), event.submitter?.name === "remove");
      if (kept) localStorage.removeItem(kept);
      dialog.close();
      await refresh();
      afterwards?.();
    });
  };
  dialog.showModal();
}

function askName() {
  showDialog("marker", {
    values: { marker },
    submit(typed) {
      marker = one("#marker").textContent = typed.marker.trim();
      localStorage.setItem("a4-marker", marker);
    },
  });
}

function editFlag() {
  one("#flag-dialog [name=remove]").hidden = answer.flag === null;
  showDialog("flag", {
    values: { note: answer.flag ?? "" },
    key: answer.id,
    submit: ({ note }, remove) => ask("flag", { flags: [answer.flag, remove ? null : note] }),
  });
}

/** Without `item`, this adds one. */
function editItem(item) {
  const { points = null, text = "", sentence = "", is_criterion: criterion = false } = item ?? {};
  one("#item-dialog [name=remove]").hidden = !item;
  showDialog("item", {
    values: { points: spell(points), text, sentence, criterion },
    key: `${answer.task}/${item?.id}`,
    async submit({ points, text, sentence, criterion }, remove) {
      // After a conflict, this is the newer item, which the marker has then been shown.
      const seen = item ? (answer.items.find((each) => each.item.id === item.id)?.item ?? item) : null;
      const wanted = remove ? null : { points: readNumber(points) ?? 0, text, sentence, is_criterion: criterion };
      const { html } = await ask("item", { items: [seen, wanted] });
      const wasClear = draft() && !hasConflict();
      return () => {
        if (wasClear) amendDraft({ rubric: answer.rubric }); // one's own change is no conflict
        drawEntry();
        if (html) showDialog("moved", { html });
      };
    },
  });
}

async function showTable() {
  await save();
  showDialog("table", await ask("table"));
}

async function showEmpty() {
  await save();
  showDialog("empty", {
    ...(await ask("empty")),
    async submit() {
      const mark = { manual: 0, comment: NOT_FOUND };
      const changes = all("#empty-dialog :checked").map((box) => ({ ...box.dataset, mark }));
      const { marks, conflicts } = await send(changes).catch(asConflicts);
      say(`Saved 0 for ${marks.length} empty ${marks.length === 1 ? "answer" : "answers"}`);
      return () => conflicts.length && warn(`Left as they are: ${conflicts.join(" ")} ${dropTypedAhead()}`);
    },
  });
}

for (const dialog of all("dialog")) {
  dialog.onclick = ({ target }) => {
    const { open: id, only } = target.dataset;
    if (id || target.closest(".close")) dialog.close();
    if (id) act(() => go({ id }));
    if (only) for (const row of all("#answers tr")) row.hidden = !row.matches(only);
  };
}
