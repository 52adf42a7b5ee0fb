// Requests to the server, and the order in which the editor's actions take effect.

import { $, make, warn, setText } from "./dom.js";
import { state } from "./state.js";

const STOPPED =
  "The review has stopped. Your decisions are saved: run the command again and open its new address.";

let lastTask = Promise.resolve();
export const tasks = { pending: 0, started: 0 };

export async function request(command, fields = {}) {
  const body = JSON.stringify({ version: state.view?.version, ...fields });
  const response = await fetch(command, { method: "POST", body }).catch(() => null);
  if (!response || response.status === 403) {
    showProblems([STOPPED]);
    throw new Error("Not saved: the review has stopped.");
  }
  const answer = await response.json();
  if (answer.error) throw new Error(`Refused: ${answer.error}.`);
  return answer;
}

export function showStatus({ activity, problems }) {
  setText("#activity", activity);
  showProblems(problems);
}

// Actions run one after another, so that a key acts on the word that the keys before it led to.
export function enqueue(action) {
  tasks.pending++;
  tasks.started++;
  document.body.ariaBusy = "true";
  lastTask = lastTask
    .then(action)
    .catch((error) => warn(error.message))
    .finally(() => {
      tasks.pending--;
      document.body.ariaBusy = String(tasks.pending > 0);
    });
}

function showProblems(problems) {
  if ($("#problems").textContent === problems.join("")) return;
  $("#problems").replaceChildren(...problems.map((problem) => make("li", {}, problem)));
}
