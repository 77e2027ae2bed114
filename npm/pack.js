// Makes dist/, as `npm pack` asks: the compiler and its libraries, a snapshot of a Python that has
// imported them, and the modules that pages import.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import zlib from "node:zlib";
import { INNER_SITE } from "./src/disks.js";
import { hashOf } from "./src/files.js";
import { DIST, RUNTIME, SITE, SNAPSHOT, STAMP } from "./src/places.js";
import { startPython } from "./src/python.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const CHECKOUT = path.dirname(HERE);
const PYTHONS = [path.join(CHECKOUT, ".venv/bin/python"), "python3", "python"];
// MarkupSafe has only compiled wheels, but works without its compiled part. So any platform's will do.
const PLATFORMS = ["pyemscripten_2026_0_wasm32", "manylinux2014_x86_64"];
const UNUSED = /^(tests|bin|f2py|testing|include|_pyinstaller)$|\.(pyi|pxd|a|c|h)$|linux-gnu\.so$/;

function fetchLibraries() {
  const python = PYTHONS.find((each) => spawnSync(each, ["-m", "pip", "--version"]).status === 0);
  if (!python) throw new Error("packing needs a Python with pip, to fetch the compiler's libraries; `make setup` installs one");
  const options = "--quiet --disable-pip-version-check --no-deps --no-compile --ignore-requires-python --only-binary :all: --python-version 3.14".split(" ");
  const wanted = [...PLATFORMS.map((name) => `--platform=${name}`), "--target", SITE, "-r", path.join(HERE, "requirements.txt")];
  const { status, stderr } = spawnSync(python, ["-m", "pip", "install", ...options, ...wanted]);
  if (status !== 0) throw new Error(`pip could not fetch the compiler's libraries:\n${stderr}`);
}

/** Lays shadergen out as its wheel does. */
function copyCompiler() {
  const places = { shadergen: "shadergen", templates: "shadergen/data/templates", targets: "shadergen/data/targets" };
  const filter = (file) => path.basename(file) !== "__pycache__";
  for (const [from, to] of Object.entries(places)) fs.cpSync(path.join(CHECKOUT, from), path.join(SITE, to), { recursive: true, filter });
  const { version } = JSON.parse(fs.readFileSync(path.join(HERE, "package.json"), "utf8"));
  const record = path.join(SITE, `shadergen-${version}.dist-info`);
  fs.mkdirSync(record);
  fs.writeFileSync(path.join(record, "METADATA"), `Metadata-Version: 2.1\nName: shadergen\nVersion: ${version}\n`);
  fs.copyFileSync(path.join(CHECKOUT, "LICENSE"), path.join(record, "LICENSE"));
}

function prune(folder) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const inner = path.join(folder, entry.name);
    if (UNUSED.test(entry.name)) fs.rmSync(inner, { recursive: true });
    else if (entry.isDirectory()) prune(inner);
  }
}

function copyRuntime(generated) {
  const filter = (file) => !file.endsWith(".jinja");
  for (const folder of ["targets/drops/web", "npm/browser"]) fs.cpSync(path.join(CHECKOUT, folder), RUNTIME, { recursive: true, filter });
  for (const [name, text] of Object.entries(generated)) fs.writeFileSync(path.join(RUNTIME, name), text);
}

fs.rmSync(DIST, { recursive: true, force: true });
fetchLibraries();
prune(SITE);
copyCompiler();
const { pyodide } = await startPython({}, { isPacking: true });
pyodide.runPython(`import sys; sys.path.append("${INNER_SITE}"); from shadergen.npm import packing`);
const generated = pyodide.runPython("packing.warm_up()");
const snapshot = pyodide.makeMemorySnapshot();
fs.writeFileSync(SNAPSHOT, zlib.gzipSync(snapshot, { level: 1 }));
fs.writeFileSync(STAMP, hashOf(snapshot));
copyRuntime(JSON.parse(generated));
pyodide.runPython("packing.compile_numpy()");
