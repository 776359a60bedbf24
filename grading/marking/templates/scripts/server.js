// Talking to the server, one action at a time.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const BASE = location.pathname.replace(/submissions\/[^/]*\/?$/, "");
const address = (id) => `${BASE}submissions/${id}/`;
const HAS_LINK = Boolean(document.body.dataset.marker); // or else this is Formgrader
const KEPT = "What you typed is kept in this browser.";

let marker = document.body.dataset.marker || (localStorage.getItem("a4-marker") ?? "");
let answer; // the one on screen, as the server last described it
let isBusy = false;

class Refusal extends Error {} // asking again will not help
class Conflict extends Refusal {}

async function ask(action, fields = {}, { id, task } = answer) {
  const reply = await fetch(address(id), {
    method: "POST",
    headers: { "X-XSRFToken": document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "" },
    body: JSON.stringify({ action, task, marker, ...fields }),
    signal: AbortSignal.timeout(45_000),
  }).catch(() => {
    throw new Error(`The server does not answer. ${KEPT} Try again when it is back.`);
  });
  if (reply.redirected || [401, 403].includes(reply.status)) {
    if (HAS_LINK) throw new Error(`Your link no longer works. ${KEPT} Ask the teacher for a new one.`);
    throw new Error(`You are signed out. ${KEPT} Sign in to Jupyter in another tab, and try again.`);
  }
  if (reply.status === 409) throw new Conflict(await reply.text());
  if (reply.status === 422) throw new Refusal(await reply.text());
  if (reply.status === 503) throw new Error(`The server is busy. ${KEPT} Try again.`);
  if (!reply.ok) throw new Error(`The server failed (${reply.status}). ${KEPT} Try again.`);
  return reply.json();
}

/** Run `action` unless another is under way, and show why if it fails. */
async function act(action) {
  if (isBusy) return warn("The page was still busy, so that click was not used."); // keys wait, see typing.js
  document.body.ariaBusy = isBusy = true;
  for (const box of all(".problem")) box.hidden = true;
  try {
    await action();
  } catch (error) {
    const isConflict = error instanceof Conflict;
    if (isConflict) await refresh().catch(() => {});
    warn(error.message);
    warn(`${error.message} ${await (isConflict ? dropUntilPause() : dropIfTyping())}`.trim());
  } finally {
    document.body.ariaBusy = isBusy = false;
  }
  useTypedAhead();
}

function warn(text) {
  const box = one("dialog[open] .problem") ?? one("#problem");
  Object.assign(box, { textContent: text, hidden: !text });
}

function say(text) {
  one("#status").textContent = text;
}
