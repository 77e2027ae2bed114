// Scenes for three.js's renderers. Each draws on a canvas of its own.
import * as CLASSIC from "three";
import * as NODES from "three/webgpu";

export async function stage(backend, [width, height], settings = {}) {
  const THREE = backend === "classic" ? CLASSIC : NODES;
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style.display = "block";
  const renderer =
    backend === "classic"
      ? new THREE.WebGLRenderer({ canvas, ...settings })
      : await new THREE.WebGPURenderer({ canvas, forceWebGL: backend === "fallback", ...settings }).init();
  if (Boolean(renderer.backend?.isWebGPUBackend) !== (backend === "webgpu")) throw new Error("the wrong backend");
  renderer.setSize(width, height);
  renderer.shadowMap.enabled = true;
  const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, 0.1, 10);
  camera.position.z = 4;
  const sun = new THREE.DirectionalLight(0xffffff, 2.5);
  sun.position.set(1.44, 1.8, 1.92);
  const scene = new THREE.Scene();
  const material = async (url, options) => (await import(url)).createMaterial({ renderer, paused: true, ...options });
  return { THREE, renderer, camera, sun, scene, material, draw: (eye = camera) => renderer.render(scene, eye) };
}

export async function picture({ THREE, scene, material, draw }, url, options, parameters) {
  const made = await material(url, options);
  scene.add(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), made));
  draw();
  made.set(parameters);
  await new Promise(requestAnimationFrame);
  draw();
}

/** A square, with the live material or else three's own and the baked maps. */
export async function square({ THREE, scene, sun, material, draw }, url) {
  const map = async (name, colorSpace = THREE.NoColorSpace) =>
    Object.assign(await new THREE.TextureLoader().loadAsync(`/${name}.png`), { colorSpace });
  const orm = url ? null : await map("orm");
  const made = url
    ? await material(url)
    : new THREE.MeshStandardMaterial({
        map: await map("albedo", THREE.SRGBColorSpace),
        emissiveMap: await map("emission", THREE.SRGBColorSpace),
        normalMap: await map("normal"),
        ...{ aoMap: orm, roughnessMap: orm, metalnessMap: orm, metalness: 1, emissive: 0xffffff },
      });
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(1, 1), made);
  mesh.scale.setScalar(2.4);
  mesh.rotation.set(-0.3, 0.2, 0.5);
  scene.add(mesh, sun, new THREE.AmbientLight(0xffffff, 1));
  draw();
}

/** A ball and its shadow on a wall: displaced, or else three's own of that shape. */
export async function ball({ THREE, scene, sun, material, draw }, url) {
  const grey = new THREE.MeshStandardMaterial({ color: new THREE.Color().setScalar(0.6) });
  const mesh = new THREE.Mesh(new THREE.SphereGeometry(url ? 0.5 : 0.7, 96, 48), grey);
  if (url) (await material(url)).applyTo(mesh);
  else mesh.position.set(0.15, 0.1, 0);
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), grey);
  wall.position.z = -0.7;
  mesh.castShadow = wall.receiveShadow = sun.castShadow = true;
  Object.assign(sun.shadow.camera, { left: -2, right: 2, top: 2, bottom: -2 });
  scene.add(mesh, wall, sun);
  draw();
}

/** Without UVs. */
export async function tilted({ THREE, scene, sun, material, draw }, url, angle) {
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(4, 4).deleteAttribute("uv"), await material(url));
  mesh.rotation.y = angle;
  scene.add(mesh, sun);
  draw();
}

export async function sunlit({ THREE, scene, sun, material, draw }, url) {
  scene.add(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), await material(url, { sun })));
  draw();
  sun.color.setRGB(1, 0.5, 0.25);
  sun.intensity = 2 * Math.PI;
  await new Promise(requestAnimationFrame);
  draw();
}

export async function sky({ THREE, renderer, scene, sun, draw }, url, fov, pitch) {
  sun.position.set(0.3, 0.05, -1);
  sun.intensity = Math.PI;
  scene.add(await (await import(url)).createSky({ renderer, sun, paused: true, time: 1.5 }));
  const camera = new THREE.PerspectiveCamera(fov, 16 / 9);
  camera.rotation.x = pitch;
  draw(camera);
}

export async function library({ THREE, renderer, scene, draw }, urls) {
  const { Fn, float, vec2, vec3, uv } = THREE.TSL;
  const [hills, other] = await Promise.all(urls.map(async (url) => (await import(url)).createNodes()));
  hills.set({ gain: 0.25 });
  const colorNode = Fn(() => {
    const slope = vec2(0).toVar();
    const height = hills.functions.heightGrad(vec2(0.3, 1.6), slope);
    return vec3(height.add(0.5), slope.y.add(0.5), other.functions.height(uv().x.mul(0).add(float(2))));
  })();
  renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
  scene.add(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), new THREE.MeshBasicNodeMaterial({ colorNode })));
  draw();
}

/** A texture of the game's, with the grey 129, in three's sRGB colour space or in none. */
export async function textured({ THREE, scene, material, draw }, url, isMarked) {
  const base = new THREE.DataTexture(new Uint8Array([129, 129, 129, 255]));
  Object.assign(base, { colorSpace: isMarked ? THREE.SRGBColorSpace : THREE.NoColorSpace, needsUpdate: true });
  base.magFilter = THREE.LinearFilter;
  scene.add(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), await material(url, { textures: { base } })));
  draw();
}

export async function toneMapped({ THREE, renderer, scene, material, draw }, url, curve) {
  scene.add(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), await material(url)));
  draw();
  Object.assign(renderer, { toneMapping: THREE[`${curve}ToneMapping`], toneMappingExposure: 0.7 });
  await new Promise(requestAnimationFrame);
  draw();
}

/** The ball is displaced at first, and then gets another material: ours, or three's own. */
export async function changed(stage, first, then) {
  await ball(stage, first);
  const [mesh, wall] = stage.scene.children;
  if (then) (await stage.material(then)).applyTo(mesh);
  else mesh.material = wall.material;
  await new Promise(requestAnimationFrame);
  stage.draw();
}

/** A ball that is moved by its one bone, or else as a whole. */
export async function posed({ THREE, scene, sun, material, draw }, url, isSkinned) {
  const geometry = new THREE.SphereGeometry(0.7, 48, 24);
  const mesh = new THREE[isSkinned ? "SkinnedMesh" : "Mesh"](geometry, await material(url));
  const moved = isSkinned ? new THREE.Bone() : mesh;
  if (isSkinned) {
    const numbers = 4 * geometry.attributes.position.count;
    geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(numbers, 4));
    geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(new Float32Array(numbers).fill(0.25), 4));
    mesh.add(moved).bind(new THREE.Skeleton([moved]));
  }
  moved.rotation.set(0.7, 1.1, 0.3);
  moved.position.set(0.2, -0.1, 0);
  scene.add(mesh, sun);
  draw();
}
