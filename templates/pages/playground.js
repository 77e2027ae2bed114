import * as webgl from "./shadergen-webgl.js";
import * as webgpu from "./shadergen-webgpu.js";
import { element, highlighted, optionControl, parameterControl } from "./controls.js";

const $ = (id) => document.getElementById(id);
const BUILTIN = "builtin/";
const saved = JSON.parse(sessionStorage.getItem("settings") ?? "{}");
const state = { api: "webgl", target: "gles300", sources: {}, ...saved };
let source = decodeURIComponent(location.hash.slice(1));
let player;
let shownSource;
let watching = new AbortController();
let [isBusy, isStale] = [false, false];

/** Only what the user has changed is kept, so a new default in the source shows at once. */
const settings = () => (state.sources[`/${source}`] ??= { values: {}, viewer: {}, options: {}, checkpoint: "" });
const save = () => sessionStorage.setItem("settings", JSON.stringify(state));

async function ask(path, target) {
  const { checkpoint, options, values } = settings();
  const query = { source, target, checkpoint, options: JSON.stringify(options), values: JSON.stringify(values) };
  return (await fetch(`${path}?${new URLSearchParams(query)}`)).json();
}

/** Requests that arrive during a load are folded into one more. */
async function refresh() {
  isStale = true;
  if (isBusy) return;
  isBusy = true;
  while (isStale) {
    isStale = false;
    watching.abort();
    save();
    try {
      await load();
    } catch {
      reconnect();
    }
  }
  isBusy = false;
}

function reconnect() {
  Object.assign($("connection"), { textContent: "disconnected", className: "pill failed" });
  setTimeout(refresh, 1000);
}

async function load() {
  const answer = await ask("shader", state.api === "webgpu" ? "wgsl" : "gles300");
  Object.assign($("connection"), { textContent: "live", className: "pill passed" });
  if (!answer.sources.includes(source)) {
    source = answer.sources[0].startsWith(BUILTIN) ? `${BUILTIN}sky-clouds` : answer.sources[0];
    return load();
  }
  if (shownSource !== source) {
    replacePlayer(undefined);
    showSource({ options: {}, checkpoints: [] });
    $("code").textContent = "";
  }
  shownSource = source;
  let { error } = answer;
  if (!error) {
    try {
      replacePlayer(answer.shader && (await mount(answer)));
    } catch (fault) {
      error = (await fault.cause?.json?.().catch(() => {}))?.error ?? fault.message;
    }
    showSource(answer);
    showCode().catch(() => {});
  }
  Object.assign($("error"), { textContent: error ?? "", hidden: !error });
  Object.assign($("warnings"), { textContent: answer.warnings.join("\n"), hidden: !answer.warnings.length });
  $("screen").hidden = !error && !player;
  showSources(answer.sources);
  document.body.dataset.loaded = answer.token;

  watching = new AbortController();
  fetch(`changes/${answer.token}`, { signal: watching.signal }).then(
    (response) => (response.ok ? refresh() : reconnect()),
    (fault) => fault.name !== "AbortError" && reconnect(),
  );
}

/** On a canvas of its own, so that the last good picture stays if this one fails. */
async function mount({ shader, baked }) {
  const canvas = element("canvas");
  canvas.style.setProperty("--aspect", shader.reflection.size.join(" / "));
  const options = { time: player?.time ?? 0, paused: Boolean(baked) || state.paused };
  const mounted = await { webgl, webgpu }[state.api].mount(canvas, shader, options);
  const kept = baked ? settings().viewer : settings().values;
  for (const [name, numbers] of Object.entries(kept)) {
    try {
      mounted.set({ [name]: numbers });
    } catch {
      // The parameter has gone, or changed its type.
    }
  }
  return mounted;
}

function replacePlayer(next) {
  player?.dispose();
  player?.canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context")?.loseContext();
  player?.canvas.remove();
  player = next;
  if (!player) return;
  $("screen").hidden = false;
  $("screen").prepend(player.canvas);
  player.draw();
}

