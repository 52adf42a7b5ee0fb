// The page of the book, and which of its words the editor has had in view.

import { $, make, markWord, formatNumber, setText } from "./dom.js";
import { state } from "./state.js";

export const MODES = [
  { name: "Normalized", sides: ["normalized"] },
  { name: "Side by side", sides: ["original", "normalized"] },
  { name: "Original", sides: ["original"] },
];

let drawnPage = "";
let spans = new Map(); // each word's element, on the side that has the marks
const inView = new Map(); // each word's reading when it first came into view

// A part of a line is a word, a note with lines of its own, or a string that stands between them.
const isWord = (part) => part.first !== undefined;
const hasLines = (part) => part.lines !== undefined;

const mode = () => MODES[state.mode];
const markedSide = () => mode().sides.at(-1);
export const showsNormalized = () => mode().sides.includes("normalized");
export const wasInView = (word) => inView.has(word.first);
export const isUndecided = (word) => !["checked", "conflict", "locked"].includes(word.state);
export const markAsRead = (word) => inView.set(word.first, word.normalized);

// A refit may change a word behind the reader's back.
export function isRelearned(word) {
  return isUndecided(word) && wasInView(word) && inView.get(word.first) !== word.normalized;
}

// In the order in which they are shown, with each note at its anchor.
export function listWords(parts = state.view.page.blocks) {
  return parts.flatMap((part) => {
    if (hasLines(part)) return listWords(part.lines.flat());
    return isWord(part) ? [part] : [];
  });
}

export function drawText() {
  const { page, version } = state.view;
  if (drawnPage !== `${version} ${page.number}`) {
    drawnPage = `${version} ${page.number}`;
    inView.clear();
    $("#text").scrollTop = 0;
  }
  spans = new Map();
  $("#text").classList.toggle("both", mode().sides.length > 1);
  $("#text").replaceChildren(...page.blocks.map(drawBlock));
  $("#text").classList.toggle("with-notes", Boolean($("#text .aside")));
  drawPageHead(page);
  requestAnimationFrame(noteWordsInView);
}

export function scrollToWord(first, block = "nearest") {
  spans.get(first)?.scrollIntoView({ block });
}

// By nearly a screenful. False if there is no more in that direction.
export function scrollText(direction) {
  const text = $("#text");
  const before = text.scrollTop;
  const edge = direction > 0 ? listWords().at(-1) : listWords()[0];
  if (!edge || isInFrame(spans.get(edge.first), text.getBoundingClientRect())) return false;
  text.scrollBy(0, direction * 0.85 * text.clientHeight);
  return text.scrollTop !== before;
}

export function listVisibleWords() {
  const frame = $("#text").getBoundingClientRect();
  return listWords().filter((word) => isInFrame(spans.get(word.first), frame));
}

export function noteWordsInView() {
  if (!state.view || !showsNormalized() || document.hidden) return;
  for (const word of listVisibleWords()) {
    if (!wasInView(word)) markAsRead(word);
  }
}

function isInFrame(span, frame) {
  const { top, bottom } = span.getBoundingClientRect();
  return top >= Math.max(frame.top, 0) - 1 && bottom <= Math.min(frame.bottom, innerHeight) + 1;
}

function drawPageHead(page) {
  const parts = page.parts > 1 ? `part ${page.part} of ${page.parts}` : "";
  setText("#document", page.document);
  setText("#heading", page.headings.map((heading) => heading[markedSide()]).join(" · "));
  setText("#unit", page.label ? "Page" : "Screen");
  setText("#pages", page.label ? parts : `of ${formatNumber(page.pages)}`);
  setText("#mode", mode().name);
  if (document.activeElement !== $("#page")) $("#page").value = page.label || page.number;
  $("#page").size = Math.max(3, $("#page").value.length);
  $("#previous").disabled = page.previous === null;
  $("#next").disabled = page.next === null;
}

function drawBlock(block) {
  const lines = block.lines.flatMap((line) =>
    mode().sides.map((side) => make("p", { dir: "auto" }, ...drawLine(line, side))),
  );
  const element = make("div", {}, ...lines);
  element.dataset.kind = block.kind;
  element.dataset.level = block.level;
  return element;
}

function drawLine(line, side) {
  return line.flatMap((part) => {
    if (hasLines(part)) return drawNote(part, side);
    return isWord(part) ? drawWord(part, side) : part;
  });
}

function drawNote(note, side) {
  const mark = () => (note.kind === "forme work" ? "" : make("sup", {}, note.label || "*"));
  if (!note.lines.length) return mark();
  const content = note.lines.flatMap((line) => [...drawLine(line, side), " "]);
  const aside = make("span", { className: "aside", role: "note" }, mark(), ...content);
  aside.dataset.kind = note.kind;
  return [mark(), aside];
}

function drawWord(word, side) {
  const span = make("span", {}, word[side]);
  span.dataset.first = word.first;
  if (word.emphasis) span.dataset.emphasis = word.emphasis.join(" ");
  if (word.original !== word.normalized) {
    span.title = side === "original" ? word.normalized : word.original;
  }
  if (word.first < state.card.stop && state.card.first < word.stop) span.ariaCurrent = "true";
  if (side === markedSide()) {
    span.className = `${markWord(word)} ${isRelearned(word) ? "relearned" : ""}`;
    spans.set(word.first, span);
  }
  return span;
}
