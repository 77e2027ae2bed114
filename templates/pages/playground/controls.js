// Form controls for parameters and options.

import { element, hideNotes, say } from "./dom.js";
import { onChange } from "./state.js";

/**
 * @typedef {object} Setting
 * @property {() => any} get the value in use
 * @property {(value: any) => Promise<void>} set rejects with the reason; undefined is the default
 * @property {() => boolean} isChanged
 */

onChange(() => {
  for (const control of document.querySelectorAll(".control")) control.dispatchEvent(new Event("sync"));
});

/**
 * Each field has its `inputs`, which `show` a value, and one of which is `read` for the next.
 * @param {Setting} setting
 */
function control(name, label, setting, fields) {
  const reset = element("button", { className: "undo", title: "Reset", ariaLabel: `Reset ${label}` }, "↺");
  const reason = element("small", { className: "note refusal", role: "alert", hidden: true });
  const inputs = fields.flatMap((field) => field.inputs);
  const sliders = inputs.filter((input) => input.type === "range");
  const others = inputs.filter((input) => input.type !== "range");
  const caption = element("span", { title: name }, label);
  const made = element("div", { className: "control" }, caption, reset, ...others, ...sliders, reason);
  made.classList.toggle("several", others.length > 2);
  let typedIn;

  const sync = () => {
    made.classList.toggle("changed", setting.isChanged());
    for (const { inputs, show } of fields) for (const input of inputs) if (input !== typedIn) show(input, setting.get());
  };
  const apply = async (read) => {
    try {
      await setting.set(read());
      hideNotes();
    } catch (refusal) {
      say(reason, refusal instanceof Error ? refusal.message : String(refusal));
    }
    sync();
  };
  for (const { inputs, read, waitsForEnter } of fields) {
    for (const input of inputs) {
      Object.assign(input, { name, ariaLabel: label });
      // Half a number is often a wrong one, so the text stays until the user is done with it.
      input.oninput = () => {
        typedIn = input.type === "number" ? input : undefined;
        if (!waitsForEnter && input.value !== "") apply(() => read(input, setting.get()));
      };
      input.onchange = input.onblur = () => {
        const isDue = typedIn && (waitsForEnter || input.value === "");
        typedIn = undefined;
        if (isDue) apply(() => read(input, setting.get()));
        else if (input.type === "number" && !reason.hidden) sync();
      };
    }
  }
  reset.onclick = () => {
    inputs[0].focus();
    apply(() => undefined);
  };
  made.addEventListener("sync", sync);
  sync();
  return made;
}

/** Without the last digits, which are only rounding. */
const short = (number) => Number(number.toPrecision(12));

function numberIn(input) {
  if (Number.isNaN(input.valueAsNumber)) throw new Error("that is not a number");
  return input.valueAsNumber;
}

/** @param {Setting} setting of all the uniform's numbers */
export function parameterControl(entry, setting) {
  const label = entry.label ?? entry.parameter;
  if (entry.choices) return control(entry.parameter, label, setting, [choiceField(entry.choices, (n) => [n])]);
  const isColor = entry.color && !entry.length && [...entry.default, ...setting.get()].every((n) => n >= 0 && n <= 1);
  const each = entry.default.map((_, n) => (entry.type[0] === "b" ? flagField(n) : numberField(entry, n, isColor)));
  return control(entry.parameter, label, setting, isColor ? [colorField(), ...each.slice(3)] : each);
}

function colorField() {
  const hex = (number) => Math.round(number * 255).toString(16).padStart(2, "0");
  return {
    inputs: [element("input", { type: "color" })],
    show: (input, numbers) => (input.value = `#${numbers.slice(0, 3).map(hex).join("")}`),
    read: (input, numbers) => [...input.value.match(/\w\w/g).map((pair) => parseInt(pair, 16) / 255), ...numbers.slice(3)],
  };
}

/** `valueAt` gives the value that the choice with some index stands for. */
function choiceField(names, valueAt) {
  return {
    inputs: [element("select", {}, ...names.map((name) => element("option", {}, String(name))))],
    show: (select, value) => (select.selectedIndex = names.findIndex((_, n) => String(valueAt(n)) === String(value))),
    read: (select) => valueAt(select.selectedIndex),
  };
}

function flagField(n) {
  return {
    inputs: [element("input", { type: "checkbox" })],
    show: (input, numbers) => (input.checked = Boolean(numbers[n])),
    read: (input, numbers) => numbers.with(n, Number(input.checked)),
  };
}

function numberField(entry, n, isAlpha) {
  const isWhole = /^[iu]/.test(entry.type);
  const [least, most] = entry.limit ?? [entry.type[0] === "u" ? 0 : "", ""];
  const box = element("input", { type: "number", min: least, max: most, step: isWhole ? 1 : "any" });
  const inputs = [box];
  if (entry.range ?? isAlpha) {
    const [min, max, step = isWhole ? 1 : short((max - min) / 1000)] = entry.range ?? [0, 1];
    inputs.push(element("input", { type: "range", min, max, step }));
    // A box counts its steps from its `min`, or else from its default value. Both lie on the slider's.
    const first = least === "" ? "" : short(min - step * Math.floor(short((min - least) / step)));
    Object.assign(box, { step, min: first, defaultValue: min });
  }
  return {
    inputs,
    show: (input, numbers) => (input.value = numbers[n]),
    read: (input, numbers) => numbers.with(n, numberIn(input)),
  };
}

/**
 * Free text would become part of the shader, so an option needs choices, or to be a number or a flag.
 * @param {Setting} setting
 */
export function optionControl(name, { choices, default: usual }, setting) {
  const show = (input, value) => (input.value = String(value));
  /** @type {object} */
  let field = { inputs: [element("input", { readOnly: true, size: 10 })], show };
  if (choices.length) {
    field = choiceField(choices, (n) => choices[n]);
  } else if (typeof usual === "boolean") {
    const box = element("input", { type: "checkbox" });
    field = { inputs: [box], show: (_, value) => (box.checked = /^(true|on|1)$/i.test(value)), read: () => box.checked };
  } else if (typeof usual === "number") {
    field = { inputs: [element("input", { type: "number", step: "any" })], show, read: numberIn, waitsForEnter: true };
  }
  return control(name, name, setting, [field]);
}
