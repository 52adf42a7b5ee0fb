// The card: one word, the answers on offer, and where the answer is to hold.

import {
  $,
  makeConcordanceRow,
  formatCount,
  make,
  formatNumber,
  formatPercent,
  makeSmall,
  makeSpelling,
  setText,
} from "./dom.js";
import { state } from "./state.js";

const MOST_OFFERS = 5;

let selected = 0; // the index of the marked offer

export const isForAll = () => $("#all").checked;
export const typedAnswer = () => $("#answer").value.trim();
export const selectedOffer = () => listOffers()[selected];
export const nameScope = () =>
  isForAll() ? formatCount(state.card.places, "place") : "this place";

// For all places, the first offer leaves each place the reading that the model gives it.
export function listOffers() {
  const { candidates, readings } = state.card;
  if (!isForAll() || !readings.length) return candidates;
  if (readings.length === 1) return [{ ...candidates[0], readings }, ...candidates.slice(1)];
  const word = readings
    .map(([reading, places]) => `${reading} ${formatNumber(places)}×`)
    .join(", ");
  const asShown = { word, readings, note: "each place as shown", confidence: null };
  return [asShown, ...candidates].slice(0, MOST_OFFERS);
}

function select(index) {
  selected = Math.max(0, Math.min(index, listOffers().length - 1));
  for (const [position, option] of [...$("#candidates").children].entries()) {
    option.ariaSelected = position === selected && !typedAnswer();
  }
  $("#answer").setAttribute("aria-activedescendant", typedAnswer() ? "" : `offer-${selected}`);
}

export function moveSelection(steps) {
  if (state.card) select(selected + steps);
}

export function setTyped(text) {
  $("#answer").value = text;
  moveSelection(0);
}

export function setScope(forAll) {
  $(forAll ? "#all" : "#here").checked = true;
  setText("#note", explainCard());
  $("#candidates").replaceChildren(...listOffers().map(drawOffer));
  select(0);
}

export function drawCard(forAll) {
  const { card } = state;
  setText("#word", card.original);
  setText("#reason", card.reason);
  setText(
    "#places",
    card.places > 1 ? `All ${formatNumber(card.places)} places` : "All places (1 here)",
  );
  $("#merge").disabled = !card.can_merge;
  $("#lines").replaceChildren(...card.lines.map(drawLine));
  setScope(forAll);
  const { left, right } = card.lines[0];
  const offer = `${card.original}: ${selectedOffer().word}, ${card.reason}.`;
  setText("#spoken", `${offer} Answering for ${nameScope()}. ${left}${card.original}${right}`);
}

// The same word anew. The scope stays, and so does an offer that the editor has moved to.
export function redrawCard(card) {
  const chosen = selected > 0 ? selectedOffer().word : null;
  const { scrollTop } = $("#lines");
  state.card = card;
  drawCard(isForAll());
  select(listOffers().findIndex((offer) => offer.word === chosen));
  $("#lines").scrollTop = scrollTop;
}

function explainCard() {
  const { why, readings } = state.card;
  if (why === "spot check") return "Drawn at random, to test the estimate of accuracy.";
  if (readings.length > 1 && isForAll()) {
    return "It is read differently by place. Any other answer goes to all.";
  }
  return "";
}

function drawLine(line) {
  const mark = line.normalized === line.original ? "" : "changed";
  return makeConcordanceRow(line, makeSpelling(line.normalized, mark));
}

function drawOffer(offer, index) {
  const note = offer.note || (offer.word === state.card.original ? "unchanged" : "");
  const parts = [
    makeSpelling(offer.word),
    makeSmall(note),
    makeSmall(formatConfidence(offer.confidence)),
  ];
  return make("li", { id: `offer-${index}`, role: "option" }, ...parts);
}

function formatConfidence(confidence) {
  if (confidence === null) return "";
  return confidence < 0.005 ? "< 1%" : formatPercent(Math.min(confidence, 0.99));
}
