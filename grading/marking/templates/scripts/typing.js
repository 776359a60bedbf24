// Keys that come while the page waits for the server. They are used afterwards, in their order.

const EDITING = ["Backspace", "Delete", "Tab", "Escape"];
const typedAhead = []; // each with its name, and a function that uses it

function useTypedAhead() {
  while (!isBusy && typedAhead.length) typedAhead.shift().use();
}

/** For when they would land on something other than the marker expected. Gives what to tell them. */
function dropTypedAhead() {
  const names = typedAhead.splice(0).map(({ name }) => (name.length > 1 ? ` ${name} ` : name));
  return names.length ? `What you typed after that was not used: ${names.join("").trim()}` : "";
}

function typeAhead(key, shift) {
  typedAhead.push({ name: key, use: () => handleKey(key, shift) || imitateBrowser(key, shift) });
}

/** A browser does not act on a key that a script sends again. */
function imitateBrowser(key, shift) {
  const target = document.activeElement;
  const dialog = one("dialog[open]");
  if (key === "Escape") {
    dialog?.close();
  } else if (key === "Tab") {
    const stops = all("input, textarea, button", dialog ?? document).filter((each) => each.offsetParent && each.tabIndex >= 0);
    const next = stops[stops.indexOf(target) + (shift ? -1 : 1)];
    next?.focus();
    if (next?.matches("input")) next.select();
  } else if (target.matches("button, [type=checkbox]") && key === " ") {
    target.click();
  } else if (key === "Enter" && !target.matches("textarea")) {
    (target.matches("button") ? target : dialog && one("[type=submit]", dialog))?.click();
  } else if (key === "ArrowLeft" || key === "ArrowRight") {
    getSelection().modify(shift ? "extend" : "move", key === "ArrowLeft" ? "left" : "right", "character");
  } else {
    const command = { Enter: "insertLineBreak", Backspace: "delete", Delete: "forwardDelete" }[key];
    if (command) document.execCommand(command);
    else if (key.length === 1) insertText(key);
  }
}

const insertText = (text) => document.execCommand("insertText", false, text);

addEventListener("paste", (event) => {
  if (!isBusy) return;
  event.preventDefault();
  const text = event.clipboardData.getData("text");
  typedAhead.push({ name: text, use: () => insertText(text) });
});

// After a click into a box, letters are text. They must not become commands on the next answer.
for (const box of Object.values(boxes)) {
  box.onmousedown = (event) => {
    if (!isBusy) return;
    event.preventDefault();
    typedAhead.push({ name: "", use: () => box.focus() });
  };
}
