"""The Qt drop, in PySide6 under Xvfb."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import shadergen
from shadergen.ir.naming import class_name
from shadergen.run.godot_process import screen
from tests.helpers import drops
from tests.helpers.drops import PICTURES, gap
from tests.helpers.sources import ROOT, examples

KEYS = [key for key in PICTURES if key != "cube"]
TEXTURES = [(2, "rgba8"), *((3, format_) for format_ in drops.FORMATS)]
WINDOW = """import QtQuick
Window {{ width: {0}; height: {1}; visible: true; color: "transparent"
    {item}; running: false; time: {time}; {settings} }}
}}"""


def write_window(folder, name, size, time=0, parameters=None):
    """Without `parameters`, the item is the snippet of the drop's README."""
    item = f"{class_name(name)} {{ anchors.fill: parent"
    if not (parameters or name.endswith("-viewer")):
        (item,) = (each.rstrip("}\n") for each in examples(folder / "README.md", "qml"))
    settings = "; ".join(f"parameters.{k}: {json.dumps(v)}" for k, v in (parameters or {}).items())
    (folder / "shot.qml").write_text(WINDOW.format(*size, item=item, time=time, settings=settings))
    return folder / "shot.qml"


@pytest.fixture(scope="module")
def dropped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qt")
    drops.drop_pictures("qt", folder, KEYS)
    files = {
        key: write_window(folder / key, p.name, p.size, p.time, p.parameters)
        for key in KEYS
        for p in [PICTURES[key]]
    }
    for n, format_ in TEXTURES:
        output = folder / f"{n}{format_}"
        shadergen.drop("qt", [drops.grain(folder, n)], output, size=drops.SIZES[n], format=format_)
        files[n, format_] = write_window(
            output, f"grain{n}-viewer", (14, 12), parameters={"slice": 0.8} if n == 3 else {}
        )
    shadergen.drop("qt", ["sky-clouds"], folder / "example")
    shadergen.drop("qt", ["cloud-noise-qt"], folder / "example", size=24)
    files["volume"] = write_window(
        folder / "example",
        "cloud-noise-qt-viewer",
        (48, 48),
        parameters={"slice": 0.5, "channel": 4},
    )
    return folder, files | {"example": folder / "example/Example.qml"}


@pytest.fixture(scope="module", params=["opengl", "vulkan"])
def drawn(request, dropped):
    with screen("2048x1024x24") as display:
        environment = (
            os.environ | display | {"QSG_RHI_BACKEND": request.param, "QT_QPA_PLATFORM": "xcb"}
        )
        environment |= {
            "QML_DISABLE_DISK_CACHE": "1",
            "QT_DISABLE_SHADER_DISK_CACHE": "1",
            "LC_ALL": "C.UTF-8",
        }
        line = [sys.executable, Path(__file__).with_name("qt_shot.py"), *dropped[1].values()]
        result = subprocess.run(line, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0 and ".qml" not in result.stderr, result.stderr
    return {key: np.load(path.with_suffix(".npy")) / 255 for key, path in dropped[1].items()}


@pytest.mark.parametrize("key", KEYS)
def test_draws_the_golden(dropped, drawn, key):
    assert gap(drawn[key], drops.expected(key, dropped[0])) <= 2


@pytest.mark.parametrize(("dimensions", "format_"), TEXTURES)
def test_texture_data_holds_the_baked_texels(dropped, drawn, dimensions, format_):
    baked = shadergen.bake(
        drops.grain(dropped[0], dimensions), size=drops.SIZES[dimensions], format=format_
    )
    last_slice = np.tile(baked.reshape(-1, 6, 7, 4)[-1].clip(0, 1), (2, 2, 1))
    assert gap(drawn[dimensions, format_][..., :3], last_slice[..., :3]) <= 1


def test_qts_cloud_volume_is_the_golden(drawn):
    golden = np.load(ROOT / "golden/cloud-noise-qt.npy")[12, ..., 3]
    assert gap(drawn["volume"][..., 0], np.tile(golden, (2, 2))) <= 1


def test_the_example_shows_both_sources(drawn):
    assert (
        drawn["example"][:360, :512, 0].std() > 0.03
        and drawn["example"][:360, 512:, 0].std() > 0.03
    )


def test_a_cube_map_is_refused(dropped):
    with pytest.raises(shadergen.UsageError, match="is a cube map, which Qt"):
        drops.drop_pictures("qt", dropped[0], ["cube"])
    assert not (dropped[0] / "cube").exists()
