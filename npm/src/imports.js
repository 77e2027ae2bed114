// An import such as `./sky.glsl?three`. Its modules are kept in a folder of Vite's cache, with a
// record of the files that they were made from, so the compiler runs only when one of those has changed.

import fs from "node:fs";
import path from "node:path";
import { callPython } from "./compiler.js";
import { inward, outward } from "./disks.js";
import { digestOf, hashOf, stampOf, update } from "./files.js";
import { STAMP } from "./places.js";

const RECORD = "import.record";
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
const allMatch = (expected, find) => Object.entries(expected).every(([file, value]) => find(file) === value);

/**
 * @typedef {object} Outcome
 * @property {Record<string, string>} inputs The digest of each file that was read, or looked for.
 * @property {string[]} warnings
 * @property {{ text: string, place?: { file: string, line: number, column: number } }[]} errors
 * @property {Record<string, string>} files The digest of each file in the folder, by its path.
 * @property {string} main The path of the module that the import gives.
 * @property {string} types That module's TypeScript declarations.
 */

export class Import {
  #order;
  #release = fs.readFileSync(STAMP, "utf8");
  #stamps = {};
  /** @type {Outcome | undefined} */
  #outcome;
  /** @type {Promise<Outcome> | undefined} */
  #pending;

  /** `source` is a file's path or a built-in's name. */
  constructor(source, form, { root, include, cache }) {
    this.source = source;
    this.form = form;
    this.#order = { source: inward(source), form, root: inward(root), include: include.map(inward) };
    this.folder = `${cache}/${hashOf(JSON.stringify(this.#order)).slice(0, 16)}`;
  }

  get isStale() {
    return !allMatch(this.#stamps, stampOf);
  }

  /** Returns the same object until a file has changed. @returns {Promise<Outcome>} */
  async current() {
    if (this.#outcome && !this.#pending && !this.isStale) return this.#outcome;
    return (this.#pending ??= this.#renew().finally(() => (this.#pending = undefined)));
  }

  async #renew() {
    let outcome = this.#outcome ?? this.#recorded();
    while (!outcome || !this.#follow(outcome)) outcome = await this.#compile();
    return (this.#outcome = outcome);
  }

  /** True if the outcome is what the files would give now. */
  #follow({ inputs, files }) {
    const digests = { ...inputs, ...files };
    this.#stamps = mapValues(digests, (_, file) => stampOf(file));
    return allMatch(digests, digestOf);
  }

  #recorded() {
    try {
      const { release, outcome, digest } = JSON.parse(fs.readFileSync(path.join(this.folder, RECORD), "utf8"));
      return release === this.#release && digest === hashOf(JSON.stringify(outcome)) ? outcome : undefined;
    } catch {
      return undefined;
    }
  }

  /** @returns {Promise<Outcome>} */
  async #compile() {
    const { inputs, contents, main, ...said } = await callPython("compile_import", this.#order).catch((error) => this.#crashed(error));
    const outcome = { ...said, inputs: Object.fromEntries(inputs.map(([file, digest]) => [outward(file), digest])), files: {}, main: `${this.folder}/${main}` };
    for (const [name, content] of Object.entries(contents)) {
      const file = `${this.folder}/${name}`;
      update(file, Buffer.from(content, "base64"));
      outcome.files[file] = digestOf(file);
    }
    // An error is not recorded, since it may be a passing one, such as a template's running late.
    const record = { release: this.#release, outcome, digest: hashOf(JSON.stringify(outcome)) };
    if (!outcome.errors.length) update(path.join(this.folder, RECORD), JSON.stringify(record));
    return outcome;
  }

  /** An answer that stands until the source, or a file that it last read, has changed. */
  #crashed(error) {
    const files = [this.source, ...Object.keys(this.#outcome?.inputs ?? {})];
    return { inputs: files.map((file) => [file, digestOf(file)]), contents: {}, warnings: [], errors: [{ text: `${this.source}: ${error.message}` }] };
  }
}

/** The error that Vite shows, in its overlay and in the terminal. @param {Outcome} outcome */
export function errorOf({ errors: [first, ...others] }, id) {
  const loc = first.place ? { ...first.place, file: outward(first.place.file) } : undefined;
  const [heading, ...excerpt] = first.text.split("\n");
  const frame = [...excerpt, ...others.map(({ text }) => text)].join("\n");
  return { message: heading, frame, loc, id: loc?.file ?? id, stack: "", plugin: "shadergen" };
}
