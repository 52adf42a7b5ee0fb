// Moving to a word, and keeping up with what a refit, another tab or an edit of the source changes.

import { drawCard, isForAll, redrawCard, selectedOffer, setTyped, typedAnswer } from "./card.js";
import { $, counted, number, percent, say, small, write } from "./dom.js";
import { drawQueue, refreshList } from "./lists.js";
import { ask, showStatus, tasks } from "./server.js";
import { state } from "./state.js";
import { drawText, scrollToWord } from "./text.js";

const FEWEST_OBSERVATIONS = 30;

// When the offer or the text last changed under the editor's hands.
export const changedAt = { offer: -Infinity, text: -Infinity };

// All that is needed to come back to the card as it is.
export function currentPlace() {
  const { first, stop, why, is_new_merge } = state.card;
  return { version: state.view.version, first, stop: is_new_merge ? stop : 0, why, forAll: isForAll() };
}

// With no word or page, to the next in the queue.
export async function go({ why, forAll, ...where } = {}) {
  show(await ask("view", { skipped: state.skipped, ...where }), { why, forAll });
}

export function show(view, { why = view.card.why, forAll } = {}) {
  take(view);
  state.card = { ...view.card, why };
  drawCard(forAll ?? (why === "doubt" || (why === "conflict" && !view.card.is_in_place)));
  $("#lines").scrollTop = 0;
  drawText();
  drawQueue();
  scrollToWord(state.card.first);
}

export async function poll() {
  if (tasks.pending || !state.view) return;
  const { started } = tasks;
  const unless = state.view.status.revision;
  const view = await ask("view", { ...currentPlace(), skipped: state.skipped, unless });
  if (tasks.started !== started) return;
  if (view.card) await keepUp(view);
  else showStatus(view.status);
}

export async function refresh() {
  await keepUp(await ask("view", { ...currentPlace(), skipped: state.skipped }));
}

async function keepUp(view) {
  const before = state.card;
  const offered = selectedOffer().word;
  const isEdited = view.version !== state.view.version;
  const newFiles = view.new_files.length ? ` New: ${view.new_files.join(", ")}.` : "";
  take(view);
  if (view.card.original !== before.original) setTyped("");
  // An answer that was begun before another tab's arrived does not replace that one.
  const seen = typedAnswer() ? before.seen : view.card.seen;
  redrawCard({ ...view.card, why: before.why, seen });
  drawText();
  drawQueue();
  if (selectedOffer().word !== offered) changedAt.offer = performance.now();
  if (isEdited) {
    scrollToWord(state.card.first);
    say(`The source has changed, and was read again.${newFiles}`);
  }
  await refreshList();
}

function take(view) {
  if (state.view && view.version !== state.view.version) state.skipped = [];
  state.view = view;
  showStatus(view.status);
  document.title = `${view.project} · histnorm review`;
  write("#project", view.project);
  drawProgress(view.progress);
}

function drawProgress({ words, checked, in_place, estimate, conflicts, lost, relearned }) {
  const share = words ? Math.floor((100 * checked) / words) : 100;
  const inPlace = small(checked ? `${number(in_place)} in their own place` : "");
  const disputes = [
    conflicts ? counted(conflicts, "conflict") : "",
    lost ? `${counted(lost, "decision")} without a place` : "",
  ];
  $("#bar").value = checked / (words || 1);
  $("#checked").replaceChildren(`${share}% of ${counted(words, "word")} checked `, inPlace);
  $("#estimate").replaceChildren(...describeEstimate(estimate));
  write("#disputes", disputes.filter(Boolean).join(", "));
  $("#relearned").hidden = relearned === null;
  write("#relearned", relearned === null ? "" : `The model changed ${counted(relearned, "word")}`);
}

function describeEstimate(estimate) {
  if (!estimate) return [];
  const { accuracy, low, high, observations } = estimate;
  if (observations < FEWEST_OBSERVATIONS) {
    return [`The rest: perhaps ${percent(accuracy)} right `, small("hardly tested")];
  }
  return [`The rest: about ${percent(accuracy)} right `, small(`${percent(low)} to ${percent(high)}`)];
}
