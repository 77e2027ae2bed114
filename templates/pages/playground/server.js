// Asks `shadergen preview`.

import { state } from "./state.js";

const POLL_MILLISECONDS = 100;
const ASK_AGAIN = 202;

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const NO_ANSWER = "the server does not answer; start `shadergen preview` again";

/** About the source as the user has it now. It rejects only if the server is gone, or by `signal`. */
export async function ask(path, more = {}, signal) {
  const { checkpoint, view, options, values } = state.settings;
  const json = (map) => JSON.stringify(Object.fromEntries(map));
  const query = { source: state.source, checkpoint, view, options: json(options), values: json(values), ...more };
  return (await fetch(`${path}?${new URLSearchParams(query)}`, { signal })).json();
}

/** Like `ask`, but a missing answer counts as one with an `error`. */
export const askOrExplain = (path, more, signal) => ask(path, more, signal).catch(() => ({ error: NO_ANSWER }));

/** Settles once a file behind the token has changed. */
export async function changeOf(token, signal) {
  for (;;) {
    const { status, ok } = await fetch(`changes/${token}`, { signal });
    if (!ok) throw new Error("the server is stopping");
    if (status !== ASK_AGAIN) return;
    await sleep(POLL_MILLISECONDS);
  }
}
