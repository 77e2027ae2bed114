// The generated code of the chosen target, in colour.

import { byId, element, tabs } from "./dom.js";
import { askOrExplain } from "./server.js";
import { onChange, state, writeAddress } from "./state.js";

const tuned = byId("tuned", HTMLInputElement);
/** A slider changes its value many times a second. */
const REST_MILLISECONDS = 150;
let [latest, resting] = [0, 0];

const TOKENS = new RegExp(
  [
    /(?<comment>\/\/.*)/,
    /(?<word>\b(?:if|else|for|while|do|loop|switch|case|break|continue|return|discard|const|let|var|fn|struct|uniform|in|out|inout|void|bool|[iuf]32|(?:u?int|float)\d?|[iub]?vec\d[fiu]?|mat\d(?:x\df?)?|sampler\w*)\b)/,
    /(?<number>\b\d[\w.]*)/,
    /\w+|[^\w/]+|\//,
  ].map((pattern) => pattern.source).join("|"),
  "g",
);

function highlighted(code) {
  const fragment = new DocumentFragment();
  for (const { 0: text, groups = {} } of code.matchAll(TOKENS)) {
    const className = Object.keys(groups).find((name) => groups[name]);
    fragment.append(className ? element("span", { className }, text) : text);
  }
  fragment.normalize();
  return fragment;
}

export const fetchCode = () => askOrExplain("code", { target: state.target, ...(tuned.checked ? { tuned: 1 } : {}) });

export function clearCode() {
  latest++;
  for (const id of ["file", "code"]) byId(id).replaceChildren();
}

export async function showCode() {
  const asked = ++latest;
  tabs("targets", state.target, (target) => {
    state.target = target;
    writeAddress();
    showCode();
  });
  const { file, code, error } = await fetchCode();
  if (asked !== latest) return;
  byId("file").textContent = file ?? "";
  byId("code").classList.toggle("wraps", Boolean(error));
  byId("code").replaceChildren(error ?? highlighted(code));
}

tuned.onchange = showCode;
onChange(() => {
  clearTimeout(resting);
  if (tuned.checked) resting = setTimeout(showCode, REST_MILLISECONDS);
});