function showSource({ path, about, options, checkpoints, shader, baked }) {
  const { values, viewer } = settings();
  $("name").textContent = source.replace(BUILTIN, "");
  $("path").textContent = path ?? "";
  $("about").textContent = about ?? "";
  $("transport").hidden = !shader || Boolean(baked);

  const controls = (entries, kept, apply) =>
    entries.filter((entry) => !entry.role).map((entry) => {
      const current = kept[entry.parameter];
      return parameterControl(entry, current?.length === entry.default.length ? current : entry.default, (numbers) => {
        kept[entry.parameter] = numbers;
        save();
        apply({ [entry.parameter]: numbers });
      });
    });
  const live = shader?.reflection.uniforms ?? [];
  const set = (parameters) => player?.set(parameters);
  fill("parameters", [baked ?? live, source], () => (baked ? controls(baked, values, refresh) : controls(live, values, set)));
  fill("viewer", [baked && live, source], () => (baked ? controls(live, viewer, set) : []));
  $("viewer-heading").hidden = !baked;

  const choose = (name) => (value) => {
    settings().options[name] = value;
    refresh();
  };
  const declared = Object.entries(options);
  fill("options", [options, source], () =>
    declared.map(([name, option]) => optionControl(name, option, settings().options[name] ?? option.value, choose(name))),
  );
  $("options-heading").hidden = !declared.length;

  const step = (value, text) => {
    const button = element("button", {}, text);
    button.dataset.value = value;
    return button;
  };
  $("steps").hidden = !checkpoints.length;
  $("checkpoints").replaceChildren(step("", "Result"), ...checkpoints.map((name, n) => step(name, `${n + 1}. ${name}`)));
  tabs("checkpoints", checkpoints.includes(settings().checkpoint) ? settings().checkpoint : "", (checkpoint) => {
    settings().checkpoint = checkpoint;
    refresh();
  });
}

/** Controls stay in place while what they describe is the same, so that a drag goes on. */
function fill(id, description, make) {
  const text = JSON.stringify(description);
  if ($(id).dataset.shows !== text) $(id).replaceChildren(...make());
  $(id).dataset.shows = text;
}

function tabs(id, current, choose) {
  for (const button of $(id).children) {
    button.ariaPressed = button.dataset.value === current;
    button.onclick = () => {
      tabs(id, button.dataset.value, choose);
      choose(button.dataset.value);
    };
  }
}

async function showCode() {
  const wanted = [source, state.target].join();
  const { file, code, error } = await ask("code", state.target);
  if (wanted !== [source, state.target].join()) return;
  $("file").textContent = file ?? "";
  $("code").replaceChildren(error ?? highlighted(code));
  $("copy").disabled = Boolean(error);
}

function showSources(sources) {
  const link = (key, ...children) => element("a", { href: `#${encodeURIComponent(key)}` }, ...children);
  const own = sources.filter((key) => !key.startsWith(BUILTIN));
  $("own-heading").hidden = !own.length;
  fill("own", own, () => own.map((key) => link(key, key)));
  if (!$("gallery").children.length) {
    const names = sources.slice(own.length).map((key) => key.replace(BUILTIN, ""));
    $("gallery").append(...names.map((name) => link(BUILTIN + name, element("span"), name)));
    showThumbnails(names);
  }
  for (const a of document.querySelectorAll("nav a")) a.ariaCurrent = decodeURIComponent(a.hash.slice(1)) === source;
}

/** One at a time, so that a reload never waits for more than one. */
async function showThumbnails(names) {
  for (const [n, name] of names.entries()) {
    const image = element("img", { src: `thumbnail/${name}` });
    if (await image.decode().then(() => true, () => false)) {
      $("gallery").children[n].firstChild.style.backgroundImage = `url(${image.src})`;
    }
  }
  $("gallery").dataset.complete = "";
}

function pause(paused) {
  state.paused = paused;
  if (player) player.paused = paused;
  $("pause").textContent = paused ? "Play" : "Pause";
  save();
}

function showClock() {
  requestAnimationFrame(showClock);
  const time = player?.time ?? 0;
  if (time > Number($("scrub").max)) $("scrub").max = Math.ceil(time / 60) * 60;
  if (document.activeElement !== $("clock")) $("clock").value = time.toFixed(2);
  $("scrub").value = time;
}

for (const id of ["scrub", "clock"]) {
  $(id).oninput = () => {
    pause(true);
    if (player && $(id).valueAsNumber >= 0) player.time = $(id).valueAsNumber;
  };
}
$("pause").onclick = () => pause(!state.paused);
$("reset").onclick = () => {
  delete state.sources[`/${source}`];
  for (const id of ["parameters", "viewer", "options"]) delete $(id).dataset.shows;
  refresh();
};
$("copy").onclick = async () => {
  await navigator.clipboard.writeText($("code").textContent);
  $("copy").textContent = "Copied";
  setTimeout(() => ($("copy").textContent = "Copy"), 1200);
};
$("apis").lastElementChild.disabled = !navigator.gpu;
tabs("apis", state.api, (api) => {
  state.api = api;
  refresh();
});
tabs("targets", state.target, (target) => {
  state.target = target;
  save();
  showCode();
});
onhashchange = () => {
  source = decodeURIComponent(location.hash.slice(1));
  refresh();
};
pause(state.paused ?? matchMedia("(prefers-reduced-motion)").matches);
showClock();
refresh();
