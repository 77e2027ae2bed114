// Fetches a shader's textures, which the server bakes for as long as the page waits for them.

import { withProgress } from "./progress.js";
import { NO_ANSWER } from "./server.js";

const REFUSED = 400;

/** Returns the textures with addresses of the page's own, and the warnings that baking gave. */
export async function fetchTextures(textures, signal) {
  const fetched = [];
  for (const [name, texture] of Object.entries(textures)) {
    const share = async () => (await fetch(texture.url.replace("texture", "progress"))).json();
    const response = await withProgress("Baking", fetch(texture.url, { signal }), signal, share).catch(() => undefined);
    if (!response?.ok) throw new Error(response?.status === REFUSED ? (await response.json()).error : NO_ANSWER);
    fetched.push({ name, texture, blob: await response.blob(), warnings: JSON.parse(response.headers.get("Shadergen-Warnings")) });
  }
  const local = fetched.map(({ name, texture, blob }) => [name, { ...texture, url: URL.createObjectURL(blob) }]);
  return { textures: Object.fromEntries(local), warnings: fetched.flatMap((each) => each.warnings) };
}

export function releaseTextures(textures) {
  for (const { url } of Object.values(textures)) URL.revokeObjectURL(url);
}
