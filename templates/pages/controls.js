// Form controls for parameters and options, and coloured code.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Calls `change` with all of the uniform's numbers whenever one of them is edited. */
export function parameterControl(entry, current, change) {
  const numbers = current.map(Number);
  const label = entry.label ?? entry.parameter;
  const named = { name: entry.parameter, ariaLabel: label };
  const fields = [];
  const edit = (n, value) => {
    numbers[n] = value;
    change([...numbers]);
  };
  const isColor = entry.color && !entry.length && numbers.every((n) => n >= 0 && n <= 1);
  if (isColor) {
    const hex = numbers.slice(0, 3).map((n) => Math.round(n * 255).toString(16).padStart(2, "0"));
    const picker = element("input", { ...named, type: "color", value: `#${hex.join("")}` });
    picker.oninput = () => {
      numbers.splice(0, 3, ...picker.value.match(/\w\w/g).map((pair) => parseInt(pair, 16) / 255));
      change([...numbers]);
    };
    fields.push(picker);
  }
  const sliders = [];
  for (let n = isColor ? 3 : 0; n < numbers.length; n++) {
    if (entry.type[0] === "b") {
      const box = element("input", { ...named, type: "checkbox", checked: Boolean(numbers[n]) });
      box.oninput = () => edit(n, Number(box.checked));
      fields.push(box);
      continue;
    }
    const isWhole = /^[iu]/.test(entry.type);
    const [least, most] = entry.limit ?? [entry.type[0] === "u" ? 0 : "", ""];
    const box = element("input", { ...named, type: "number", min: least, max: most, step: isWhole ? 1 : "any" });
    const linked = [box];
    if (entry.range ?? isColor) {
      const [min, max, step = isWhole ? 1 : (max - min) / 1000] = entry.range ?? [0, 1];
      linked.push(element("input", { ...named, type: "range", min, max, step }));
      sliders.push(linked[1]);
    }
    for (const input of linked) {
      input.value = numbers[n];
      input.oninput = () => {
        for (const other of linked) if (other !== input) other.value = input.value;
        if (box.value !== "" && box.checkValidity()) edit(n, box.valueAsNumber);
      };
    }
    fields.push(box);
  }
  const className = `control ${fields.length > 2 ? "several" : ""}`;
  return element("div", { className }, element("span", { title: entry.parameter }, label), ...fields, ...sliders);
}

/** Free text would become part of the shader, so an option needs choices, or to be a number or a flag. */
export function optionControl(name, option, current, change) {
  let input;
  if (option.choices.length) {
    input = element("select", { name }, ...option.choices.map((choice) => element("option", {}, String(choice))));
    input.value = String(current);
    input.onchange = () => change(option.choices[input.selectedIndex]);
  } else if (typeof option.default === "boolean") {
    input = element("input", { name, type: "checkbox", checked: /^(true|on|1)$/i.test(current) });
    input.onchange = () => change(input.checked);
  } else if (typeof option.default === "number") {
    input = element("input", { name, type: "number", step: "any", value: current });
    input.onchange = () => input.value !== "" && change(input.valueAsNumber);
  }
  return element("label", { className: "control" }, element("span", {}, name), input ?? String(current));
}

const TOKENS = new RegExp(
  [
    /(?<comment>\/\/.*)/,
    /(?<word>\b(?:if|else|for|while|do|loop|switch|case|break|continue|return|discard|const|let|var|fn|struct|uniform|in|out|inout|void|bool|[iuf]32|(?:u?int|float)\d?|[iub]?vec\d[fiu]?|mat\d(?:x\df?)?|sampler\w*)\b)/,
    /(?<number>\b\d[\w.]*)/,
    /\w+|[^\w/]+|\//,
  ].map((pattern) => pattern.source).join("|"),
  "g",
);

export function highlighted(code) {
  const fragment = new DocumentFragment();
  for (const { 0: text, groups } of code.matchAll(TOKENS)) {
    const className = Object.keys(groups).find((name) => groups[name]);
    fragment.append(className ? element("span", { className }, text) : text);
  }
  fragment.normalize();
  return fragment;
}
