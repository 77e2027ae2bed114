// Names the module that an import stands for: its source, and a query that is just the form.

import path from "node:path";

const FORMS = ["wgsl", "gles300", "js", "three", "nodes", "webgl", "webgpu"];
const VITES_OWN = ["import", "t", "v"];
const BUILT_IN = /^\0?shadergen\/([\w-]+)$/;
/** Vite would parse any module whose name ends in `.json`, as a Shadertoy's export does. */
const DISGUISE = /(?<=\.json)\.shadergen$/i;

/** Returns nothing for what is not ours. `source` is a built-in's name if `isBuiltIn`. */
export function parseId(id) {
  const [, file, query] = id.match(/^([^?]*)\?(.*)$/s) ?? [];
  const [form, ...others] = [...new URLSearchParams(query).keys()].filter((key) => !VITES_OWN.includes(key));
  if (!FORMS.includes(form) || others.length) return undefined;
  const builtIn = file.match(BUILT_IN)?.[1];
  return { source: builtIn ?? file.replace(DISGUISE, ""), form, isBuiltIn: Boolean(builtIn) };
}

export function idOf(source, form) {
  return `${path.isAbsolute(source) ? source.replace(/\.json$/i, "$&.shadergen") : `\0shadergen/${source}`}?${form}`;
}
