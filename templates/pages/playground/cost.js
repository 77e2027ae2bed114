// What four GPUs' compilers make of the shader, where they are installed.

import { byId, element } from "./dom.js";
import { ask, sleep } from "./server.js";

/** They take seconds, so they wait until the user rests. */
const REST_MILLISECONDS = 700;
let latest = 0;
let measuring = Promise.resolve();

export function clearCost() {
  latest++;
  byId("cost").hidden = true;
}

export async function showCost() {
  const asked = ++latest;
  byId("cost").ariaBusy = "true";
  await Promise.all([sleep(REST_MILLISECONDS), measuring]);
  if (asked !== latest) return;
  const answer = ask("cost").catch(() => ({}));
  measuring = answer;
  const { costs = [] } = await answer;
  if (asked !== latest) return;
  const row = ({ gpu, instructions, registers, spills }) =>
    element("tr", {}, element("th", { scope: "row" }, gpu), ...[instructions, registers, spills].map((n) => element("td", {}, n.toLocaleString("en"))));
  byId("costs").replaceChildren(...costs.map(row));
  Object.assign(byId("cost"), { hidden: !costs.length, ariaBusy: "false" });
}
