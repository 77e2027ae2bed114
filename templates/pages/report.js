// Shows the result that is chosen in the table.

/** @returns {any} */
const $ = (id) => document.getElementById(id);
const { results, drivers } = JSON.parse($("data").textContent);
const pictures = JSON.parse($("urls").textContent);
const cells = [...$("matrix").querySelectorAll("button")];
const resultOf = (cell) => results[cell.dataset.row][cell.dataset.column];
const ZOOM_REACH = 5;
const decoded = new Map();
let chosen;
let view = "rgb";

function picture(number) {
  if (!decoded.has(number)) {
    const image = Object.assign(new Image(), { src: pictures[number] });
    decoded.set(number, image.decode().then(() => image));
  }
  return decoded.get(number);
}

function select(cell) {
  chosen = cell;
  const result = resultOf(cell);
  const tone = result.status.replace(" ", "-");
  for (const other of cells) other.ariaPressed = String(other === cell);
  $("title").textContent = `${result.case} on ${result.target}`;
  Object.assign($("status"), { textContent: result.status, className: `pill ${tone}` });
  Object.assign($("message"), { textContent: result.message, className: `message ${tone}`, hidden: !result.message });
  $("next").hidden = !result.command;
  for (const id of ["advice", "command"]) $(id).textContent = result[id];

  const size = result.size ? [["Size", result.size.join(" × ")]] : [];
  const figures = [...(result.figures ?? []), ...size, ["Driver", drivers[result.target] ?? "none"]];
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  $("figures").replaceChildren(...figures.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));

  $("pictures").hidden = $("channels").hidden = !result.actual;
  if (!result.actual) return;
  for (const id of ["wiped", "edge", "left-tag", "wipe-slider", "trio"]) $(id).hidden = !result.expected;
  for (const canvas of $("zoom").querySelectorAll("canvas")) canvas.closest("figure").hidden = !result[canvas.dataset.role];
  $("slices").hidden = result.size.length < 3;
  $("slice").max = (result.size[2] ?? 1) - 1;
  $("slice").value = result.worst?.[2] ?? 0;
  $("pictures").style.setProperty("--aspect", result.size[0] / result.size[1]);
  view = result.view ?? "rgb";
  draw();
}

function draw() {
  const result = resultOf(chosen);
  const [[width, height], slice] = [result.size, $("slice").valueAsNumber];
  const [x, y, z = 0] = result.worst ?? [];
  $("slice-number").value = `${slice} of 0–${$("slice").max}`;
  for (const button of $("channels").children) button.ariaPressed = String(button.value === view);
  $("zoom").hidden = !result.worst || z !== slice;
  for (const ring of [$("worst"), ...$("trio").querySelectorAll(".ring")]) {
    ring.hidden = $("zoom").hidden;
    Object.assign(ring.style, { left: `${((x + 0.5) / width) * 100}%`, top: `${((y + 0.5) / height) * 100}%` });
  }
  for (const canvas of $("pictures").querySelectorAll("canvas")) {
    const side = 2 * ZOOM_REACH + 1;
    paint(canvas, result, slice, canvas.closest("#zoom") ? [x - ZOOM_REACH, y - ZOOM_REACH, side, side] : [0, 0, width, height]);
  }
}

/** The part of one slice that a rectangle covers. */
async function paint(canvas, result, slice, [left, top, width, height]) {
  const views = result[canvas.dataset.role];
  const atlas = views && (await picture(views[view] ?? views.rgb));
  if (!atlas || result !== resultOf(chosen)) return;
  Object.assign(canvas, { width, height });
  const whole = result.size.slice(0, 2);
  const corner = [(slice % result.columns) * whole[0], Math.floor(slice / result.columns) * whole[1]];
  canvas.getContext("2d").drawImage(atlas, ...corner, ...whole, -left, -top, ...whole);
}

const wipe = () => $("wipe").style.setProperty("--wipe", `${$("wipe-slider").value}%`);
$("wipe-slider").oninput = wipe;
$("slice").oninput = draw;
for (const button of $("channels").children) {
  button.onclick = () => {
    view = button.value;
    draw();
  };
}
for (const cell of cells) {
  cell.onclick = () => {
    select(cell);
    // A table may have hundreds of cells, which nobody wants to tab through.
    $("detail").focus({ preventScroll: true });
    $("detail").scrollIntoView({ block: "nearest" });
  };
}
$("back").onclick = () => chosen.focus();
$("detail").onkeydown = (event) => {
  if (event.key === "Escape") chosen.focus();
};
wipe();
const firstWith = (status) => cells.find((cell) => resultOf(cell).status === status);
select(firstWith("failed") ?? firstWith("not run") ?? cells[0]);
