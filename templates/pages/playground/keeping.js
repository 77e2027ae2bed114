// The buttons that take a result out of the page.

import { caughtUp, timeToRender } from "./clock.js";
import { fetchCode } from "./code.js";
import { byId, element, say } from "./dom.js";
import { picture } from "./screen.js";
import { askOrExplain } from "./server.js";
import { state } from "./state.js";

const SHOWN_MILLISECONDS = 1200;

/** Asks the server about the very picture that is on the screen. */
export const askOfPicture = (path, more = {}, signal) =>
  askOrExplain(path, { time: timeToRender(), size: picture?.player.size.join("x") ?? "", ...more }, signal);

/** The text comes from the server each time, so it is never that of earlier settings. */
function copies(id, noteId, key, fetchAnswer) {
  const button = byId(id);
  const label = button.textContent;
  button.onclick = async () => {
    button.textContent = label;
    const answer = await fetchAnswer(key);
    const refusal = answer.error ?? (await navigator.clipboard.writeText(answer[key]).catch((fault) => fault.message));
    say(byId(noteId), refusal && `Nothing was copied: ${refusal}`);
    if (refusal) return;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), SHOWN_MILLISECONDS);
  };
}

copies("copy", "code-note", "code", fetchCode);
copies("copy-flags", "keep-note", "flags", askOfPicture);
copies("copy-case", "keep-note", "case", askOfPicture);
byId("save").onclick = async () => {
  await caughtUp;
  if (picture) element("a", { href: picture.toDataUrl(), download: `${state.source.split("/").at(-1)}.png` }).click();
};
