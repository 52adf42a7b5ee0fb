// Small helpers for drawing. Text is never set as HTML.

export const $ = (selector) => document.querySelector(selector);
export const formatNumber = (n) => n.toLocaleString("en");
export const formatPercent = (share) => `${Math.round(100 * share)}%`;
export const formatCount = (n, noun) => `${formatNumber(n)} ${n === 1 ? noun : noun + "s"}`;

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function makeSpelling(text, className = "") {
  return make("bdi", { className, translate: false }, text);
}

export function makeSmall(text) {
  return make("small", {}, text);
}

// The CSS classes that colour and underline a word.
export function markWord(word) {
  return word.original === word.normalized ? word.state : `${word.state} changed`;
}

// A row of a list. A click on it leads to the word `first`.
export function makeRow(first, ...parts) {
  const button = make("button", { disabled: first === null }, ...parts);
  button.dataset.first = first;
  return make("li", {}, button);
}

// A word in its context, with a remark at the end of the line.
export function makeConcordanceRow(line, remark) {
  const middle = makeSpelling(line.original, line.state);
  middle.title = line.normalized;
  const left = make("span", {}, line.left);
  const right = make("span", {}, line.right);
  return makeRow(line.first, left, middle, right, remark);
}

// Unchanged text is left alone, or a screen reader would read it out again.
export function setText(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text;
}

// The line at the foot of the page.
export function say(text) {
  $("#said").textContent = text;
  $("#said").title = text;
  $("#said").className = "";
}

export function warn(text) {
  say(text);
  $("#said").className = "refused";
}
