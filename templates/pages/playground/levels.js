// A map of heights has no natural black and white, so the server measures its range.

import { byId, say } from "./dom.js";
import { picture } from "./screen.js";
import { askOrExplain } from "./server.js";
import { state } from "./state.js";
import { tune } from "./values.js";

const LEVELS = ["black", "white"];

const levelsShown = () => LEVELS.map((level) => picture?.following(level)).filter(Boolean);

async function fitLevels() {
  const measured = picture;
  const answer = await askOrExplain("levels", { time: state.time });
  if (picture !== measured) return;
  say(byId("levels-note"), answer.error);
  if (!answer.error) for (const entry of levelsShown()) tune(entry, [answer[entry.follows]]);
}

/** Measures a map whose levels have not been set. */
export async function showLevels() {
  const entries = levelsShown();
  byId("fit-levels").hidden = !entries.length;
  if (entries.length && !entries.some((entry) => state.settings.values.has(entry.parameter))) await fitLevels();
}

/** Another map has other levels. */
export function forgetLevels() {
  for (const entry of levelsShown()) state.settings.values.delete(entry.parameter);
}

byId("fit-levels").onclick = fitLevels;
