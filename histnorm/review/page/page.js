// Draws what the server sends, and sends back what the editor does. Text is never set as HTML.

const MODES = ["Normalized", "Side by side", "Original"];
const FEWEST_TRIALS = 30;
const GONE = "The review has stopped. Your decisions are saved: run the command again and open its new address.";
const $ = (selector) => document.querySelector(selector);

let view, card; // the latest from the server; the card stays as it is until the editor moves on
let revision, mode = 0, pane = "queue", skipped = [], busy = false, turn = 0;
let asRead; // the page's words when it was opened, since a refit may change them behind the reader
const acts = JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]"); // this tab's, for undo

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const number = (n) => n.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const word = (text, className = "") => make("bdi", { className, translate: false }, text);
const small = (text) => make("small", {}, text);
const row = (onclick, ...parts) => make("li", {}, make("button", { onclick: act(onclick) }, ...parts));
const marks = (w) => `${w.state} ${w.original === w.normalized ? "" : "changed"}`;
const words = () => view.page.paragraphs.flat(2).filter((part) => part.stop);
const relearned = (w) => w.state !== "checked" && (asRead.get(w.first) ?? w.normalized) !== w.normalized;
const markRead = () => { asRead = new Map(words().map((w) => [w.first, w.normalized])); };

function write(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text; // or it is read out again
}

function say(text, refused = false) {
  $("#said").textContent = text;
  $("#said").className = refused ? "refused" : "";
}

async function ask(command, fields = {}) {
  const body = JSON.stringify({ version: view?.version, ...fields });
  const response = await fetch(command, { method: "POST", body }).catch(() => null);
  if (!response || response.status === 403) {
    write("#problem", GONE);
    throw new Error("Not saved: the review has stopped.");
  }
  const answer = await response.json();
  if (answer.error) throw new Error(`Refused: ${answer.error}.`);
  if (answer.status) {
    write("#activity", answer.status.activity);
    write("#problem", answer.status.problem);
  }
  return answer;
}

// One thing at a time, so that a key pressed twice cannot answer for a word not yet shown.
function act(action) {
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    document.body.ariaBusy = busy = true;
    try {
      await action(event);
    } catch (error) {
      say(error.message, true);
    } finally {
      document.body.ariaBusy = busy = false;
    }
  };
}

// With no word or page, the next in the queue.
async function go(where = {}, options = {}) {
  show(await ask("view", { skipped, ...where }), options);
}

function show(fresh, { why, forAll } = {}) {
  turn++;
  draw(fresh);
  card = { ...view.card, why: why ?? view.card.why };
  drawCard(forAll ?? (card.why === "doubt" || (card.why === "conflict" && !card.in_place)));
  drawText();
  drawQueue();
  $("#text [aria-current]")?.scrollIntoView({ block: "nearest" });
  $("#text").focus({ preventScroll: true });
}

// Another tab, a refit or an edit of the source has changed something.
async function follow() {
  const started = turn;
  if (busy || (await ask("status")).status.revision === revision) return;
  const fresh = await ask("view", { skipped, first: card.first });
  if (busy || turn !== started) return;
  if (fresh.version !== view.version) {
    skipped = [];
    say("The source file has changed, and was read again.");
    return act(async () => { await go(); await list(); })();
  }
  draw(fresh);
  drawText();
  drawQueue();
}

