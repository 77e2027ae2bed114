// Shows the result that is chosen in the table.

/** @returns {any} */
const $ = (id) => document.getElementById(id);
const { results, drivers } = JSON.parse($("data").textContent);
const urls = JSON.parse($("urls").textContent);
const cells = [...$("matrix").querySelectorAll("button")];
const resultOf = (cell) => results[cell.dataset.row][cell.dataset.column];
const ZOOM_SIDE = 11;
/** Width over height. A thinner picture is stretched to these, so that its pixels can be seen. */
const [TALLEST, WIDEST] = [1 / 3, 12];
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);
const aspectOf = ({ size: [width, height] }) => width / height;
const isThin = (picture) => aspectOf(picture) < TALLEST || aspectOf(picture) > WIDEST;
const decoded = new Map();
let chosen;
let view = "rgb";

function atlasOf(number) {
  if (!decoded.has(number)) {
    const image = Object.assign(new Image(), { src: urls[number] });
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

  const size = result.actual ? [["Size", result.actual.size.join(" × ")]] : [];
  const figures = [...(result.figures ?? []), ...size, ["Driver", drivers[result.target] ?? "none"]];
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  $("figures").replaceChildren(...figures.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));

  $("pictures").hidden = $("channels").hidden = !result.actual;
  if (!result.actual) return;
  const { actual, expected, diff } = result;
  // Pictures of different sizes cannot be wiped, so they lie side by side.
  $("whole").hidden = Boolean(expected && !diff);
  for (const id of ["wiped", "edge", "left-name", "wipe-slider", "trio"]) $(id).hidden = !expected;
  $("left-name").textContent = `◂ ${expected?.name}`;
  $("right-name").textContent = expected ? `${actual.name} ▸` : actual.name;
  $("trio").classList.toggle("wide", aspectOf(actual) > 4);
  $("trio").classList.toggle("tall", aspectOf(actual) < TALLEST);
  const layers = Math.max(actual.size[2] ?? 1, expected?.size[2] ?? 1);
  Object.assign($("slice"), { max: layers - 1, value: result.worst?.[2] ?? 0 });
  $("slices").hidden = layers === 1;
  view = result.view ?? "rgb";
  draw();
}

function draw() {
  const result = resultOf(chosen);
  const slice = $("slice").valueAsNumber;
  $("slice-number").value = `${slice} of 0–${$("slice").max}`;
  for (const button of $("channels").children) button.ariaPressed = String(button.value === view);
  const worst = (result.worst?.[2] ?? 0) === slice ? result.worst : undefined;
  $("zoom").hidden = !worst;
  for (const canvas of $("pictures").querySelectorAll("canvas")) {
    const [picture, isZoomed] = [result[canvas.dataset.role], Boolean(canvas.closest("#zoom"))];
    const isWorstIn = picture === result.actual || Boolean(result.diff);
    const figure = canvas.closest(".trio figure");
    if (figure) figure.hidden = !picture || (isZoomed && !isWorstIn);
    if (!picture) continue;
    const part = isZoomed && worst ? around(worst, picture.size) : { left: 0, top: 0, width: picture.size[0], height: picture.size[1] };
    const size = result.diff ? "" : `, ${picture.size.join(" × ")}`;
    if (figure) figure.lastElementChild.textContent = picture.name + (isZoomed ? ", zoomed" : size);
    if (canvas.id !== "wiped") frame(canvas.parentElement, part, isWorstIn && worst);
    paint(canvas, result, slice, part);
  }
  const notes = [
    view === "alpha" && "White is an alpha of 1, and black of 0.",
    [result.actual, result.expected].some((picture) => picture && isThin(picture)) && "A thin picture is stretched.",
  ].filter(Boolean);
  Object.assign($("legend"), { textContent: notes.join(" "), hidden: !notes.length });
}

/** The rectangle to zoom in on, which stays inside the picture. */
function around(pixel, size) {
  const [width, height] = size.map((side) => Math.min(ZOOM_SIDE, side));
  const [left, top] = [width, height].map((side, axis) => clamp(pixel[axis] - (side >> 1), 0, size[axis] - side));
  return { left, top, width, height };
}

/** Gives a frame the shape of that rectangle, and rings a pixel in it, if there is one. */
function frame(element, { left, top, width, height }, pixel) {
  const [tallest, widest] = element.closest("#zoom") ? [1 / 2, 4] : [TALLEST, WIDEST];
  element.style.setProperty("--aspect", clamp(width / height, tallest, widest));
  const ring = Object.assign(element.querySelector(".ring"), { hidden: !pixel });
  const share = (place, length) => `${((place + 0.5) / length) * 100}%`;
  if (pixel) Object.assign(ring.style, { left: share(pixel[0] - left, width), top: share(pixel[1] - top, height) });
}

/** The part of one slice that a rectangle covers. A volume with fewer slices shows its last. */
async function paint(canvas, result, slice, { left, top, width, height }) {
  const { size, columns, ...views } = result[canvas.dataset.role];
  const atlas = await atlasOf(views[view] ?? views.rgb);
  if (result !== resultOf(chosen)) return;
  Object.assign(canvas, { width, height });
  const layer = Math.min(slice, (size[2] ?? 1) - 1);
  const corner = [(layer % columns) * size[0] + left, Math.floor(layer / columns) * size[1] + top];
  canvas.getContext("2d").drawImage(atlas, ...corner, width, height, 0, 0, width, height);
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
