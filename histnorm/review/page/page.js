// Starts the page, and hands keys and clicks to the actions.

import { ACTIONS, followList, goToElement } from "./actions.js";
import * as card from "./card.js";
import { $, make } from "./dom.js";
import { exportFiles, save, saveTyped, toggleListed } from "./editing.js";
import { refreshList, showMore, showPane, submitQuery } from "./lists.js";
import { request, enqueue, tasks } from "./server.js";
import { state, store } from "./state.js";
import { noteWordsInView } from "./text.js";
import { currentPlace, go, poll } from "./view.js";

const POLL_MILLISECONDS = 700;
const KEY_NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const SECOND_KEYS = ["Shift+Enter", "Ctrl+Shift+Z"]; // that need no mention
const TEXT_FIELDS = "select, input:not([type=radio], [type=checkbox])";
const CLICKABLE = "[data-action], [data-command], [data-first], [role=option], .more";

const ACTION_BY_KEY = new Map();
for (const action of Object.values(ACTIONS)) {
  for (const key of action.keys) ACTION_BY_KEY.set(key, action);
}

// The focus and the field change at once, even if the action must wait for its turn. So each letter
// that is typed meanwhile goes where the editor expects it.
function perform(action) {
  const typed = card.typedAnswer();
  if (!action.keepsFocus) $("#answer").focus({ preventScroll: true });
  if (action.pane) {
    showPane(action.pane);
    $(`#${action.pane} input`).focus();
    $(`#${action.pane} input`).select();
    enqueue(refreshList);
  } else if (action === ACTIONS.save && typed) {
    card.setTyped("");
    enqueue(() => saveTyped(typed));
  } else if (action === ACTIONS.cancel && $("#answer").value) {
    card.setTyped("");
  } else if (!(action.decides && tasks.pending)) {
    if (action.leaves) card.setTyped("");
    enqueue(action.run);
  }
}

// Such as Ctrl+Shift+Z. With Alt or AltGr, a key types a letter or belongs to the browser.
function nameKey({ key, code, ctrlKey, metaKey, shiftKey, altKey }) {
  if (altKey) return "";
  const parts = [];
  if (ctrlKey || metaKey) parts.push("Ctrl");
  if (shiftKey) parts.push("Shift");
  if (key.length > 1) parts.push(key);
  else if (/[a-z]/i.test(key)) parts.push(key.toUpperCase());
  else parts.push(code.replace("Key", "")); // on a Greek or Cyrillic keyboard, by the key's place
  return parts.join("+");
}

function typesText({ key, ctrlKey, metaKey, altKey }) {
  const isShortcut = metaKey || (ctrlKey && !altKey);
  const isCharacter = [...key].length === 1;
  return !isShortcut && (isCharacter || ["Dead", "Process", "Backspace"].includes(key));
}

// Whether the element that has the focus needs this key itself.
function needsKey(element, name, action) {
  if (element === $("#answer")) return action.unlessTyped && card.typedAnswer();
  if (element.matches(TEXT_FIELDS)) {
    return action.unlessTyped || /Enter|Arrow/.test(name);
  }
  if (element.closest("#scope") && name === "Enter") return false; // it saves the answer
  if (element.matches("input")) return /^(Arrow|Enter)/.test(name);
  return element.matches("button") && name === "Enter";
}

function onKey(event) {
  const { target } = event;
  if (event.isComposing || $("#help").open) return;
  const name = nameKey(event);
  const action = ACTION_BY_KEY.get(name);
  if (!action) {
    const takesKey = target.matches(TEXT_FIELDS);
    const presses = event.key === " " && target.matches("button, input");
    if (typesText(event) && !takesKey && !presses) $("#answer").focus();
    return;
  }
  if (needsKey(target, name, action)) return;
  event.preventDefault();
  // A key that is held down may move on, but it decides nothing.
  const onlyMoves = /Arrow|Page/.test(name);
  if (event.repeat && (tasks.pending || !onlyMoves)) return;
  if (action === ACTIONS.cancel && target !== $("#answer")) $("#answer").focus();
  else perform(action);
}

function onClick({ target }) {
  const element = target.closest(CLICKABLE);
  if (!element) return;
  const { action, command } = element.dataset;
  if (action) {
    perform(ACTIONS[action]);
  } else if (command) {
    perform({ decides: true, run: () => toggleListed(element.dataset) });
  } else if (element.matches(".more")) {
    enqueue(showMore);
  } else if (element.role === "option") {
    const index = [...element.parentNode.children].indexOf(element);
    const offer = card.listOffers()[index];
    perform({ decides: true, leaves: true, run: () => save(offer) });
  } else {
    perform({ leaves: true, run: () => goToElement(element) });
  }
}

function onSubmit(event) {
  if (event.target.closest("dialog")) return;
  event.preventDefault();
  if (event.target.closest("#export")) return enqueue(() => exportFiles(event.target));
  // The focus stays in the field, where a second Enter leads to the next row and decides nothing.
  perform({ leaves: true, keepsFocus: true, run: searchAndFollow });
}

async function searchAndFollow() {
  await submitQuery();
  await followList(1);
}

function explainKeys() {
  const abbreviate = (key) => key.replace(/Arrow\w+|Escape/, (name) => KEY_NAMES[name]);
  for (const { keys, help } of Object.values(ACTIONS).filter((action) => action.help)) {
    const shown = keys.filter((key) => !SECOND_KEYS.includes(key));
    const term = make("dt", {}, make("kbd", {}, shown.map(abbreviate).join(", ")));
    $("#help dl").append(make("div", {}, term, make("dd", {}, help)));
  }
  for (const button of document.querySelectorAll("[data-action]")) {
    const [key] = ACTIONS[button.dataset.action].keys;
    if (!key) continue;
    button.ariaKeyShortcuts = key.replace("Ctrl", "Control");
    button.dataset.key = key;
    button.title = key;
  }
}

async function start() {
  const { place } = state;
  const { formats } = await request("export");
  const choices = formats.map((name) => new Option(`as ${name}`, name));
  $("#export select").append(new Option("in their own format", ""), ...choices);
  for (const [list, query] of Object.entries(state.queries)) $(`#${list} input`).value = query;
  await go(place ?? {});
  if (place?.version === state.view.version) $("#text").scrollTop = place.scrollTop;
  showPane(state.pane);
  await refreshList();
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);
document.addEventListener("submit", onSubmit);
$("#text").addEventListener("scroll", noteWordsInView);
addEventListener("scroll", noteWordsInView);
$("#answer").addEventListener("input", () => card.moveSelection(0));
$("#scope").addEventListener("change", () => card.setScope(card.isForAll()));
$("#page").addEventListener("change", ({ target }) => {
  const page = target.value;
  perform({ leaves: true, keepsFocus: true, run: () => go({ page, first: state.card.first }) });
});
addEventListener("pagehide", () => {
  if (state.card) state.place = { ...currentPlace(), scrollTop: $("#text").scrollTop };
  store();
});
explainKeys();
$("#answer").focus();
enqueue(start);
setInterval(() => poll().catch(() => {}), POLL_MILLISECONDS);
