// Replaces the shader of a material for three.js. The page's meshes keep the material that they have,
// which takes over whatever the new version of its source has changed.

/** Of the properties that hold objects, these are the shader's, as nodes are. The others are the page's. */
const OF_THE_SHADER = ["uniforms", "passes", "shadergenShadows"];
const IDENTITY = ["id", "uuid", "version", "_listeners"];

/** Takes a material or a sky. `thing` is the record that shadergen-hot.js keeps of it. */
export function hotMaterial(face, thing) {
  const material = face.material ?? face;
  const assigned = new Map();
  const uniforms = {};
  let [described, listeners, isReplacing, isDisposed] = [describe(material), listenersOf(material), false, false];
  thing.defaults = thing.options.resolution ? {} : { resolution: material.resolution };

  /** Notes what the page sets from now on. */
  const observe = () => {
    const { set, applyTo, uniforms: own } = material;
    material.set = (parameters, mesh, index) => {
      set(parameters, mesh, index);
      thing.settings.record(parameters, mesh, index);
      for (const name of Object.keys(parameters)) assigned.delete(name);
    };
    if (applyTo) material.applyTo = (mesh) => Object.assign(applyTo(mesh), { material });
    // A program's uniforms can be assigned to, and the page may hold on to them.
    for (const name of Object.keys(own ?? {}).filter((each) => Object.getOwnPropertyDescriptor(own[each], "value")?.set)) {
      const inner = own[name];
      if (assigned.has(name)) inner.value = assigned.get(name);
      const set = (value) => assigned.set(name, (inner.value = value));
      own[name] = Object.defineProperty((uniforms[name] ??= {}), "value", { configurable: true, enumerable: true, get: () => inner.value, set });
    }
  };
  observe();
  material.addEventListener("dispose", () => {
    if (isReplacing) return;
    isDisposed = true;
    thing.forget();
  });

  const adopt = (made, carryOver) => {
    const fresh = made.material ?? made;
    made.geometry?.dispose();
    if (isDisposed) return fresh.dispose();
    if (fresh.constructor !== material.constructor) throw new Error("the material is of another kind now");
    const { resolution } = fresh;
    carryOver(material, fresh);
    if (thing.defaults.resolution) thing.defaults.resolution = resolution;
    // This frees the old shader's textures, and has the renderers forget its programs.
    isReplacing = true;
    material.dispose();
    isReplacing = false;
    for (const listener of listeners) material.removeEventListener("dispose", listener);
    for (const listener of (listeners = listenersOf(fresh))) material.addEventListener("dispose", listener);
    described = transplant(described, fresh, material);
    observe();
    material.needsUpdate = true;
  };
  return { face, inheritance: () => ({}), adopt };
}

const listenersOf = (material) => [...(material._listeners?.dispose ?? [])];
const describe = (material) => /** @type {Record<string, PropertyDescriptor>} */ (Object.getOwnPropertyDescriptors(material));

/** `before` describes the last version as it was made. Returns the same for this one. */
function transplant(before, fresh, material) {
  const now = describe(fresh);
  for (const key of Object.keys(before)) if (!(key in now)) delete material[key];
  for (const [key, descriptor] of Object.entries(now).filter(([each]) => !IDENTITY.includes(each))) {
    const { value, get } = descriptor;
    const isThePages = typeof value === "object" && value && !value.isNode && !OF_THE_SHADER.includes(key);
    if (get || (value !== before[key]?.value && !isThePages)) Object.defineProperty(material, key, descriptor);
  }
  // The new shader's functions read and change the material that they were made for.
  for (const key of Object.keys(now).filter((each) => now[each].writable)) {
    const set = (value) => Reflect.set(material, key, value);
    Object.defineProperty(fresh, key, { get: () => material[key], set });
  }
  return now;
}
