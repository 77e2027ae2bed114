// Starts Python in this thread. shadergen/npm/ has the code that runs in it.

import fs from "node:fs";
import zlib from "node:zlib";
import { loadPyodide } from "pyodide";
import createModule from "pyodide/pyodide.asm.mjs";
import { INNER_SCRATCH, mountDisks } from "./disks.js";
import { SNAPSHOT } from "./places.js";

/**
 * Python finds the functions of `host` in shadergen/npm/hosting.py. `forgetFiles` is from `mountDisks`.
 * @returns {Promise<{ pyodide: any, forgetFiles: () => void }>}
 */
export async function startPython(host, { isPacking = false } = {}) {
  const memory = isPacking ? { _makeSnapshot: true } : fromSnapshot();
  const pyodide = await loadPyodide({ ...memory, env: { PYTHONDONTWRITEBYTECODE: "1", TMPDIR: INNER_SCRATCH } });
  const forgetFiles = mountDisks(pyodide.FS, { onlySite: isPacking });
  // A snapshot can hold nothing of JavaScript's.
  if (!isPacking) pyodide.pyimport("shadergen.npm.packing").resume(host);
  return { pyodide, forgetFiles };
}

/** Pyodide 314 copies a snapshot into its first 30 MiB of memory, without making room for a larger one. */
function fromSnapshot() {
  const snapshot = zlib.gunzipSync(fs.readFileSync(SNAPSHOT), { chunkSize: 2 ** 26 });
  const createPyodideModule = async (settings) => {
    const module = await createModule(settings);
    module.growMemory(snapshot.length);
    return module;
  };
  return { _loadSnapshot: snapshot, createPyodideModule };
}