function draw(fresh) {
  const turned = fresh.page.number !== view?.page.number || fresh.version !== view.version;
  view = fresh;
  if (turned) {
    markRead();
    $("#text").scrollTop = 0;
  }
  revision = view.status.revision;
  const { words, checked, in_place, estimate, conflicts, unplaced } = view.progress;
  document.title = `${view.project} · histnorm review`;
  write("#project", view.project);
  $("#bar").value = checked / (words || 1);
  const share = words ? Math.floor((100 * checked) / words) : 100;
  $("#checked").replaceChildren(`${share}% of ${counted(words, "word")} checked `, small(checked ? `${number(in_place)} in their own place` : ""));
  $("#estimate").replaceChildren(
    ...(!estimate ? [] : estimate.trials < FEWEST_TRIALS
      ? [`The rest: perhaps ${percent(estimate.accuracy)} right `, small("from the model’s confidence, hardly tested")]
      : [`The rest: about ${percent(estimate.accuracy)} right `, small(`${percent(estimate.low)} to ${percent(estimate.high)}`)]),
    conflicts ? make("span", { className: "conflict" }, ` ${counted(conflicts, "conflict")}`) : "",
    unplaced ? make("span", { className: "conflict" }, ` ${counted(unplaced, "decision")} without a place`) : "",
  );
}

function drawText() {
  const { page } = view;
  const column = (line, side, marked) => make("p", { dir: "auto" }, ...line.map((part) => {
    if (!part.stop) return part;
    const span = make("span", { className: marked ? `${marks(part)} ${relearned(part) ? "relearned" : ""}` : "" }, part[side]);
    span.dataset.first = part.first;
    if (part.original !== part.normalized) span.title = side === "original" ? part.normalized : part.original;
    if (part.first < card.stop && card.first < part.stop) span.ariaCurrent = "true";
    return span;
  }));
  $("#text").className = mode === 1 ? "both" : "";
  $("#text").replaceChildren(...page.paragraphs.map((lines) => make("div", {}, ...lines.flatMap((line) => [
    mode > 0 ? column(line, "original", mode === 2) : "", mode < 2 ? column(line, "normalized", true) : ""]))));
  write("#document", page.document);
  write("#pages", `of ${number(page.pages)}`);
  write("#mode", MODES[mode]);
  if (document.activeElement !== $("#page")) $("#page").value = page.number;
  $("#previous").disabled = page.previous === null;
  $("#next").disabled = page.next === null;
}

function drawCard(forAll) {
  const readings = card.readings.map(([reading, n]) => `${reading} ${number(n)}×`).join(", ");
  write("#word", card.original);
  write("#reason", card.reason);
  write("#note", card.why === "spot check" ? "Drawn at random, to test the estimate of accuracy."
    : readings && `Its reading depends on the place: ${readings}.`);
  $("#controls").disabled = card.state === "locked";
  $("#candidates").replaceChildren(...card.candidates.map((candidate, n) => {
    const sure = candidate.confidence === null ? "" : candidate.confidence < 0.005 ? "< 1%" : percent(Math.min(candidate.confidence, 0.99));
    return row(() => decide(candidate.word), make("kbd", {}, n + 1), word(candidate.word),
      small(candidate.note || (candidate.word === card.original ? "unchanged" : "")), small(sure));
  }));
  $("#answer").value = "";
  $(forAll ? "#all" : "#here").checked = true;
  write("#places", card.places > 1 ? `All ${number(card.places)} places` : "All places (only this one here)");
  $("#merge").disabled = !card.can_merge;
  $("#lines").replaceChildren(...card.lines.map(concordance));
  const { left, right } = card.lines[0];
  write("#spoken", `${card.original}: ${card.candidates[0].word}, ${card.reason}. Answering for ${forAll ? counted(card.places, "place") : "this place"}. ${left}${card.original}${right}`);
}

function concordance(line) {
  const middle = word(line.original, line.state);
  middle.title = line.normalized;
  return row(() => go({ first: line.first }), make("span", {}, line.left), middle, make("span", {}, line.right));
}

function drawQueue() {
  const items = view.queue.filter((item) => item.first !== card.first).map((item) => row(
    () => go({ first: item.first }, { why: item.why }), word(item.original), "→", word(item.normalized, marks(item)),
    small(item.why === "doubt" ? counted(item.places, "place") : item.why)));
  const end = view.queue.length ? "This is the last word." : skipped.length ? "Only skipped words are left." : "Every word is checked.";
  $("#queue ol").replaceChildren(...(items.length ? items : [make("li", { className: "total" }, end)]));
}

