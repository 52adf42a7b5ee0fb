// The actions that change the project.

import { isForAll, nameScope, selectedOffer, setTyped } from "./card.js";
import { $, formatCount, make, say, warn } from "./dom.js";
import { nameDecision, refreshList } from "./lists.js";
import { request } from "./server.js";
import { state } from "./state.js";
import * as text from "./text.js";
import { changedAt, currentPlace, go, refresh, show } from "./view.js";

const MOMENT = 500; // milliseconds; what has been shown for less cannot have been read
const MOST_PATHS = 20; // that are listed after an export

export async function saveTyped(answer) {
  try {
    await save({ word: answer });
  } catch (error) {
    if (!$("#answer").value) setTyped(answer);
    throw error;
  }
}

export async function saveSelected() {
  if (performance.now() - changedAt.offer < MOMENT) {
    throw new Error(`Not saved: the offer has just changed to ${selectedOffer().word}.`);
  }
  await save(selectedOffer());
}

export async function save({ word, readings }) {
  const { first, stop, why, seen, original, reason } = state.card;
  if (state.card.state === "locked") throw new Error(`Refused: ${reason}.`);
  const prompt = { first, stop, why, seen };
  const message = `Saved: ${original} → ${word}, ${nameScope()}.`;
  const next = why ? {} : { first }; // the queue goes on; a word chosen in the text stays
  if (readings) return record("accept", { ...prompt, readings }, message, next);
  const normalized = word === original ? null : word;
  return record("decide", { ...prompt, normalized, for_all: isForAll() }, message, next);
}

// Only words that have been in view. Then on to the first that has not, or to the next page.
export async function confirmShown() {
  if (!text.showsNormalized()) throw new Error("Confirm in a view that shows the normalized text.");
  if (performance.now() - changedAt.text < MOMENT) {
    throw new Error("Not saved: the text has just moved on.");
  }
  text.noteWordsInView();
  const undecided = text.listWords().filter(text.isUndecided);
  refuseRelearned(undecided);
  const shown = undecided.filter(text.wasInView);
  const unseen = undecided.filter((word) => !text.wasInView(word));
  const next = { first: unseen[0]?.first ?? state.view.page.next ?? state.card.first };
  const left = unseen.length
    ? ` This page has ${formatCount(unseen.length, "word")} more to read.`
    : "";
  if (shown.length) {
    const answers = {};
    for (const { first, original, normalized } of shown) {
      answers[first] = normalized === original ? null : normalized;
    }
    const message = `Saved: ${formatCount(shown.length, "word")} confirmed.${left}`;
    await record("confirm", { answers }, message, next);
  } else {
    await go(next);
    say(`Nothing was left to confirm there.${left}`);
  }
  if (unseen.length) text.scrollToWord(next.first, "start");
  changedAt.text = performance.now();
}

// Words that a refit has changed since they were read are named once, before they are confirmed.
function refuseRelearned(words) {
  const relearned = words.filter(text.isRelearned);
  if (!relearned.length) return;
  relearned.forEach(text.markAsRead);
  const changes = relearned.map((word) => `${word.original} → ${word.normalized}`).join(", ");
  throw new Error(
    `Not saved yet. Relearned while you read: ${changes}. Confirm again if these are right.`,
  );
}

export const undo = () => toggleLatest("undo");
export const redo = () => toggleLatest("redo");

// From the list of past decisions, which may be another tab's or another day's.
export async function toggleListed({ command, transaction, only }) {
  await toggle(command, { transaction, only });
  const { from, to } = getStacks(command);
  const isIt = (entry) => entry.transaction === transaction && (entry.only ?? "") === only;
  const index = from.findIndex(isIt);
  if (index < 0) to.push({ transaction, only });
  else to.push(...from.splice(index, 1));
  await refresh();
}

export async function exportFiles(form) {
  const fields = new FormData(form);
  say("Exporting…");
  const wanted = { parts: fields.getAll("part"), to: fields.get("to") };
  if (!wanted.parts.length) throw new Error("First tick what is to be exported.");
  const { paths, kept, notices } = await request("export", wanted);
  $("#written").replaceChildren(
    ...notices.map((notice) => make("li", {}, make("strong", {}, notice))),
    ...paths.slice(0, MOST_PATHS).map((path) => make("li", {}, path)),
  );
  const aboutKept = kept
    ? ` Kept ${formatCount(kept, "file")} that may hold your own changes.`
    : "";
  say(`Wrote ${formatCount(paths.length, "file")}.${aboutKept}`);
}

async function record(command, fields, message, next) {
  const place = currentPlace();
  const then = { version: state.view.version, skipped: state.skipped, ...next };
  const view = await request(command, { ...fields, then });
  const { transaction, new_conflicts } = view.saved;
  state.done.push({ transaction, place });
  state.undone.length = 0;
  if (new_conflicts) {
    const words = formatCount(new_conflicts, "word");
    warn(`${message} It disagrees with another decision, so ${words} fell into conflict.`);
  } else {
    say(message);
  }
  show(view);
  await refreshList();
}

// Undoing moves an entry from one stack to the other, and redoing moves it back.
function getStacks(command) {
  if (command === "undo") return { from: state.done, to: state.undone };
  return { from: state.undone, to: state.done };
}

async function toggleLatest(command) {
  const { from, to } = getStacks(command);
  const entry = from.at(-1);
  if (!entry)
    throw new Error(`Nothing to ${command} in this tab. Earlier work is under Decisions.`);
  from.pop(); // also if it is refused, so that it does not block those before it
  const decision = await toggle(command, { transaction: entry.transaction, only: entry.only });
  to.push(entry);
  const isCurrent = entry.place?.version === state.view.version;
  await go(isCurrent ? entry.place : { first: decision.first ?? state.card.first });
  await refreshList();
}

async function toggle(command, fields) {
  const decision = await request(command, fields);
  say(`${command === "undo" ? "Undone" : "Redone"}: ${nameDecision(decision)}.`);
  return decision;
}
