const $ = (id) => document.getElementById(id);
const { results, drivers } = JSON.parse($("data").textContent);
const pictures = JSON.parse($("urls").textContent);
const cells = [...document.querySelectorAll("#matrix button")];
const resultOf = (cell) => results[cell.dataset.row][cell.dataset.column];
const decoded = new Map();
let result;
let view = "rgb";

function picture(number) {
  if (!decoded.has(number)) {
    const image = Object.assign(new Image(), { src: pictures[number] });
    decoded.set(number, image.decode().then(() => image));
  }
  return decoded.get(number);
}

function select(cell) {
  result = resultOf(cell);
  const tone = result.status.replace(" ", "-");
  for (const other of cells) other.ariaPressed = other === cell;
  $("title").textContent = `${result.case} on ${result.target}`;
  Object.assign($("status"), { textContent: result.status, className: `pill ${tone}` });
  Object.assign($("message"), { textContent: result.message, className: `message ${tone}`, hidden: !result.message });

  const size = result.size ? [["Size", result.size.join(" × ")]] : [];
  const figures = [...(result.figures ?? []), ...size, ["Driver", drivers[result.target] ?? "none"]];
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  $("figures").replaceChildren(...figures.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));

  $("pictures").hidden = !result.actual;
  $("channels").hidden = result.actual?.alpha === undefined;
  if (!result.actual) return;
  for (const id of ["wiped", "edge", "left-tag", "wipe-slider", "trio"]) $(id).hidden = !result.expected;
  $("slices").hidden = result.size.length < 3;
  $("slice").max = (result.size[2] ?? 1) - 1;
  $("slice").value = result.worst?.[2] ?? 0;
  $("pictures").style.setProperty("--aspect", result.size[0] / result.size[1]);
  draw();
}

function draw() {
  const shown = result;
  const [width, height] = shown.size;
  const slice = $("slice").valueAsNumber;
  $("slice-number").value = `${slice} of 0–${$("slice").max}`;
  for (const button of $("channels").children) button.ariaPressed = button.dataset.view === view;
  const [x, y, z = 0] = shown.worst ?? [];
  $("worst").hidden = !shown.worst || z !== slice;
  Object.assign($("worst").style, { left: `${((x + 0.5) / width) * 100}%`, top: `${((y + 0.5) / height) * 100}%` });
  document.querySelectorAll("canvas").forEach(async (canvas) => {
    const views = shown[canvas.dataset.role];
    const atlas = views && (await picture(views[view] ?? views.rgb));
    if (!atlas || shown !== result) return;
    Object.assign(canvas, { width, height });
    const corner = [(slice % shown.columns) * width, Math.floor(slice / shown.columns) * height];
    canvas.getContext("2d").drawImage(atlas, ...corner, width, height, 0, 0, width, height);
  });
}

const wipe = () => $("wipe").style.setProperty("--wipe", `${$("wipe-slider").value}%`);
$("wipe-slider").oninput = wipe;
$("slice").oninput = draw;
for (const button of $("channels").children) {
  button.onclick = () => {
    view = button.dataset.view;
    draw();
  };
}
for (const cell of cells) {
  cell.onclick = () => {
    select(cell);
    $("detail").scrollIntoView({ block: "nearest" });
  };
}
wipe();
const firstWith = (status) => cells.find((cell) => resultOf(cell).status === status);
select(firstWith("failed") ?? firstWith("not run") ?? cells[0]);
