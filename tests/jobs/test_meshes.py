"""The built-in meshes, and those of files."""

import json
import subprocess

import numpy as np
import pytest
import trimesh

import shadergen
from shadergen.jobs.meshes import load_mesh
from shadergen.project.model import MESH_NAMES
from tests.helpers.sources import ROOT

OBJ = "# é\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\nvn 0 0.6 0.8\nf 1/1/1 2/2/1 3/3/1 4/4/1\n"


def test_the_built_ins_are_those_of_three_js():
    script = """import * as T from "three";
const all = [new T.PlaneGeometry(2, 2), new T.BoxGeometry(), new T.SphereGeometry(), new T.PlaneGeometry(2, 2, 64, 64)];
console.log(JSON.stringify(all.map((each) => {
  each.computeTangents();
  const arrays = Object.entries({ ...each.attributes, index: each.index });
  return Object.fromEntries(arrays.map(([name, { array }]) => [name, [...array]]));
})));"""
    printed = subprocess.check_output(
        ["node", "--input-type=module", "-e", script], cwd=ROOT / "tests"
    )
    for name, theirs in zip(MESH_NAMES, json.loads(printed), strict=True):
        attributes, triangles = load_mesh(name)
        assert triangles.ravel().tolist() == theirs.pop("index")
        for key, numbers in theirs.items():
            expected = np.reshape(numbers, attributes[key].shape)
            assert np.allclose(attributes[key][triangles], expected[triangles], atol=1e-5), (
                name,
                key,
            )
        assert (attributes["color"] == 1).all() and np.array_equal(
            attributes["uv1"], attributes["uv"]
        )


@pytest.mark.parametrize(
    "text", [OBJ, "\ufeff" + OBJ.replace("\n", "\r\n")[5:], OBJ.encode("latin-1")]
)
def test_an_obj_keeps_its_normals_and_uv(write, text):
    attributes, triangles = load_mesh(write("a squaré.obj", text))
    assert triangles.shape == (2, 3) and np.allclose(attributes["normal"], (0, 0.6, 0.8))
    assert np.array_equal(attributes["uv"], attributes["position"][:, [1, 0]])
    assert np.allclose(attributes["tangent"], (0, 0.8, -0.6, -1))


def test_a_ply_keeps_its_colours_and_an_stl_gets_normals(folder):
    part = trimesh.Trimesh(
        np.eye(3), [[0, 1, 2]], vertex_colors=[[255, 0, 51, 255]] * 3, process=False
    )
    part.export("a.ply"), part.export("a.stl")
    assert np.allclose(load_mesh("a.ply").attributes["color"], (1, 0, 0.2, 1))
    attributes = load_mesh("a.stl").attributes
    assert np.allclose(attributes["normal"], 3**-0.5) and "uv" not in attributes


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_a_scene_places_its_meshes(folder, name):
    visual = trimesh.visual.TextureVisuals(uv=[[0, 0], [1, 0], [0, 0.25]])
    part = trimesh.Trimesh(
        [[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]], visual=visual, process=False
    )
    scene = trimesh.Scene()
    scene.add_geometry(part)
    scene.add_geometry(part, transform=np.diag([-2.0, 1, 1, 1]))
    scene.export(name)
    attributes, triangles = load_mesh(name)
    a, b, c = attributes["position"][triangles.T]
    assert sorted(np.cross(b - a, c - a)[:, 2]) == [1, 2] and np.allclose(
        attributes["normal"], (0, 0, 1)
    )
    assert np.allclose(attributes["uv"][:3], visual.uv)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.obj", "v 0 0 0\n", "it has no triangles"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", ""),
        ("a.obj", "v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "not a finite number"),
        ("a.glb", "glTF, but cut short", ""),
        (
            "a.gltf",
            '{"extensionsRequired": ["KHR_draco_mesh_compression"]}',
            "export it uncompressed",
        ),
        ("a.fbx", "", "must end in .obj"),
        (
            "a.gltf",
            '{"asset": {"version": "2.0"}, "buffers": [{"uri": "../a.bin"}]}',
            "outside its folder",
        ),
        (
            "a.gltf",
            '{"asset": {"version": "2.0"}, "buffers": [{"uri": "a.bin"}]}',
            "a.bin, which it refers to",
        ),
    ],
)
def test_a_bad_file_is_named(write, name, text, message):
    with pytest.raises(shadergen.UsageError, match=f"cannot read {name}: .*{message}"):
        load_mesh(write(name, text))