function pastDecision(past) {
  const time = new Date(past.time).toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" });
  const item = row(() => go({ first: past.first }, { forAll: past.for_all }), word(past.original), "→", word(past.normalized),
    small(`${past.others ? `and ${number(past.others)} more, ` : ""}${past.where}`), small(past.editor));
  Object.assign(item, { className: past.state, title: time });
  item.firstChild.disabled = past.first === null;
  item.append(make("button", { onclick: act(() => undo(past.act)), ariaLabel: `Undo ${past.original}` }, "Undo"));
  return item;
}

async function list(more = false) {
  if (pane !== "search" && pane !== "history") return;
  const rows = $(`#${pane} ul`), searching = pane === "search";
  const start = more ? rows.children.length : 0, query = $(`#${pane} input`).value;
  const found = await ask("find", { among: searching ? "text" : "history", query, start });
  rows[more ? "append" : "replaceChildren"](...found.rows.map(searching ? concordance : pastDecision));
  write(`#${pane} .total`, searching && !query ? "" : counted(found.total, searching ? "place" : "decision"));
  $(`#${pane} .more`).hidden = rows.children.length >= found.total;
}

async function open(name) {
  pane = name;
  for (const tab of $("#tabs").children) {
    const id = tab.getAttribute("aria-controls");
    tab.ariaExpanded = id === name;
    $(`#${id}`).hidden = id !== name;
  }
  $(`#${name} input`)?.focus();
  await list();
}

function remember() {
  sessionStorage.setItem(location.pathname, JSON.stringify(acts.slice(-1000)));
}

async function record(command, fields, message, next) {
  const fresh = await ask(command, { ...fields, then: { version: view.version, skipped, ...next } });
  acts.push({ act: fresh.act, version: view.version, first: card.first, why: card.why, forAll: $("#all").checked });
  remember();
  say(message);
  show(fresh);
  await list();
}

async function decide(normalized) {
  if (normalized === undefined || card.state === "locked") return;
  const { first, stop, why, seen } = card, for_all = $("#all").checked;
  const where = for_all ? counted(card.places, "place") : "this place";
  const fields = { first, stop, why, seen, for_all, normalized: normalized === card.original ? null : normalized };
  await record("decide", fields, `Saved: ${card.original} → ${normalized}, ${where}.`, why ? {} : { first });
}

async function confirmPage() {
  const answers = Object.fromEntries(words().map((w) => [w.first, w.normalized === w.original ? null : w.normalized]));
  if (mode === 2) return say("Confirm a page in a view that shows the normalized text.", true);
  if (words().some(relearned)) {
    const changes = words().filter(relearned).map((w) => `${w.original} → ${w.normalized}`);
    markRead();
    return say(`Relearned while you read: ${changes.join(", ")}. Confirm again if these are right.`, true);
  }
  await record("confirm", { answers }, `Saved: page ${view.page.number} is checked.`, { first: view.page.next ?? card.first });
}

async function undo(id = acts.at(-1)?.act) {
  if (!id) return say("Nothing to undo in this tab. Earlier decisions are under Decisions.");
  await ask("undo", { act: id });
  const at = acts.findIndex((own) => own.act === id), own = at < 0 ? null : acts.splice(at, 1)[0];
  remember();
  say("Undone.");
  await (own?.version === view.version ? go({ first: own.first }, own) : go({ first: card.first }));
  await list();
}

function step(forward, shadedOnly) {
  if (!shadedOnly) return go({ first: forward ? card.stop : Math.max(0, card.first - 1) });
  const shaded = words().filter((w) => ["unsure", "doubtful", "conflict"].includes(w.state));
  const found = forward ? shaded.find((w) => w.first > card.first) : shaded.findLast((w) => w.first < card.first);
  return go({ first: found?.first ?? (forward ? view.page.next : view.page.previous) ?? card.first });
}

