// What the user has chosen. It lives in the address, so that a link shows the same.

const [BURST, BURST_MILLISECONDS] = [20, 3000];
const PREFIXES = { values: "set.", viewer: "view.", options: "D." };
const DEFAULTS = { api: "webgl", target: "gles300", size: "fit" };

/** Only what the user has changed is kept, so a new default in the source shows at once. */
const untouched = () => ({ values: new Map(), viewer: new Map(), options: new Map(), checkpoint: "", view: "" });

const prefersStill = () => matchMedia("(prefers-reduced-motion)").matches;
export const isTime = (seconds) => seconds >= 0 && seconds < 2 ** 32;

export const state = {
  ...DEFAULTS,
  source: "",
  time: 0,
  paused: prefersStill(),
  settings: untouched(),
};
/** The settings of the sources that this tab has left. */
const remembered = new Map();

const listeners = [];

/** Calls the listener whenever the user has changed a value or the time. */
export const onChange = (listener) => listeners.push(listener);

export function announceChange() {
  writeAddress();
  for (const listener of listeners) listener();
}

export function resetSettings() {
  state.settings = { ...untouched(), view: state.settings.view };
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** An address that only names a source leaves all else as it is. Returns whether it says more. */
export function readAddress() {
  const [[source] = [""], ...pairs] = new URLSearchParams(location.hash.slice(1));
  remembered.set(state.source, state.settings);
  Object.assign(state, { source, settings: (!pairs.length && remembered.get(source)) || untouched() });
  if (!pairs.length) return false;
  const given = new Map(pairs);
  for (const [kind, prefix] of Object.entries(PREFIXES)) {
    for (const [key, text] of pairs.filter(([key]) => key.startsWith(prefix))) {
      const [name, numbers] = [key.slice(prefix.length), text.split(",").map(Number)];
      if (kind === "options") state.settings.options.set(name, parse(text));
      else if (numbers.every(Number.isFinite)) state.settings[kind].set(name, numbers);
    }
  }
  state.settings.checkpoint = given.get("stage") ?? "";
  state.settings.view = given.get("view") ?? "";
  state.size = given.get("size") === "own" ? "own" : DEFAULTS.size;
  state.api = given.get("api") === "webgpu" && "gpu" in navigator ? "webgpu" : "webgl";
  state.target = given.get("target") ?? DEFAULTS.target;
  const time = Number(given.get("time"));
  state.time = isTime(time) ? time : 0;
  state.paused = given.has("paused") || prefersStill();
  return true;
}

function address() {
  const query = new URLSearchParams({ time: String(state.time) });
  if (state.paused) query.set("paused", "1");
  for (const [key, usual] of Object.entries(DEFAULTS)) if (state[key] !== usual) query.set(key, state[key]);
  if (state.settings.view) query.set("view", state.settings.view);
  if (state.settings.checkpoint) query.set("stage", state.settings.checkpoint);
  for (const [kind, prefix] of Object.entries(PREFIXES)) {
    for (const [name, value] of state.settings[kind]) {
      const isPlain = Array.isArray(value) || (typeof value === "string" && parse(value) === value);
      query.set(prefix + name, isPlain ? String(value) : JSON.stringify(value));
    }
  }
  return `#${encodeURIComponent(state.source)}&${String(query).replaceAll("%2C", ",")}`;
}

let [recentWrites, delayed] = [0, 0];

/** Browsers refuse to change the address as often as a slider moves. */
export function writeAddress() {
  clearTimeout(delayed);
  if (recentWrites >= BURST) {
    delayed = setTimeout(writeAddress, BURST_MILLISECONDS / BURST);
  } else if (state.source && location.hash !== address()) {
    recentWrites++;
    setTimeout(() => recentWrites--, BURST_MILLISECONDS);
    history.replaceState(null, "", address());
  }
}
