// Puts a shader that has been saved into the players, materials, programs and kernels that a page has
// made of it. They keep their parameters, their clock, their passes and their buffers. Only Vite's
// dev server loads this.

import { programsOf } from "./shadergen-common.js";
import { hotMaterial } from "./shadergen-hot-materials.js";
import { LIVE_PARAMETERS } from "./shadergen-inputs.js";
import { readersOf } from "./shadergen-passes.js";

/** What has been made of a module's nodes is theirs to replace, and not that of the module for three.js. */
const followed = new WeakSet();
const CLOCK = ["time", "paused"];
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * Call this with each version of a module. Returns its exports, which always make things of the latest.
 * What cannot be replaced is left to Vite, which asks the module's importers, or else reloads the page.
 */
export async function follow(hot, latest, form) {
  const state = (hot.data.shadergen ??= { module: latest, things: new Set(), isCopied: false, turn: Promise.resolve() });
  const inTurn = (work) => {
    const result = state.turn.then(work);
    state.turn = result.catch(() => {});
    return result;
  };
  // What is being made just now is replaced too.
  await inTurn(() => replaceAll(state, latest)).catch((error) => hot.invalidate(error.message));
  const maker = (name) => (...given) => inTurn(() => make(state, name, given, form));
  const copying = (value) => ((state.isCopied = true), value);
  return {
    ...Object.fromEntries(["mount", "create", "createMaterial", "createSky"].map((name) => [name, maker(name)])),
    createNodes: (options) => copying(state.module).createNodes(options),
    loadGeometry: () => state.module.loadGeometry(),
    shader: new Proxy(latest.shader ?? {}, { get: (shader, key) => copying(shader)[key] }),
  };
}

async function replaceAll(state, latest) {
  const before = state.module;
  state.module = latest;
  if (before === latest) return;
  const outline = ({ shader, workgroupSize, ...functions }) => [Object.keys(functions), workgroupSize, shader?.mesh?.attributes];
  if (!isSame(outline(before), outline(latest))) throw new Error("the module's exports have changed");
  for (const thing of state.things) await replace(thing, before, latest);
  if (!state.isCopied) return;
  state.isCopied = false;
  throw new Error("the page uses the shader's text or nodes");
}

async function make(state, name, given, form) {
  const { module } = state;
  const hosts = given.slice(0, module[name].length - 1);
  const options = given[hosts.length];
  // A context keeps the settings that it is made with, and a later version may be transparent.
  if (form === "webgl" && name === "mount" && module.shader.opaque) hosts[0]?.getContext?.("webgl2", { antialias: false, depth: false });
  const made = await module[name](...given);
  if (followed.has(made)) return made;
  const thing = { name, hosts, options: { ...options }, settings: new Settings(options?.parameters), forget: () => state.things.delete(thing) };
  const { face, ...parts } = made.isMaterial || made.isMesh ? hotMaterial(made, thing) : standIn(made, thing);
  state.things.add(Object.assign(thing, parts));
  followed.add(face);
  return face;
}

async function replace(thing, before, latest) {
  const { name, hosts, options, settings } = thing;
  const textures = Object.entries(options.textures ?? {}).filter(([parameter]) => !latest.shader || parameter in latest.shader.textures);
  const kept = { ...options, parameters: {}, textures: Object.fromEntries(textures), time: 0, ...thing.inheritance(before, latest) };
  const fresh = await latest[name](...hosts, kept);
  const { reflection } = latest.shader ?? {};
  const keepsPasses = reflection?.passes && isSame(...[before, latest].map(({ shader }) => passesOf(shader.reflection)));
  // Running through the whole past again would stall the page.
  const startsAgain = reflection?.passes && !keepsPasses && programsOf(reflection).some((each) => each.textures.some(({ frame }) => frame === "previous"));
  thing.adopt(fresh, (old, next) => {
    settings.applyTo(next);
    if (keepsPasses) next.takeOverPasses(old);
    for (const key of [...CLOCK, "renderScale", "size", "resolution", "sun"]) if (key in old && old[key] !== thing.defaults?.[key]) next[key] = old[key];
    if (startsAgain) next.time = 0;
  });
}

/** All that the passes' textures depend on. */
function passesOf(reflection) {
  const samplings = (name) => [...new Set(readersOf(reflection, name).map(({ filter, wrap }) => `${filter} ${wrap}`))];
  return reflection.passes?.map(({ name, format, extent }) => [name, format, extent, samplings(name)]);
}

/** The values that a page has set, by mesh and instance if it named those. The others follow the source's defaults. */
class Settings {
  #values = new Map();

  constructor(parameters) {
    this.record(parameters ?? {});
  }

  record(parameters, mesh, index) {
    const ofMesh = this.#values.get(mesh) ?? this.#values.set(mesh, new Map()).get(mesh);
    const own = ofMesh.get(index) ?? ofMesh.set(index, {}).get(index);
    // A page may use one object for many calls.
    for (const [name, value] of Object.entries(parameters)) own[name] = value.clone?.() ?? (typeof value === "object" ? Array.from(value) : value);
  }

  applyTo(thing) {
    for (const [mesh, ofMesh] of this.#values) {
      for (const [index, own] of ofMesh) {
        for (const [name, value] of Object.entries(own)) {
          try {
            thing.set({ [name]: value }, mesh, index);
          } catch {
            // The parameter is gone, or has another type now. It may come back with the next save.
          }
        }
      }
    }
  }
}

/** A player, a program or a kernel is replaced as a whole, behind an object that stays. */
function standIn(first, thing) {
  const isKernel = "dispatch" in first;
  let current = first;
  let isDisposed = false;
  const after = {
    set: (parameters) => thing.settings.record(parameters),
    setGeometry: (geometry) => (thing.options.geometry = geometry),
    dispose() {
      isDisposed = true;
      thing.forget();
      if (isKernel && current !== first) first.dispose();
    },
  };
  const methods = {};
  const method = (key) => (...given) => {
    const result = current[key](...given);
    if (Object.hasOwn(after, key)) after[key](...given);
    return result;
  };
  const face = new Proxy(first, {
    get: (_, key) => (typeof current[key] === "function" && key !== "constructor" ? (methods[key] ??= method(key)) : current[key]),
    set: (_, key, value) => Reflect.set(current, key, value),
  });
  return {
    face,
    inheritance(before, latest) {
      if (!isKernel) return {};
      const layouts = [before, latest].map(({ shader: { reflection } }) => [reflection.buffers, reflection.images].flat().map((entry) => ({ ...entry, binding: 0 })));
      if (!isSame(...layouts)) throw new Error("the kernel's buffers or images have changed");
      return { device: first.device, buffers: first.buffers, images: first.images };
    },
    adopt(fresh, carryOver) {
      if (isDisposed) return fresh.dispose();
      const [old, { pointer }] = [current, LIVE_PARAMETERS];
      if (old.canvas && old.has(pointer) && old.get(pointer).some(Boolean)) thing.settings.record({ [pointer]: old.get(pointer) });
      carryOver(old, fresh);
      current = fresh;
      // The first kernel owns the buffers.
      if (!isKernel || old !== first) old.dispose();
      if (fresh.canvas) fresh.draw();
    },
  };
}
