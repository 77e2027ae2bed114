// Compiles an import again when one of its files has changed, and tells the pages. A page hears of
// nothing but a finished module or an error, so a faulty save leaves it running as it was.

import { setTimeout } from "node:timers/promises";
import { errorOf } from "./imports.js";

/** Vite's watcher sees nothing outside the root or in node_modules, so the files are polled too. */
const POLL_MILLISECONDS = 100;
/** An editor may empty a file, or move it away, just before it writes it. */
const SAVE_MILLISECONDS = 30;
const NO_CHANGE = { type: "update", updates: [] };

export class Updates {
  #server;
  #report;
  /** By id: the import, the outcome that pages last heard of, and the last that had no error. */
  #loaded = new Map();
  #isChecking = false;

  /** `report` is given each import with its new outcome. */
  constructor(server, report) {
    [this.#server, this.#report] = [server, report];
    server.watcher.on("all", () => this.#check());
    const timer = setInterval(() => (server.watcher.closed ? clearInterval(timer) : this.#check()), POLL_MILLISECONDS).unref();
  }

  noteLoad(id, entry, outcome) {
    if (!this.#loaded.has(id)) this.#loaded.set(id, { entry, told: outcome, good: outcome });
    const state = this.#loaded.get(id);
    state.hadImporters ||= this.#hasImporters(id);
    state.hasStoppedAPage ||= outcome.errors.length > 0;
    if (outcome !== state.told) this.#check();
  }

  async #check() {
    if (this.#isChecking) return;
    this.#isChecking = true;
    const errors = new Map();
    // Nodes are loaded after their module for three.js, and are then the ones that the page shows.
    for (const [id, state] of [...this.#loaded].reverse()) {
      const error = await this.#refresh(id, state).catch(({ message }) => ({ message, stack: "", id, plugin: "shadergen" }));
      // Vite keeps a module that the page has stopped importing.
      if (error && (this.#hasImporters(id) || !state.hadImporters)) errors.set(error.message, error);
    }
    // They come last, since any update takes the overlay away.
    for (const error of errors.values()) this.#show(error);
    this.#isChecking = false;
  }

  /** Returns the error, if there is a new one. */
  async #refresh(id, state) {
    let outcome = await state.entry.current();
    if (outcome === state.told) return undefined;
    if (outcome.errors.length) outcome = await setTimeout(SAVE_MILLISECONDS).then(() => state.entry.current());
    const wasFaulty = state.told.errors.length > 0;
    state.told = outcome;
    this.#report(state.entry, outcome);
    const environments = Object.values(this.#server.environments);
    if (outcome.errors.length) {
      // A page that is opened now gets the error too.
      for (const { moduleGraph } of environments) for (const module of modulesOf(moduleGraph, [id])) moduleGraph.invalidateModule(module);
      return errorOf(outcome, id);
    }
    const changed = Object.keys(outcome.files).filter((file) => outcome.files[file] !== state.good.files[file]);
    state.good = outcome;
    if (changed.length) await Promise.all(environments.map((environment) => reload(environment, id, changed)));
    if (state.hasStoppedAPage) this.#send({ type: "full-reload" });
    else if (wasFaulty && !changed.length) this.#send(NO_CHANGE);
    state.hasStoppedAPage = false;
    return undefined;
  }

  #hasImporters(id) {
    return this.#server.environments.client.moduleGraph.getModuleById(id)?.importers.size > 0;
  }

  #show(error) {
    this.#server.config.logger.error(`${error.message}\n${error.frame ?? ""}`);
    // Vite reloads a page that shows an error when its first update comes, so this is made the first.
    this.#send(NO_CHANGE);
    this.#send({ type: "error", err: error });
  }

  #send(message) {
    this.#server.environments.client.hot.send(message);
  }
}

const modulesOf = (moduleGraph, ids) => ids.map((id) => moduleGraph.getModuleById(id)).filter(Boolean);

async function reload(environment, id, files) {
  const { moduleGraph } = environment;
  const [module] = modulesOf(moduleGraph, [id]);
  if (!module) return;
  const now = Date.now();
  const parts = modulesOf(moduleGraph, files);
  // A module has to import its changed neighbours by new names, and so changes too.
  for (const part of parts) {
    part.lastHMRTimestamp = now;
    moduleGraph.invalidateModule(part, new Set([module]), now, true);
  }
  // Importers that ask for the update get it, although the module also takes care of itself.
  const importers = [...module.importers];
  if (importers.length && importers.every((each) => each.acceptedHmrDeps.has(module))) module.isSelfAccepting = false;
  await environment.reloadModule(module);
}
