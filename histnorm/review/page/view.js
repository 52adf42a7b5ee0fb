// Moving to a word, and keeping up with what a refit, another tab or an edit of the source changes.

import { drawCard, isForAll, redrawCard, selectedOffer, setTyped, typedAnswer } from "./card.js";
import { $, formatCount, formatNumber, formatPercent, say, makeSmall, setText } from "./dom.js";
import { drawQueue, refreshList } from "./lists.js";
import { request, showStatus, tasks } from "./server.js";
import { state } from "./state.js";
import { drawText, scrollToWord } from "./text.js";

const FEWEST_OBSERVATIONS = 30;

// When the offer or the text last changed under the editor's hands.
export const changedAt = { offer: -Infinity, text: -Infinity };

// All that is needed to come back to the card as it is.
export function currentPlace() {
  const { first, stop, why, is_new_merge } = state.card;
  const { version } = state.view;
  return { version, first, stop: is_new_merge ? stop : 0, why, forAll: isForAll() };
}

// With no word or page, to the next in the queue.
export async function go({ why, forAll, ...where } = {}) {
  show(await request("view", { skipped: state.skipped, ...where }), { why, forAll });
}

export function show(view, { why = view.card.why, forAll } = {}) {
  takeView(view);
  state.card = { ...view.card, why };
  drawCard(forAll ?? asksForAll(state.card));
  $("#lines").scrollTop = 0;
  drawText();
  drawQueue();
  scrollToWord(state.card.first);
}

// The queue asks about a word in all its places, except in a spot check or a conflict over one.
function asksForAll({ why, is_in_place }) {
  return why === "doubt" || (why === "conflict" && !is_in_place);
}

export async function poll() {
  if (tasks.pending || !state.view) return;
  const { started } = tasks;
  const unless = state.view.status.revision;
  const view = await request("view", { ...currentPlace(), skipped: state.skipped, unless });
  if (tasks.started !== started) return; // the editor has acted meanwhile, so this view is stale
  if (view.card) await keepUp(view);
  else showStatus(view.status);
}

export async function refresh() {
  await keepUp(await request("view", { ...currentPlace(), skipped: state.skipped }));
}

async function keepUp(view) {
  const before = state.card;
  const offered = selectedOffer().word;
  const isEdited = view.version !== state.view.version;
  const newFiles = view.new_files.length ? ` New: ${view.new_files.join(", ")}.` : "";
  takeView(view);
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

function takeView(view) {
  if (state.view && view.version !== state.view.version) state.skipped = [];
  state.view = view;
  showStatus(view.status);
  document.title = `${view.project} · histnorm review`;
  setText("#project", view.project);
  drawProgress(view.progress);
}

function drawProgress({ words, checked, in_place, estimate, conflicts, lost, relearned }) {
  const share = words ? Math.floor((100 * checked) / words) : 100;
  const inPlace = makeSmall(checked ? `(${formatNumber(in_place)} seen in the text)` : "");
  const disputes = [
    conflicts ? formatCount(conflicts, "conflict") : "",
    lost ? `${formatCount(lost, "decision")} without a place` : "",
  ];
  $("#bar").value = checked / (words || 1);
  $("#checked").replaceChildren(`${share}% of ${formatCount(words, "word")} checked `, inPlace);
  $("#estimate").replaceChildren(...describeEstimate(estimate));
  setText("#disputes", disputes.filter(Boolean).join(", "));
  $("#relearned").hidden = relearned === null;
  setText(
    "#relearned",
    relearned === null ? "" : `The model changed ${formatCount(relearned, "word")}`,
  );
}

function describeEstimate(estimate) {
  if (!estimate) return [];
  const { accuracy, low, high, observations } = estimate;
  if (observations < FEWEST_OBSERVATIONS) {
    return [`The rest: perhaps ${formatPercent(accuracy)} right `, makeSmall("(a first guess)")];
  }
  const interval = `${formatPercent(low)} to ${formatPercent(high)}`;
  return [`The rest: about ${formatPercent(accuracy)} right `, makeSmall(interval)];
}
