// What tests/drops/test_web_programs.py draws. Pixels are returned with the top row first.

const canvasOf = ([width, height]) => Object.assign(document.createElement("canvas"), { width, height });
const flipped = (numbers, [width, height]) => Array.from({ length: height }, (_, y) => [...numbers.slice(4 * width * (height - 1 - y), 4 * width * (height - y))]);

/** As the page shows it over black. */
function shown(canvas) {
  const context = canvasOf([canvas.width, canvas.height]).getContext("2d");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(canvas, 0, 0);
  return [...context.getImageData(0, 0, canvas.width, canvas.height).data].map((byte) => byte / 255);
}

export async function mounted(url, size, options, geometry) {
  const player = await (await import(url)).mount(canvasOf(size), { paused: true, ...options });
  try {
    if (geometry) player.setGeometry(geometry);
    player.draw();
    return shown(player.canvas);
  } finally {
    player.dispose();
    player.canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context").loseContext();
  }
}

const moved = (x, z) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, z, 1];

/** Two copies, the nearer first, into a texture of floats and one of integers. */
export async function twiceInWebgl(url, size) {
  const gl = canvasOf(size).getContext("webgl2");
  gl.getExtension("EXT_color_buffer_float");
  const program = await (await import(url)).create(gl);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  const attachments = [gl.COLOR_ATTACHMENT0, gl.COLOR_ATTACHMENT1, gl.DEPTH_ATTACHMENT];
  [gl.RGBA32F, gl.RGBA32I, gl.DEPTH_COMPONENT24].forEach((format, n) => {
    gl.bindRenderbuffer(gl.RENDERBUFFER, gl.createRenderbuffer());
    gl.renderbufferStorage(gl.RENDERBUFFER, format, ...size);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachments[n], gl.RENDERBUFFER, gl.getParameter(gl.RENDERBUFFER_BINDING));
  });
  gl.drawBuffers(attachments.slice(0, 2));
  for (const modelMatrix of [moved(0, 0), moved(0, -2)]) {
    program.set({ modelMatrix });
    program.draw();
  }
  return [[Float32Array, gl.RGBA, gl.FLOAT], [Int32Array, gl.RGBA_INTEGER, gl.INT]].map(([Type, ...layout], n) => {
    const numbers = new Type(4 * size[0] * size[1]);
    gl.readBuffer(attachments[n]);
    gl.readPixels(0, 0, ...size, ...layout, numbers);
    return flipped(numbers, size);
  });
}

