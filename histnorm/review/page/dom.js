// Small helpers for drawing. Text is never set as HTML.

export const $ = (selector) => document.querySelector(selector);
export const number = (n) => n.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const spelling = (text, className = "") => make("bdi", { className, translate: false }, text);
export const small = (text) => make("small", {}, text);
export const marks = (word) => `${word.state} ${word.original === word.normalized ? "" : "changed"}`;

// A row of a list. A click on it leads to the word `first`.
export function row(first, ...parts) {
  const button = make("button", { disabled: first === null }, ...parts);
  button.dataset.first = first;
  return make("li", {}, button);
}

// A word in its context, with a remark at the end of the line.
export function concordanceRow(line, remark) {
  const middle = spelling(line.original, line.state);
  middle.title = line.normalized;
  return row(line.first, make("span", {}, line.left), middle, make("span", {}, line.right), remark);
}

// Unchanged text is left alone, or a screen reader would read it out again.
export function write(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text;
}

export function say(text, isWarning = false) {
  $("#said").textContent = text;
  $("#said").title = text;
  $("#said").className = isWarning ? "refused" : "";
}
