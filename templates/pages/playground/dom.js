// Finding and making elements.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [Type]
 */
export function byId(id, Type) {
  const found = document.getElementById(id);
  if (!(found instanceof (Type ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties).append(...children);
  return made;
}

/** An element with no text is hidden. */
export function say(target, text) {
  Object.assign(target, { textContent: text ?? "", hidden: !text });
}

/** Hides the messages about what the user tried last, once something else has happened. */
export function hideNotes() {
  for (const note of document.querySelectorAll(".note")) say(note, "");
}

export const clamp = (number, least, most) => Math.min(Math.max(number, least), most);

/** Elements stay in place while what they describe is the same, so that a drag or the focus stays. */
export function fill(id, description, make) {
  const [parent, text] = [byId(id), JSON.stringify(description)];
  if (parent.dataset.shows !== text) parent.replaceChildren(...make());
  parent.dataset.shows = text;
}

/** Makes the buttons inside an element choose one of their values. */
export function tabs(id, current, choose) {
  for (const button of byId(id).querySelectorAll("button")) {
    button.ariaPressed = String(button.value === current);
    button.onclick = () => {
      tabs(id, button.value, choose);
      choose(button.value);
    };
  }
}
