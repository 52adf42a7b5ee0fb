// The card: one word, the answers on offer, and where the answer is to hold.

import { $, concordanceRow, counted, make, number, percent, small, spelling, write } from "./dom.js";
import { state } from "./state.js";

let selected = 0;

export const isForAll = () => $("#all").checked;
export const typedAnswer = () => $("#answer").value.trim();
export const selectedOffer = () => offers()[selected];
export const scopeName = () => (isForAll() ? counted(state.card.places, "place") : "this place");

// For all places, the first offer leaves each place the reading that the model gives it.
export function offers() {
  const { candidates, readings } = state.card;
  if (!isForAll() || !readings.length) return candidates;
  if (readings.length === 1) return [{ ...candidates[0], readings }, ...candidates.slice(1)];
  const word = readings.map(([reading, places]) => `${reading} ${number(places)}×`).join(", ");
  return [{ word, readings, note: "each place as shown", confidence: null }, ...candidates.slice(0, 4)];
}

function select(index) {
  selected = Math.max(0, Math.min(index, offers().length - 1));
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
  write("#note", remark());
  $("#candidates").replaceChildren(...offers().map(drawOffer));
  select(0);
}

export function drawCard(forAll) {
  const { card } = state;
  write("#word", card.original);
  write("#reason", card.reason);
  write("#places", card.places > 1 ? `All ${number(card.places)} places` : "All places (1 here)");
  $("#merge").disabled = !card.can_merge;
  $("#lines").replaceChildren(...card.lines.map(drawLine));
  setScope(forAll);
  const { left, right } = card.lines[0];
  const offer = `${card.original}: ${selectedOffer().word}, ${card.reason}.`;
  write("#spoken", `${offer} Answering for ${scopeName()}. ${left}${card.original}${right}`);
}

// The same word anew. The scope stays, and so does an offer that the editor has moved to.
export function redrawCard(card) {
  const chosen = selected > 0 ? selectedOffer().word : null;
  const { scrollTop } = $("#lines");
  state.card = card;
  drawCard(isForAll());
  select(offers().findIndex((offer) => offer.word === chosen));
  $("#lines").scrollTop = scrollTop;
}

function remark() {
  const { why, readings } = state.card;
  if (why === "spot check") return "Drawn at random, to test the estimate of accuracy.";
  if (readings.length > 1 && isForAll()) return "It is read differently by place. Any other answer goes to all.";
  return "";
}

function drawLine(line) {
  return concordanceRow(line, spelling(line.normalized, line.normalized === line.original ? "" : "changed"));
}

function drawOffer(offer, index) {
  const note = offer.note || (offer.word === state.card.original ? "unchanged" : "");
  const parts = [spelling(offer.word), small(note), small(sureness(offer.confidence))];
  return make("li", { id: `offer-${index}`, role: "option" }, ...parts);
}

function sureness(confidence) {
  if (confidence === null) return "";
  return confidence < 0.005 ? "< 1%" : percent(Math.min(confidence, 0.99));
}
