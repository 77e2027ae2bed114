// The values of parameters. One that no longer fits its parameter is kept, in case it fits again.

import { Uniforms } from "../shadergen-common.js";
import { announceChange, state } from "./state.js";

/** @typedef {any} Entry a uniform of the reflection data, with the `kind` of setting that keeps its value */

function refusalOf(entry, numbers) {
  try {
    new Uniforms({ uniforms: [entry] }, { [entry.parameter]: numbers });
  } catch (refusal) {
    return refusal;
  }
}

export const defaultOf = (entry) => entry.default.map(Number);

/** @param {Entry} entry */
export function valueOf(entry) {
  const kept = state.settings[entry.kind].get(entry.parameter);
  return kept?.length === entry.default.length && !refusalOf(entry, kept) ? kept : defaultOf(entry);
}

/** Stores a setting, unless it is the usual one. Returns what undoes that. */
export function keep(kind, name, value, usual) {
  const settings = state.settings[kind];
  const before = settings.get(name);
  const store = (kept) => (kept === undefined ? settings.delete(name) : settings.set(name, kept));
  store(String(value) === String(usual) ? undefined : value);
  announceChange();
  return () => {
    store(before);
    announceChange();
  };
}

/**
 * Like `keep`, but it throws if the numbers do not fit. Without any, the default comes back.
 * @param {Entry} entry
 */
export function tune(entry, numbers) {
  const refusal = numbers && refusalOf(entry, numbers);
  if (refusal) throw refusal;
  return keep(entry.kind, entry.parameter, numbers, defaultOf(entry));
}
