// Draws the scenes of tests/helpers/game.py, one below the other, with one of three's renderers.
import { stage } from "./three_scenes.js";

function geometryOf(THREE, { index, ...attributes }) {
  const geometry = new THREE.BufferGeometry().setIndex(index);
  for (const [name, rows] of Object.entries(attributes)) {
    geometry.setAttribute(name === "uv2" ? "uv1" : name, new THREE.Float32BufferAttribute(rows.flat(), rows[0].length));
  }
  return geometry;
}

function ownMaterial(THREE, given) {
  return new THREE[given.unshaded ? "MeshBasicMaterial" : "MeshStandardMaterial"]({
    color: new THREE.Color(...given.color),
    side: THREE.DoubleSide,
    ...(given.additive && { blending: THREE.AdditiveBlending, transparent: true, opacity: 0.5 }),
  });
}

/** What is added to `later` is done after the first frame, as a running game would. */
function meshesOf(THREE, { mesh, places, instanced }, material, later) {
  const geometry = geometryOf(THREE, mesh);
  const many = instanced && new THREE.InstancedMesh(geometry, material, places.length);
  const made = places.map(({ matrix, values, color }, n) => {
    const placed = new THREE.Matrix4().fromArray(matrix.flat());
    const one = many || Object.assign(new THREE.Mesh(geometry, material), { matrix: placed, matrixAutoUpdate: false });
    if (many) many.setMatrixAt(n, placed);
    if (color) many.setColorAt(n, new THREE.Color(...color.slice(0, 3)));
    if (values) later.push(() => material.set(values, one, many ? n : undefined));
    return material.applyTo?.(one) ?? one;
  });
  return [...new Set(made)];
}

export async function draw(backend, size, scenes, settings) {
  const { THREE, renderer, material } = await stage(backend, size, settings);
  const sheet = Object.assign(document.createElement("canvas"), { width: size[0], height: size[1] * scenes.length });
  const ours = {};
  for (const [n, { objects, perspective }] of scenes.entries()) {
    const camera = perspective ? new THREE.PerspectiveCamera(90, 5 / 3, 0.5, 20) : new THREE.OrthographicCamera(-5, 5, 3, -3, 0.5, 20);
    camera.position.z = 6;
    const sun = Object.assign(new THREE.DirectionalLight(0xffffff, 3), { castShadow: !perspective });
    sun.position.set(4.8, 3.6, 8);
    Object.assign(sun.shadow.camera, { left: -6, right: 6, top: 6, bottom: -6, far: 20 });
    const scene = new THREE.Scene().add(sun, new THREE.AmbientLight(0xffffff, 0.3));
    const later = [];
    for (const thing of objects) {
      const given = thing.material;
      const made = given.color ? ownMaterial(THREE, given) : (ours[given] ??= await material(`/game/${given}.js`));
      for (const mesh of meshesOf(THREE, thing, made, later)) scene.add(Object.assign(mesh, { castShadow: given.shadow ?? true }));
    }
    scene.children[2].receiveShadow = true;
    for (let frame = 0; frame < 2; frame++) {
      await new Promise(requestAnimationFrame);
      renderer.render(scene, camera);
      for (const act of later.splice(0)) act();
    }
    sheet.getContext("2d").drawImage(renderer.domElement, 0, n * size[1]);
  }
  renderer.domElement.replaceWith(sheet);
}
