// The panes below the card: the queue, search hits, past decisions and the model's changes.

import {
  $,
  makeConcordanceRow,
  formatCount,
  make,
  markWord,
  formatNumber,
  makeRow,
  makeSmall,
  makeSpelling,
  setText,
} from "./dom.js";
import { request } from "./server.js";
import { state } from "./state.js";

const ROWS_AT_ONCE = 50;
const LISTS = {
  search: { noun: "place", drawRow: (hit) => makeConcordanceRow(hit, makeSmall(hit.where)) },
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
  const { total, rows } = await request("find", { among, query, length });
  if (among !== state.pane || query !== (state.queries[among] ?? "")) return;
  const pane = $(`#${among}`);
  const { scrollTop } = pane;
  pane.querySelector("ul").replaceChildren(...rows.map(LISTS[among].drawRow));
  const awaitsQuery = among === "search" && !query;
  setText(`#${among} .total`, awaitsQuery ? "" : formatCount(total, LISTS[among].noun));
  pane.querySelector(".more").hidden = rows.length >= total;
  pane.scrollTop = scrollTop;
  markCurrent();
}

export function setCurrent(button) {
  current = { first: button.dataset.first, index: listRowButtons().indexOf(button) };
  markCurrent();
  button.scrollIntoView({ block: "nearest" });
}

// If a decision has taken the current row off the list, the next one has moved up to its index.
export async function findNeighbourRow(direction) {
  if (!LISTS[state.pane]) return null;
  let index = current?.index ?? 0;
  const isListed = Boolean($(`#${state.pane} [aria-current]`));
  if (current && (isListed || direction < 0)) index += direction;
  if (index >= length) await showMore();
  return listRowButtons()[index] ?? null;
}

export function findFirstRow() {
  return LISTS[state.pane] ? listRowButtons()[0] : null;
}

export function drawQueue() {
  const { queue } = state.view;
  const rows = queue.filter((item) => item.first !== state.card.first).map(drawQueueItem);
  if (!rows.length) rows.push(make("li", { className: "total" }, explainEmptyQueue()));
  $("#queue ol").replaceChildren(...rows);
}

function explainEmptyQueue() {
  if (state.view.queue.length) return "This is the last word.";
  return state.skipped.length ? "Only skipped words are left." : "Every word is checked.";
}

export function nameDecision(decision) {
  const others = decision.others ? ` and ${formatNumber(decision.others)} more` : "";
  return `${decision.original} → ${decision.normalized}${others}, ${decision.where}`;
}

function rewind() {
  length = ROWS_AT_ONCE;
  current = null;
}

const listRowButtons = () => [...document.querySelectorAll(`#${state.pane} [data-first]:enabled`)];

// Several rows may lead to one word, so the current row's own index is tried first.
function markCurrent() {
  if (!current) return;
  const buttons = listRowButtons();
  const leadsThere = (button) => button?.dataset.first === current.first;
  const index = leadsThere(buttons[current.index]) ? current.index : buttons.findIndex(leadsThere);
  for (const [position, button] of buttons.entries()) {
    button.ariaCurrent = position === index ? "true" : null;
  }
  if (index >= 0) current.index = index;
}

function drawQueueItem(item) {
  const why = item.why === "doubt" ? formatCount(item.places, "place") : item.why;
  const reading = makeSpelling(item.normalized, markWord(item));
  const element = makeRow(item.first, makeSpelling(item.original), "→", reading, makeSmall(why));
  element.firstChild.dataset.why = item.why;
  return element;
}

function drawDecision(decision) {
  const { first, original, normalized, others, where } = decision;
  const scope = others ? `and ${formatNumber(others)} more, ${where}` : where;
  const pair = [makeSpelling(original), "→", makeSpelling(normalized)];
  const element = makeRow(first, ...pair, makeSmall(scope), makeSmall(describeFate(decision)));
  element.className = decision.state;
  element.title = new Date(decision.time).toLocaleString();
  if (decision.for_all) element.firstChild.dataset.forAll = "true";
  if (decision.state !== "replaced") element.append(drawToggle(decision));
  return element;
}

function describeFate({ editor, state, replaced_by }) {
  if (state === "replaced") return `${editor}, replaced by ${replaced_by}`;
  return state === "undone" ? `${editor}, undone` : editor;
}

function drawToggle(decision) {
  const verb = decision.state === "undone" ? "Redo" : "Undo";
  const button = make("button", { ariaLabel: `${verb} ${nameDecision(decision)}` }, verb);
  button.dataset.command = verb.toLowerCase();
  button.dataset.transaction = decision.transaction;
  button.dataset.only = decision.only ?? "";
  return button;
}

function drawChange(change) {
  const { first, original, old, places, is_latest } = change;
  const count = formatCount(places, "place") + (is_latest ? "" : ", earlier");
  const pair = [makeSpelling(original), "→", makeSpelling(change.new, "changed")];
  return makeRow(first, ...pair, makeSmall(`was ${old}`), makeSmall(count));
}
