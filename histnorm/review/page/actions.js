// Every action, with its keys. No key that can be part of a word is among them.

import * as card from "./card.js";
import { $, say } from "./dom.js";
import * as editing from "./editing.js";
import { findFirstRow, findNeighbourRow, setCurrent, showPane } from "./lists.js";
import { state } from "./state.js";
import * as text from "./text.js";
import { currentPlace, go } from "./view.js";

const SHADED = ["unsure", "doubtful", "conflict"];

// `decides`: it is dropped while another action is under way, so no word is answered unseen.
// `leaves`: it moves to another word, so what was typed for this one is cleared.
// `keepsFocus`: the focus does not return to the field for the answer.
// `pane`: it opens this list.
// `unlessTyped`: while an answer is being typed, its keys belong to the field.
export const ACTIONS = {
  save: {
    keys: ["Enter", "Shift+Enter"],
    help: "Save what you typed, or else the marked offer",
    decides: true,
    run: editing.saveSelected,
  },
  offerAbove: {
    keys: ["ArrowUp"],
    help: "Mark the offer above",
    leaves: true,
    run: () => card.moveSelection(-1),
  },
  offerBelow: {
    keys: ["ArrowDown"],
    help: "Mark the offer below",
    leaves: true,
    run: () => card.moveSelection(1),
  },
  edit: { keys: ["F2", "Ctrl+E"], help: "Edit the marked offer", run: editOffer },
  keep: {
    keys: ["Ctrl+K"],
    help: "Keep the word as the source has it",
    decides: true,
    leaves: true,
    run: keep,
  },
  scope: { keys: ["Ctrl+P"], help: "Switch between this place and all places", run: switchScope },
  merge: { keys: ["Ctrl+M"], help: "Take in the next word, to merge them", run: takeInNext },
  cancel: { keys: ["Escape"], help: "Clear what you typed, or give up a merge", run: cancel },
  skip: { keys: ["Ctrl+J"], help: "Skip the word for now", leaves: true, run: skip },
  undo: { keys: ["Ctrl+Z"], help: "Undo", unlessTyped: true, leaves: true, run: editing.undo },
  redo: {
    keys: ["Ctrl+Y", "Ctrl+Shift+Z"],
    help: "Redo",
    unlessTyped: true,
    leaves: true,
    run: editing.redo,
  },
  left: { keys: ["ArrowLeft"], help: "The word before", unlessTyped: true, run: () => step(-1) },
  right: { keys: ["ArrowRight"], help: "The word after", unlessTyped: true, run: () => step(1) },
  shadedLeft: {
    keys: ["Shift+ArrowLeft"],
    help: "The shaded word before",
    unlessTyped: true,
    run: () => step(-1, SHADED),
  },
  shadedRight: {
    keys: ["Shift+ArrowRight"],
    help: "The shaded word after",
    unlessTyped: true,
    run: () => step(1, SHADED),
  },
  placeBefore: {
    keys: ["Shift+ArrowUp"],
    help: "The same word at its place before",
    leaves: true,
    run: () => go({ first: state.card.previous_place }),
  },
  placeAfter: {
    keys: ["Shift+ArrowDown"],
    help: "The same word at its next place",
    leaves: true,
    run: () => go({ first: state.card.next_place }),
  },
  scrollBack: {
    keys: ["PageUp"],
    help: "Scroll back, or turn back",
    leaves: true,
    run: () => scrollOrTurn(-1),
  },
  scrollOn: {
    keys: ["PageDown"],
    help: "Scroll on, or turn the page",
    leaves: true,
    run: () => scrollOrTurn(1),
  },
  previousPage: { keys: [], leaves: true, run: () => turn(-1) },
  nextPage: { keys: [], leaves: true, run: () => turn(1) },
  confirm: {
    keys: ["Ctrl+Enter"],
    help: "Confirm the words that have been in view",
    decides: true,
    run: confirmShown,
  },
  switchView: { keys: ["Ctrl+B"], help: "Normalized, both, or original", run: switchView },
  queue: { keys: ["Ctrl+G"], help: "Go back to the queue", leaves: true, run: returnToQueue },
  search: { keys: ["Ctrl+F"], help: "Search", pane: "search" },
  nextRow: {
    keys: ["F3"],
    help: "The next hit, or row of a list",
    leaves: true,
    run: () => followList(1),
  },
  previousRow: {
    keys: ["Shift+F3"],
    help: "The row before",
    leaves: true,
    run: () => followList(-1),
  },
  history: { keys: ["Ctrl+D"], help: "Past decisions", pane: "history" },
  changes: { keys: ["Ctrl+U"], help: "What the model has changed", pane: "changes" },
  export: { keys: ["Ctrl+S"], help: "Export", pane: "export" },
  help: { keys: ["F1"], help: "These keys", run: () => $("#help").showModal() },
};

// The row of a list, a line of context, or a word of the text.
export function goToElement(element) {
  const { first, why, forAll } = element.dataset;
  if (element.closest(".pane") && !why) setCurrent(element);
  return go({ first: Number(first), why, forAll: forAll ? true : undefined });
}

export async function followList(direction) {
  const row = await findNeighbourRow(direction);
  if (row) return goToElement(row);
  const first = findFirstRow();
  if (!first) return say("The list has no word to go to.");
  await goToElement(first);
  say(direction > 0 ? "That was the last row, so this is the first." : "This is the first row.");
}

function keep() {
  return editing.save({ word: state.card.original });
}

function editOffer() {
  const offer = card.selectedOffer();
  if (!card.typedAnswer()) card.setTyped(offer.readings ? state.card.normalized : offer.word);
}

function switchScope() {
  card.setScope(!card.isForAll());
  say(`The answer will hold for ${card.nameScope()}.`);
}

function takeInNext() {
  if (!state.card.can_merge) throw new Error("This word cannot be merged with the next.");
  return go({ ...currentPlace(), stop: state.card.stop + 1 });
}

async function cancel() {
  if (state.card.is_new_merge) await go({ ...currentPlace(), stop: 0 });
}

function skip() {
  state.skipped.push(state.card.first);
  return go();
}

function confirmShown() {
  if (card.typedAnswer())
    throw new Error("First save what you typed with Enter, or clear it with Esc.");
  return editing.confirmShown();
}

// To the next word in one of these states, or in any.
function step(direction, states) {
  const { first, stop } = state.card;
  const words = direction > 0 ? text.listWords() : text.listWords().reverse();
  const own = words.findLastIndex((word) => word.first < stop && first < word.stop);
  const found = words.slice(own + 1).find((word) => !states || states.includes(word.state));
  const beyond = direction > 0 ? state.view.page.next : state.view.page.last_before;
  return go({ first: found?.first ?? beyond ?? first });
}

async function scrollOrTurn(direction) {
  if (!text.scrollText(direction)) return turn(direction);
  const { scrollTop } = $("#text");
  await go({ first: text.listVisibleWords()[0]?.first ?? state.card.first });
  $("#text").scrollTop = scrollTop;
}

function turn(direction) {
  const { previous, next } = state.view.page;
  return go({ first: (direction > 0 ? next : previous) ?? state.card.first });
}

function switchView() {
  state.mode = (state.mode + 1) % text.MODES.length;
  text.drawText();
  text.scrollToWord(state.card.first);
}

async function returnToQueue() {
  if (!state.view.queue.length) state.skipped = [];
  showPane("queue");
  await go();
}
