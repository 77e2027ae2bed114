// The buttons that take a result out of the page.

import { fetchCode } from "./code.js";
import { byId, say } from "./dom.js";
import { player, savePicture } from "./screen.js";
import { ask } from "./server.js";
import { state } from "./state.js";

const SHOWN_MILLISECONDS = 1200;

/** The text comes from the server each time, so it is never that of earlier settings. */
function copies(id, noteId, key, fetchAnswer) {
  const button = byId(id);
  const label = button.textContent;
  button.onclick = async () => {
    const answer = await fetchAnswer().catch(() => ({ error: "the server does not answer; start `shadergen preview` again" }));
    const refusal = answer.error ?? (await navigator.clipboard.writeText(answer[key]).catch((fault) => fault.message));
    say(byId(noteId), refusal && `Nothing was copied: ${refusal}`);
    if (refusal) return;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), SHOWN_MILLISECONDS);
  };
}

export function connectButtons() {
  const fetchSettings = () => ask("settings", { time: (player?.time ?? state.time).toFixed(2) });
  copies("copy", "code-note", "code", fetchCode);
  copies("copy-flags", "keep-note", "flags", fetchSettings);
  copies("copy-case", "keep-note", "case", fetchSettings);
  byId("save").onclick = savePicture;
}