/** Here the positions are in a buffer of the caller's, with padding. */
export async function twiceInWebgpu(url, size) {
  const module = await import(url);
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const { attributes, indices } = await module.loadGeometry();
  const padded = Float32Array.from([0, ...attributes.position.array].flatMap((number, n) => (n % 3 ? [number] : [number, 9])));
  const buffer = device.createBuffer({ size: padded.byteLength, usage: GPUBufferUsage.VERTEX | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, padded);
  const targets = ["rgba32float", "rgba32sint"];
  const program = await module.create(device, { targets });
  program.setGeometry({ attributes: { position: { buffer, offset: 8, stride: 16 } }, indices });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const [depth, ...colors] = ["depth32float", ...targets].map((format) => device.createTexture({ size, format, usage }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: colors.map((texture) => ({ view: texture.createView(), loadOp: "clear", storeOp: "store" })),
    depthStencilAttachment: { view: depth.createView(), depthClearValue: 1, depthLoadOp: "clear", depthStoreOp: "store" },
  });
  for (const modelMatrix of [moved(0, 0), moved(0, -2)]) {
    program.set({ modelMatrix });
    program.draw(pass, { size });
  }
  pass.end();
  const copies = colors.map((texture) => {
    const buffer = device.createBuffer({ size: 16 * size[0] * size[1], usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 16 * size[0] }, size);
    return buffer;
  });
  device.queue.submit([encoder.finish()]);
  await Promise.all(copies.map((copy) => copy.mapAsync(GPUMapMode.READ)));
  return [Float32Array, Int32Array].map((Type, n) => [...new Type(copies[n].getMappedRange())]);
}

let shared;

/** A renderer, with the camera that `shadergen render` has. */
async function stage(size) {
  const THREE = await import("three");
  const renderer = (shared ??= new THREE.WebGLRenderer({ alpha: true }));
  renderer.debug.onShaderError = (gl, program, ...stages) => {
    throw new Error(stages.map((each) => gl.getShaderInfoLog(each)).join("") || gl.getProgramInfoLog(program));
  };
  renderer.setSize(...size);
  renderer.setRenderTarget(null);
  const camera = new THREE.PerspectiveCamera(50, size[0] / size[1], 0.1, 100);
  camera.position.set(1.4, 1.1, 3);
  camera.lookAt(0, 0, 0);
  return { THREE, renderer, camera };
}

/** `shape` is one of three's geometries with its arguments, or else the drop's own is drawn. */
export async function inThree(url, size, options, shape) {
  const [{ THREE, renderer, camera }, module] = [await stage(size), await import(url)];
  const material = await module.createMaterial({ paused: true, ...options });
  const geometry = shape ? new THREE[shape[0]](...shape.slice(1)) : await module.loadGeometry();
  const factors = { blendSrc: THREE.SrcAlphaFactor, blendDst: THREE.ZeroFactor, blendSrcAlpha: THREE.OneFactor };
  Object.assign(material, { blending: THREE.CustomBlending, ...factors });
  renderer.render(new THREE.Mesh(geometry, material), module.loadGeometry ? camera : new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
  return shown(renderer.domElement);
}

/** One material on a plain mesh and on instances with and without colours, in three views. */
export async function besideShaderMaterial(url, size, vertexShader, fragmentShader) {
  const { THREE, renderer, camera } = await stage(size);
  const geometry = new THREE.TorusKnotGeometry(0.4, 0.15, 24, 6);
  const { count } = geometry.attributes.position;
  geometry.setAttribute("aColor", new THREE.Float32BufferAttribute(Array.from({ length: 3 * count }, (_, n) => 0.6 + (n % 5) / 12), 3));
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(3 * count, 3));
  const uniforms = { time: { value: 0 }, amount: { value: 0 } };
  const materials = [await (await import(url)).createMaterial(), new THREE.ShaderMaterial({ vertexShader, fragmentShader, uniforms, side: THREE.DoubleSide })];
  const flat = new THREE.OrthographicCamera(-2, 2, 2, -2, -5, 5);
  const target = new THREE.WebGLRenderTarget(...size, { type: THREE.FloatType });
  return materials.map((material) => {
    [material.uniforms.time.value, material.uniforms.amount.value] = [2, 0.05];
    const plain = new THREE.Mesh(geometry, material).rotateX(0.5).translateY(0.9);
    plain.scale.set(1.5, 0.7, 1);
    const crowds = [0, 1].map((row) => {
      const crowd = new THREE.InstancedMesh(geometry, material, 2);
      for (const n of [0, 1]) crowd.setMatrixAt(n, new THREE.Matrix4().makeRotationY(n).setPosition(2 * n - 1, -0.8 * row, row));
      for (const n of row ? [0, 1] : []) crowd.setColorAt(n, new THREE.Color(n, 0.5, 1 - n));
      return crowd;
    });
    const scene = new THREE.Scene().add(plain, ...crowds);
    const views = [camera, flat].map((each) => (renderer.render(scene, each), shown(renderer.domElement)));
    const linear = new Float32Array(4 * size[0] * size[1]);
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    renderer.readRenderTargetPixels(target, 0, 0, ...size, linear);
    renderer.setRenderTarget(null);
    return [...views, [...linear]];
  });
}

export async function twiceInThree(url, size) {
  const { THREE, renderer, camera } = await stage(size);
  const material = await (await import(url)).createMaterial();
  const boxes = [0, -2].map((z) => new THREE.Mesh(new THREE.BoxGeometry(), material).translateZ(z));
  const target = new THREE.WebGLRenderTarget(...size, { count: 2, type: THREE.FloatType });
  Object.assign(target.textures[1], { format: THREE.RGBAIntegerFormat, type: THREE.IntType, minFilter: THREE.NearestFilter, magFilter: THREE.NearestFilter });
  renderer.setRenderTarget(target);
  // three cannot clear floats and integers at once, and they start as zeroes.
  renderer.autoClearColor = false;
  renderer.render(new THREE.Scene().add(...boxes), camera);
  renderer.autoClearColor = true;
  const gl = renderer.getContext();
  return [[Float32Array, gl.RGBA, gl.FLOAT], [Int32Array, gl.RGBA_INTEGER, gl.INT]].map(([Type, ...layout], n) => {
    const numbers = new Type(4 * size[0] * size[1]);
    gl.readBuffer(gl.COLOR_ATTACHMENT0 + n);
    gl.readPixels(0, 0, ...size, ...layout, numbers);
    return flipped(numbers, size);
  });
}

export async function skinned(url, size) {
  const { THREE, camera } = await stage(size);
  const mesh = new THREE.SkinnedMesh(new THREE.BoxGeometry(), await (await import(url)).createMaterial());
  mesh.boundingSphere = new THREE.Sphere(undefined, 1);
  mesh.bind(new THREE.Skeleton([new THREE.Bone()]));
  new THREE.WebGLRenderer().render(mesh, camera);
}
