// What the page says of a source, and the controls for its settings.

import { optionControl, parameterControl } from "./controls.js";
import { byId, element, fill, tabs } from "./dom.js";
import { forgetLevels } from "./levels.js";
import { state } from "./state.js";
import { defaultOf, keep, tune, valueOf } from "./values.js";

/** By what they follow, the lists for parameters that say how a source is seen, and not what it is. */
const LISTS = { black: "viewer", white: "viewer", turn: "scene", tilt: "scene", distance: "scene", sun: "scene", sunLight: "scene" };

/**
 * `confirm` takes what undoes a change, and rejects if it has had to do so.
 * @returns {import("./controls.js").Setting}
 */
function parameterSetting(entry, confirm) {
  return {
    get: () => valueOf(entry),
    isChanged: () => String(valueOf(entry)) !== String(defaultOf(entry)),
    set: async (numbers) => confirm(tune(entry, numbers)),
  };
}

/** @returns {import("./controls.js").Setting} */
function optionSetting(name, { value: usual, choices }, confirm) {
  const get = () => {
    const kept = state.settings.options.get(name) ?? usual;
    return !choices.length || choices.includes(kept) ? kept : usual;
  };
  return { get, isChanged: () => String(get()) !== String(usual), set: async (value) => confirm(keep("options", name, value, usual)) };
}

function listParameters(id, entries, confirm) {
  fill(id, [entries, state.source, Boolean(confirm)], () =>
    [...new Set([undefined, ...entries.map((entry) => entry.section)])].flatMap((section) => [
      ...(section ? [element("h3", {}, section)] : []),
      ...entries.filter((entry) => entry.section === section).map((entry) => parameterControl(entry, parameterSetting(entry, confirm ?? (() => {})))),
    ]),
  );
}

/** `reload` asks the server again, and takes what undoes the change if that is refused. */
export function showSource(answer, reload) {
  const { path = "", about = "", parameters = [], options = {}, checkpoints = [], shader, viewer, view } = answer;
  byId("name").textContent = state.source.split("/").at(-1) ?? "";
  byId("path").textContent = path;
  byId("about").textContent = about;
  byId("transport").hidden = !shader || Boolean(viewer);

  const listedIn = (id) => parameters.filter((entry) => (LISTS[entry.follows] ?? "parameters") === id);
  for (const id of ["parameters", "scene"]) listParameters(id, listedIn(id), viewer && reload);
  listParameters("viewer", viewer ?? listedIn("viewer"));
  fill("options", [options, state.source], () =>
    Object.entries(options).map(([name, option]) => optionControl(name, option, optionSetting(name, option, reload))),
  );
  byId("scene-heading").hidden = !listedIn("scene").length;
  byId("view").hidden = !view && !viewer && !listedIn("scene").length;
  byId("options-heading").hidden = !Object.keys(options).length;

  byId("views").hidden = !view;
  tabs("views", view, (chosen) => {
    forgetLevels();
    state.settings.view = chosen;
    reload();
  });

  const step = (value, text) => element("button", { value }, text);
  const { checkpoint } = state.settings;
  byId("steps").hidden = !checkpoints.length;
  fill("checkpoints", checkpoints, () => [step("", "Result"), ...checkpoints.map((name, n) => step(name, `${n + 1}. ${name}`))]);
  tabs("checkpoints", checkpoints.includes(checkpoint) ? checkpoint : "", (chosen) => {
    state.settings.checkpoint = chosen;
    reload();
  });
}
