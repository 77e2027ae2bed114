// The generated code of the chosen target, in colour.

import { byId, element, tabs } from "./dom.js";
import { ask } from "./server.js";
import { state, writeAddress } from "./state.js";

const tuned = byId("tuned", HTMLInputElement);
let latest = 0;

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

export const fetchCode = () => ask("code", { target: state.target, ...(tuned.checked ? {} : { values: "{}" }) });

export async function showCode() {
  const asked = ++latest;
  tabs("targets", state.target, (target) => {
    state.target = target;
    writeAddress();
    showCode();
  });
  const { file, code, error } = await fetchCode().catch(() => ({ error: "The server does not answer." }));
  if (asked !== latest) return;
  byId("file").textContent = file ?? "";
  byId("code").replaceChildren(error ?? highlighted(code));
}

tuned.onchange = showCode;
byId("parameters").addEventListener("change", () => tuned.checked && showCode());
