// What this tab is showing, and the part of it that outlives a reload.

const STORED = ["mode", "pane", "queries", "skipped", "done", "undone", "place"];
const MOST_UNDOS = 1000;

export const state = {
  view: null, // the server's latest answer
  card: null, // the word that is being decided
  mode: 0, // which spelling the text shows
  pane: "queue", // the open list
  queries: {}, // by list
  skipped: [], // words that the queue is to pass over
  done: [], // this tab's transactions, each with the place where it was made
  undone: [], // those of them that can be redone
  place: null, // where the tab was before a reload
  ...JSON.parse(sessionStorage.getItem(location.pathname) ?? "{}"),
};

export function store() {
  state.done = state.done.slice(-MOST_UNDOS);
  const stored = Object.fromEntries(STORED.map((name) => [name, state[name]]));
  sessionStorage.setItem(location.pathname, JSON.stringify(stored));
}
