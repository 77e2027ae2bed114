// Fetches a shader's textures, which the server bakes for as long as the page waits for them.

import { withProgress } from "./progress.js";

/** Returns the textures with addresses of the page's own, and the warnings that baking gave. */
export async function fetchTextures(textures, signal) {
  const fetched = [];
  for (const [name, texture] of Object.entries(textures)) {
    const share = async () => (await fetch(texture.url.replace("texture", "progress"))).json();
    const response = await withProgress("Baking", fetch(texture.url, { signal }), signal, share);
    if (!response.ok) throw new Error((await response.json()).error);
    fetched.push({ name, texture, blob: await response.blob(), warnings: JSON.parse(response.headers.get("Shadergen-Warnings")) });
  }
  const local = fetched.map(({ name, texture, blob }) => [name, { ...texture, url: URL.createObjectURL(blob) }]);
  return { textures: Object.fromEntries(local), warnings: fetched.flatMap((each) => each.warnings) };
}

export function releaseTextures(textures) {
  for (const { url } of Object.values(textures)) URL.revokeObjectURL(url);
}