const choose = (n) => () => decide(card.candidates[n]?.word);
const KEYS = {
  Enter: () => decide($("#answer").value.trim() || card.candidates[0].word),
  1: choose(0), 2: choose(1), 3: choose(2), 4: choose(3), 5: choose(4),
  k: () => decide(card.original),
  t() {
    $("#answer").value ||= card.candidates[0].word;
    $("#answer").focus();
    $("#answer").select();
  },
  a() {
    const other = $($("#all").checked ? "#here" : "#all");
    other.checked = true;
    say(`The answer will hold for: ${other.parentNode.textContent.trim().toLowerCase()}.`);
  },
  m: () => card.can_merge ? go({ first: card.first, stop: card.stop + 1 }, { why: card.why, forAll: false })
    : say("This word cannot be merged with the next.", true),
  s: () => go({ skipped: (skipped = [...skipped, card.first]) }),
  u: () => undo(),
  c: confirmPage,
  v() {
    mode = (mode + 1) % MODES.length;
    drawText();
    $("#text [aria-current]")?.scrollIntoView({ block: "nearest" });
  },
  async q() {
    if (!view.queue.length) skipped = [];
    await open("queue");
    await go();
  },
  "/": () => open("search"),
  d: () => open("history"),
  x: () => open("export"),
  "?": () => $("#help").showModal(),
  ArrowLeft: (event) => step(false, event.shiftKey),
  ArrowRight: (event) => step(true, event.shiftKey),
  ArrowUp: () => go({ first: card.previous_place }),
  ArrowDown: () => go({ first: card.next_place }),
  PageUp: () => go({ first: view.page.previous ?? card.first }),
  PageDown: () => go({ first: view.page.next ?? card.first }),
  Escape: () => go({ first: card.first }, { why: card.why }),
};

document.addEventListener("keydown", (event) => {
  const { target } = event, key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("#help").open) return;
  if (key === "Escape" && target.matches("input, select")) return $("#text").focus();
  if (target.matches("select, input:not([type=radio])") || !$("#shortcuts").checked) return;
  if (target.matches("input") ? key.startsWith("Arrow") : target.matches("button") && key === "Enter") return;
  if (event.repeat && !/^(Arrow|Page)/.test(key)) return; // a key held down decides nothing
  if (Object.hasOwn(KEYS, key)) act(KEYS[key])(event);
});
for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = act(KEYS[button.dataset.key]);
  button.ariaKeyShortcuts = button.dataset.key;
  button.querySelector("kbd")?.setAttribute("aria-hidden", "true");
}
$("#text").onclick = act(({ target }) => target.dataset.first && go({ first: Number(target.dataset.first) }));
$("#page").onchange = act(({ target }) => go({ page: Math.trunc(target.value) }));
$("#typed").onsubmit = act(KEYS.Enter);
for (const name of ["search", "history"]) {
  $(`#${name} form`).onsubmit = act(async () => { await list(); $(`#${name} ul button:enabled`)?.focus(); });
  $(`#${name} .more`).onclick = act(() => list(true));
}
$("#export form").onsubmit = act(async ({ target }) => {
  const form = new FormData(target);
  say("Exporting…");
  const { paths, kept, notices } = await ask("export", { parts: form.getAll("part"), to: form.get("to") });
  $("#written").replaceChildren(
    ...notices.map((notice) => make("li", {}, make("strong", {}, notice))),
    ...paths.slice(0, 20).map((path) => make("li", {}, path)),
  );
  const aboutKept = kept ? ` Kept ${counted(kept, "file")} that may hold your own changes.` : "";
  say(`Wrote ${counted(paths.length, "file")}.${aboutKept}`);
});

await act(async () => {
  const { formats } = await ask("export");
  $("#export select").append(new Option("in their own format", ""), ...formats.map((name) => new Option(`as ${name}`, name)));
  await open("queue");
  await go();
})();
setInterval(() => follow().catch(() => {}), 1000);
