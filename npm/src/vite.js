// The Vite plugin. Start here: imports.js compiles and caches, updates.js tells pages of changes,
// and declarations.js tells TypeScript.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { isFileLoadingAllowed, normalizePath } from "vite";
import { declarer } from "./declarations.js";
import { idOf, parseId } from "./ids.js";
import { Import, errorOf } from "./imports.js";
import { RUNTIME } from "./places.js";
import { Updates } from "./updates.js";

const OPTIONS = ["include", "types"];
const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|astro|html|css)$/;
/** What browser/shadergen-hot.js can replace in a running page, and all that such a module may export. */
const MAKERS = ["mount", "create", "createMaterial", "createSky"];
const FOLLOWED = [...MAKERS, "createNodes", "loadGeometry", "shader"];

const inRuntime = (name) => normalizePath(path.join(RUNTIME, name));

export default function shadergen(options = {}) {
  for (const name of Object.keys(options)) {
    if (!OPTIONS.includes(name)) throw new Error(`shadergen has no option named '${name}'; there are ${OPTIONS.join(", ")}`);
  }
  /** By id. @type {Map<string, Import>} */
  const imports = new Map();
  const reported = new WeakSet();
  let config, settings, declare;
  /** Only a dev server has them. @type {Updates | undefined} */
  let updates;

  const importOf = (source, form) => {
    const id = idOf(source, form);
    return imports.get(id) ?? /** @type {Import} */ (imports.set(id, new Import(source, form, settings)).get(id));
  };
  const report = (entry, outcome) => {
    if (reported.has(outcome)) return;
    reported.add(outcome);
    for (const warning of outcome.warnings) config.logger.warn(warning);
    if (outcome.types) declare(entry, outcome.types);
  };

  /** A module in an import's folder imports its neighbours, the drops' runtime and its nodes, which are made only on demand. */
  const resolveNeighbour = (name, importer) => {
    const owner = [...imports.values()].find(({ folder }) => path.posix.dirname(importer) === folder);
    if (!owner) return undefined;
    if (name.endsWith(".nodes.js")) return idOf(owner.source, "nodes");
    return fs.existsSync(inRuntime(name)) ? inRuntime(name) : `${owner.folder}/${name}`;
  };

  /** @type {any} */
  const modules = {
    name: "shadergen",
    enforce: "pre",

    async resolveId(specifier, importer) {
      // Vite would add a version to a file in node_modules, and a page would then have two of that module.
      if (importer && specifier.startsWith("./")) {
        const isInRuntime = path.posix.dirname(importer) === normalizePath(RUNTIME);
        const neighbour = isInRuntime ? inRuntime(specifier) : resolveNeighbour(specifier.slice(2), importer);
        if (neighbour) return neighbour;
      }
      if ([settings.cache, normalizePath(RUNTIME)].some((folder) => specifier.startsWith(`${folder}/`))) return specifier;
      const asked = parseId(specifier);
      if (!asked) return undefined;
      const file = asked.isBuiltIn ? asked.source : (await this.resolve(asked.source, importer))?.id.replace(/\?.*/, "");
      return file && !SCRIPT.test(file) && (asked.isBuiltIn || path.isAbsolute(file)) ? idOf(file, asked.form) : undefined;
    },

    async load(id) {
      const asked = parseId(id);
      if (!asked || SCRIPT.test(asked.source) || !(asked.isBuiltIn || (path.isAbsolute(asked.source) && fs.existsSync(asked.source)))) return undefined;
      const isForPage = updates && this.environment.config.consumer === "client";
      if (isForPage && !asked.isBuiltIn && !isFileLoadingAllowed(config, asked.source)) {
        this.error(`${asked.source} is not among the files that Vite may serve; see its option server.fs.allow`);
      }
      const entry = importOf(asked.source, asked.form);
      const outcome = await entry.current();
      report(entry, outcome);
      if (updates) updates.noteLoad(id, entry, outcome);
      else for (const [file, digest] of Object.entries(outcome.inputs)) if (digest) this.addWatchFile(file);
      if (outcome.errors.length) this.error(errorOf(outcome, id));
      const isHot = isForPage && config.server.hmr !== false;
      return { code: moduleFor(entry, outcome, isHot), map: { mappings: "" }, moduleType: "js" };
    },
  };

  return {
    ...modules,

    config(given) {
      const project = createRequire(path.resolve(given.root ?? ".", "package.json"));
      const hasThree = project.resolve.paths("three")?.some((folder) => fs.existsSync(path.join(folder, "three/build/three.webgpu.js")));
      // Vite does not look for imports in node_modules, and would give the runtime a three.js apart from the page's.
      const bundled = hasThree && !given.optimizeDeps?.exclude?.includes("three") ? ["three", "three/webgpu"] : [];
      return {
        optimizeDeps: { include: bundled },
        resolve: { dedupe: ["three"] },
        worker: { plugins: () => [modules] },
        // Vitest leaves what is in node_modules to Node, which could not find a module's neighbours.
        test: { server: { deps: { inline: [/\/shadergen\//] } } },
      };
    },

    configResolved(resolved) {
      config = resolved;
      const include = [options.include ?? []].flat().map((folder) => path.resolve(config.root, folder));
      settings = { root: config.root, include, cache: normalizePath(path.join(config.cacheDir, "shadergen")) };
      declare = declarer(config.root, options.types);
    },

    configureServer(server) {
      updates = new Updates(server, report);
    },

    hotUpdate: ({ modules }) => modules.filter(({ id }) => !imports.has(id)),
  };
}

/** A text or a twin is the module itself. The others stand for a module of a drop. */
function moduleFor({ form }, { main, types }, isHot) {
  if (["wgsl", "gles300", "js"].includes(form)) return fs.readFileSync(main, "utf8");
  const exports = (pattern) => new RegExp(`^export ${pattern}\\b`, "m").test(types);
  const from = JSON.stringify(main);
  const lines = [`export * from ${from};`, ...(exports("default") ? [`export { default } from ${from};`] : [])];
  const followed = FOLLOWED.filter((name) => exports(`(function|const) ${name}`));
  if (isHot && followed.some((name) => MAKERS.includes(name))) {
    lines.push(
      `import * as latest from ${from};`,
      `import { follow } from ${JSON.stringify(inRuntime("shadergen-hot.js"))};`,
      `export const { ${followed.join(", ")} } = await follow(import.meta.hot, latest, ${JSON.stringify(form)});`,
      "import.meta.hot.accept();",
    );
  }
  return lines.join("\n");
}
