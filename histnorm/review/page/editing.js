// The actions that change the project.

import { isForAll, scopeName, selectedOffer, setTyped } from "./card.js";
import { $, counted, make, say } from "./dom.js";
import { nameOf, refreshList } from "./lists.js";
import { ask } from "./server.js";
import { state } from "./state.js";
import * as text from "./text.js";
import { changedAt, currentPlace, go, refresh, show } from "./view.js";

const MOMENT = 500; // milliseconds; what has been shown for less cannot have been read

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
  const question = { first, stop, why, seen };
  const message = `Saved: ${original} → ${word}, ${scopeName()}.`;
  const next = why ? {} : { first };
  if (readings) return record("accept", { ...question, readings }, message, next);
  const normalized = word === original ? null : word;
  return record("decide", { ...question, normalized, for_all: isForAll() }, message, next);
}

// Only words that have been in view. Then on to the first that has not, or to the next page.
export async function confirmShown() {
  if (!text.showsNormalized()) throw new Error("Confirm in a view that shows the normalized text.");
  if (performance.now() - changedAt.text < MOMENT) throw new Error("Not saved: the text has just moved on.");
  text.noteWordsInView();
  const undecided = text.words().filter(text.isUndecided);
  const relearned = undecided.filter(text.isRelearned);
  if (relearned.length) {
    relearned.forEach(text.markAsRead);
    const changes = relearned.map((word) => `${word.original} → ${word.normalized}`).join(", ");
    throw new Error(`Not saved yet. Relearned while you read: ${changes}. Confirm again if these are right.`);
  }
  const shown = undecided.filter(text.wasInView);
  const unseen = undecided.filter((word) => !text.wasInView(word));
  const next = { first: unseen[0]?.first ?? state.view.page.next ?? state.card.first };
  const left = unseen.length ? ` This page has ${counted(unseen.length, "word")} more to read.` : "";
  if (shown.length) {
    const answer = (word) => [word.first, word.normalized === word.original ? null : word.normalized];
    const answers = Object.fromEntries(shown.map(answer));
    await record("confirm", { answers }, `Saved: ${counted(shown.length, "word")} confirmed.${left}`, next);
  } else {
    await go(next);
    say(`Nothing was left to confirm there.${left}`);
  }
  if (unseen.length) text.scrollToWord(next.first, "start");
  changedAt.text = performance.now();
}

export const undo = () => takeBack("undo", state.done, state.undone);
export const redo = () => takeBack("redo", state.undone, state.done);

// From the list of past decisions.
export async function toggleListed({ command, transaction, only }) {
  const [from, to] = command === "undo" ? [state.done, state.undone] : [state.undone, state.done];
  await toggle(command, { transaction, only });
  const index = from.findIndex((entry) => entry.transaction === transaction && (entry.only ?? "") === only);
  to.push(index < 0 ? { transaction, only } : from.splice(index, 1)[0]);
  await refresh();
}

export async function exportFiles(form) {
  const fields = new FormData(form);
  say("Exporting…");
  const { paths, kept, notices } = await ask("export", { parts: fields.getAll("part"), to: fields.get("to") });
  $("#written").replaceChildren(
    ...notices.map((notice) => make("li", {}, make("strong", {}, notice))),
    ...paths.slice(0, 20).map((path) => make("li", {}, path)),
  );
  const aboutKept = kept ? ` Kept ${counted(kept, "file")} that may hold your own changes.` : "";
  say(`Wrote ${counted(paths.length, "file")}.${aboutKept}`);
}

async function record(command, fields, message, next) {
  const place = currentPlace();
  const then = { version: state.view.version, skipped: state.skipped, ...next };
  const view = await ask(command, { ...fields, then });
  const { transaction, new_conflicts } = view.saved;
  state.done.push({ transaction, place });
  state.undone.length = 0;
  if (new_conflicts) {
    say(`${message} It disagrees with another decision, so ${counted(new_conflicts, "word")} fell into conflict.`, true);
  } else {
    say(message);
  }
  show(view);
  await refreshList();
}

async function takeBack(command, from, to) {
  const entry = from.at(-1);
  if (!entry) throw new Error(`Nothing to ${command} in this tab. Earlier work is under Decisions.`);
  from.pop(); // also if it is refused, so that it does not block those before it
  const decision = await toggle(command, { transaction: entry.transaction, only: entry.only });
  to.push(entry);
  const isCurrent = entry.place?.version === state.view.version;
  await go(isCurrent ? entry.place : { first: decision.first ?? state.card.first });
  await refreshList();
}

async function toggle(command, fields) {
  const decision = await ask(command, fields);
  say(`${command === "undo" ? "Undone" : "Redone"}: ${nameOf(decision)}.`);
  return decision;
}
