// Each frame, the kernel moves the particles and writes two images, which the program then draws.

import * as Flow from "./web/flow.js";
import * as Sparks from "./web/sparks.js";

const [THREADS, LENGTH] = [400, 250];
const NIGHT = [8 / 255, 8 / 255, 20 / 255, 1];
const SAMPLES = 4;
const LONGEST_STEP = 0.05;
const TURN_A_SECOND = 0.08;

const device = await Flow.defaultDevice();
const canvas = document.querySelector("canvas");
const context = canvas.getContext("webgpu");
const format = navigator.gpu.getPreferredCanvasFormat();
context.configure({ device, format });

export const flow = await Flow.create({
  buffers: { Particles: THREADS * LENGTH },
  images: { places: [THREADS, LENGTH], motions: [THREADS, LENGTH] },
});
const sparks = await Sparks.create(device, {
  geometry: { vertices: 3 * THREADS * LENGTH },
  textures: flow.images,
  targets: [format],
  multisample: { count: SAMPLES },
});

let time = 0;
let targets = [];

export function step(delta) {
  time += delta;
  flow.set({ time, delta });
  flow.dispatch([THREADS, LENGTH].map((side, axis) => Math.ceil(side / Flow.workgroupSize[axis])));
}

export function draw() {
  const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  if (targets[0]?.width !== size[0] || targets[0].height !== size[1]) {
    [canvas.width, canvas.height] = size;
    for (const texture of targets) texture.destroy();
    const usage = GPUTextureUsage.RENDER_ATTACHMENT;
    targets = [format, "depth32float"].map((each) => device.createTexture({ size, format: each, sampleCount: SAMPLES, usage }));
  }
  const [color, depth, resolveTarget] = [...targets, context.getCurrentTexture()].map((texture) => texture.createView());
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: color, resolveTarget, clearValue: NIGHT, loadOp: "clear", storeOp: "discard" }],
    depthStencilAttachment: { view: depth, depthClearValue: 1, depthLoadOp: "clear", depthStoreOp: "discard" },
  });
  const [cos, sin] = [Math.cos(TURN_A_SECOND * time), Math.sin(TURN_A_SECOND * time)];
  sparks.set({ modelMatrix: [cos, 0, -sin, 0, 0, 1, 0, 0, sin, 0, cos, 0, 0, 0, 0, 1] });
  sparks.draw(pass, { size });
  pass.end();
  device.queue.submit([encoder.finish()]);
}

function tickFrom(last) {
  requestAnimationFrame((now) => {
    step(Math.min((now - (last ?? now)) / 1000, LONGEST_STEP));
    draw();
    tickFrom(now);
  });
}

document.querySelector("p").remove();
tickFrom(undefined);
