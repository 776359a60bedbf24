// Keys that come while the page waits for the server. They are used afterwards, in their order.

const MODIFIERS = ["Shift", "Control", "Meta", "Alt", "AltGraph", "CapsLock"];
const FOR_THE_BROWSER = /^(F\d+|Ctrl\+[clrtvw])$/; // a paste comes as an event of its own
const UNUSED = `${PREFIX}/unused`;
// For a key that moves the caret: where to, and how far.
const MOVES = {
  ArrowLeft: ["left", "character"], ArrowRight: ["right", "character"],
  ArrowUp: ["backward", "line"], ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"], End: ["forward", "lineboundary"],
};
const COMMANDS = { Enter: "insertLineBreak", Backspace: "delete", Delete: "forwardDelete", "Ctrl+a": "selectAll", "Ctrl+z": "undo" };
const typedAhead = []; // each with its name, and a function that uses it
const PAUSE = 1000; // milliseconds without a key, after which the marker has stopped typing
let lastKeyTime = 0;

function useTypedAhead() {
  while (!isBusy && typedAhead.length) typedAhead.shift().use();
}

/** For when they would land on something other than the marker expected. Gives what to tell them. */
function dropTypedAhead() {
  const names = typedAhead.splice(0).map(({ name }) => (name.length > 1 ? ` ${name} ` : name));
  return names.length ? `What you typed after that was not used: ${names.join("").trim()}` : "";
}

/** The rest of what the marker is typing must not be taken for commands, so wait for its end. */
async function dropUntilPause() {
  while (performance.now() - lastKeyTime < PAUSE) await new Promise((resolve) => setTimeout(resolve, 50));
  return dropTypedAhead();
}

const dropIfTyping = () => (typedAhead.length ? dropUntilPause() : "");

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
  } else if (key in MOVES) {
    getSelection().modify(shift ? "extend" : "move", ...MOVES[key]);
  } else if (key in COMMANDS) {
    document.execCommand(COMMANDS[key]);
  } else if ([...key].length === 1) {
    insertText(key);
  } else if (target.matches("input, textarea")) {
    // Without this key, the rest would give another text than the marker meant.
    typedAhead.unshift({ name: key });
    act(() => Promise.reject(new Error("The page was still saving.")));
  }
}

const insertText = (text) => document.execCommand("insertText", false, text);

addEventListener("paste", (event) => {
  if (!isBusy) return;
  event.preventDefault();
  const text = event.clipboardData.getData("text");
  typedAhead.push({ name: text, use: () => insertText(text) });
});

// Keys that are still waiting when the page is left are listed when it opens again.
addEventListener("beforeunload", () => typedAhead.length && localStorage.setItem(UNUSED, dropTypedAhead()));

function tellOfUnusedKeys() {
  const listed = localStorage.getItem(UNUSED);
  localStorage.removeItem(UNUSED);
  if (listed) warn(`The page was left during a save. ${listed}`);
}

// After a click into a box, letters are text. They must not become commands on the next answer.
for (const box of Object.values(boxes)) {
  box.onmousedown = (event) => {
    if (!isBusy) return;
    event.preventDefault();
    typedAhead.push({ name: "", use: () => box.focus() });
  };
}
