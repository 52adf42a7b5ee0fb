// The panes below the card: the queue, search hits, past decisions and the model's changes.

import { $, concordanceRow, counted, make, marks, number, row, small, spelling, write } from "./dom.js";
import { ask } from "./server.js";
import { state } from "./state.js";

const ROWS_AT_ONCE = 50;
const LISTS = {
  search: { noun: "place", drawRow: (hit) => concordanceRow(hit, small(hit.where)) },
  history: { noun: "decision", drawRow: drawDecision },
  changes: { noun: "change", drawRow: drawChange },
};

let length = ROWS_AT_ONCE;
let current = null; // the row that the editor last went to: its word, and its index

export function showPane(name) {
  if (name !== state.pane) rewind();
  state.pane = name;
  for (const tab of $("#tabs").children) {
    const id = tab.getAttribute("aria-controls");
    tab.ariaExpanded = id === name;
    $(`#${id}`).hidden = id !== name;
  }
}

export async function submitQuery() {
  const query = $(`#${state.pane} input`).value;
  if (query === state.queries[state.pane]) return;
  state.queries[state.pane] = query;
  rewind();
  await refreshList();
  $(`#${state.pane}`).scrollTop = 0;
}

export async function showMore() {
  length += ROWS_AT_ONCE;
  await refreshList();
}

// The list keeps its length, its scrolling and its current row.
export async function refreshList() {
  const among = state.pane;
  if (!LISTS[among]) return;
  const query = state.queries[among] ?? "";
  const { total, rows } = await ask("find", { among, query, length });
  if (among !== state.pane || query !== (state.queries[among] ?? "")) return;
  const pane = $(`#${among}`);
  const { scrollTop } = pane;
  pane.querySelector("ul").replaceChildren(...rows.map(LISTS[among].drawRow));
  write(`#${among} .total`, among === "search" && !query ? "" : counted(total, LISTS[among].noun));
  pane.querySelector(".more").hidden = rows.length >= total;
  pane.scrollTop = scrollTop;
  markCurrent();
}

export function setCurrent(button) {
  current = { first: button.dataset.first, index: rowButtons().indexOf(button) };
  markCurrent();
  button.scrollIntoView({ block: "nearest" });
}

// If a decision has taken the current row off the list, the next one has moved up to its index.
export async function neighbourRow(direction) {
  if (!LISTS[state.pane]) return null;
  const isListed = Boolean($(`#${state.pane} [aria-current]`));
  const index = current ? current.index + (isListed || direction < 0 ? direction : 0) : 0;
  if (index >= length) await showMore();
  return rowButtons()[index] ?? null;
}

export function drawQueue() {
  const { queue } = state.view;
  const rows = queue.filter((item) => item.first !== state.card.first).map(drawQueueItem);
  let end = "This is the last word.";
  if (!queue.length) end = state.skipped.length ? "Only skipped words are left." : "Every word is checked.";
  $("#queue ol").replaceChildren(...(rows.length ? rows : [make("li", { className: "total" }, end)]));
}

export function nameOf(decision) {
  const others = decision.others ? ` and ${number(decision.others)} more` : "";
  return `${decision.original} → ${decision.normalized}${others}, ${decision.where}`;
}

function rewind() {
  length = ROWS_AT_ONCE;
  current = null;
}

const rowButtons = () => [...document.querySelectorAll(`#${state.pane} [data-first]:enabled`)];

function markCurrent() {
  const buttons = rowButtons();
  const isCurrent = (button) => button?.dataset.first === current?.first;
  const index = current && isCurrent(buttons[current.index]) ? current.index : buttons.findIndex(isCurrent);
  buttons.forEach((button, position) => (button.ariaCurrent = position === index ? "true" : null));
  if (index >= 0) current.index = index;
}

function drawQueueItem(item) {
  const why = item.why === "doubt" ? counted(item.places, "place") : item.why;
  const element = row(item.first, spelling(item.original), "→", spelling(item.normalized, marks(item)), small(why));
  element.firstChild.dataset.why = item.why;
  return element;
}

function drawDecision(decision) {
  const { first, original, normalized, others, where, editor, transaction, only = "" } = decision;
  const fate = { replaced: `, replaced by ${decision.replaced_by}`, undone: ", undone" }[decision.state] ?? "";
  const scope = others ? `and ${number(others)} more, ${where}` : where;
  const element = row(first, spelling(original), "→", spelling(normalized), small(scope), small(editor + fate));
  element.className = decision.state;
  element.title = new Date(decision.time).toLocaleString();
  if (decision.for_all) element.firstChild.dataset.forAll = "true";
  if (decision.state !== "replaced") {
    const verb = decision.state === "undone" ? "Redo" : "Undo";
    const button = make("button", { ariaLabel: `${verb} ${nameOf(decision)}` }, verb);
    Object.assign(button.dataset, { command: verb.toLowerCase(), transaction, only });
    element.append(button);
  }
  return element;
}

function drawChange(change) {
  const { first, original, old, places, is_latest } = change;
  const count = counted(places, "place") + (is_latest ? "" : ", earlier");
  return row(first, spelling(original), "→", spelling(change.new, "changed"), small(`was ${old}`), small(count));
}
