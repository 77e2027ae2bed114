// What the page says of a source, and the controls for its settings.

import { optionControl, parameterControl, syncControls } from "./controls.js";
import { byId, element, fill, tabs } from "./dom.js";
import { player } from "./screen.js";
import { state, writeAddress } from "./state.js";

/**
 * `apply` puts a changed value to use, or rejects; the earlier one then stays.
 * @returns {import("./controls.js").Setting}
 */
function setting(kind, name, usual, apply) {
  const kept = () => state.settings[kind];
  const keep = (value) => (value === undefined ? kept().delete(name) : kept().set(name, value));
  const plain = (value) => (Array.isArray(value) ? value.map(Number) : value);
  const get = () => {
    const value = kept().get(name);
    return plain(value === undefined || (Array.isArray(usual) && value.length !== usual.length) ? usual : value);
  };
  return {
    get,
    isChanged: () => String(get()) !== String(plain(usual)),
    async set(value) {
      const before = kept().get(name);
      keep(String(value) === String(plain(usual)) ? undefined : value);
      await apply({ [name]: get() }, () => keep(before));
      writeAddress();
    },
  };
}

function applyAtOnce(parameters, undo) {
  try {
    player?.set(parameters);
  } catch (refusal) {
    undo();
    throw refusal;
  }
}

/** `reload` asks the server again, and takes what undoes the change if that is refused. */
export function showSource(answer, reload) {
  const { path = "", about = "", parameters = [], options = {}, checkpoints = [], shader, isField } = answer;
  const { source, settings } = state;
  byId("name").textContent = source.split("/").at(-1) ?? "";
  byId("path").textContent = path;
  byId("about").textContent = about;
  byId("transport").hidden = !shader || isField;

  const applyOnServer = (_, undo) => reload(undo);
  const list = (id, entries, kind, apply) =>
    fill(id, [entries, source, isField], () =>
      [...new Set([undefined, ...entries.map((entry) => entry.section)])].flatMap((section) => [
        ...(section ? [element("h3", {}, section)] : []),
        ...entries.filter((entry) => entry.section === section).map((entry) => parameterControl(entry, setting(kind, entry.parameter, entry.default, apply))),
      ]),
    );
  list("parameters", parameters, "values", isField ? applyOnServer : applyAtOnce);
  list("viewer", isField ? shader.reflection.uniforms.filter((entry) => !entry.role) : [], "viewer", applyAtOnce);
  fill("options", [options, source], () =>
    Object.entries(options).map(([name, option]) => optionControl(name, option, setting("options", name, option.value, applyOnServer))),
  );
  byId("viewer-heading").hidden = !isField;
  byId("options-heading").hidden = !Object.keys(options).length;
  syncControls();

  const step = (value, text) => element("button", { value }, text);
  byId("steps").hidden = !checkpoints.length;
  fill("checkpoints", checkpoints, () => [step("", "Result"), ...checkpoints.map((name, n) => step(name, `${n + 1}. ${name}`))]);
  tabs("checkpoints", checkpoints.includes(settings.checkpoint) ? settings.checkpoint : "", (checkpoint) => {
    state.settings.checkpoint = checkpoint;
    reload();
  });
}
