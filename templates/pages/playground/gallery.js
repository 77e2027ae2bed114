// The links to the user's sources and to the built-ins.

import { byId, element, fill } from "./dom.js";
import { state } from "./state.js";

const BUILTIN = "builtin/";

export const firstOf = (sources) => (sources[0].startsWith(BUILTIN) ? `${BUILTIN}sky-clouds` : sources[0]);

export function showSources(sources) {
  const link = (key, ...children) => element("a", { href: `#${encodeURIComponent(key)}` }, ...children);
  const own = sources.filter((key) => !key.startsWith(BUILTIN));
  byId("own-heading").hidden = !own.length;
  fill("own", own, () => own.map((key) => link(key, key)));
  if (!byId("gallery").children.length) {
    const tiles = new Map(sources.slice(own.length).map((key) => [key.replace(BUILTIN, ""), element("span")]));
    byId("gallery").append(...[...tiles].map(([name, tile]) => link(BUILTIN + name, tile, name)));
    showThumbnails(tiles);
  }
  markSource();
}

export function markSource() {
  for (const a of byId("sources").querySelectorAll("a")) a.ariaCurrent = String(decodeURIComponent(a.hash.slice(1)) === state.source);
}

/** One at a time, so that a reload never waits for more than one. */
async function showThumbnails(tiles) {
  for (const [name, tile] of tiles) {
    const image = element("img", { src: `thumbnail/${name}` });
    if (await image.decode().then(() => true, () => false)) tile.style.backgroundImage = `url(${image.src})`;
  }
  byId("gallery").dataset.complete = "";
}
