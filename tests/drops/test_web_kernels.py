"""Kernels in the WebGPU drop, against `run`, on one page of Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import Error

import shadergen
from tests.helpers.browser import open_page, serving
from tests.helpers.drop_programs import KERNELS, write_programs
from tests.helpers.sources import examples
from tests.helpers.web import BLANK

random = np.random.default_rng(2)
GUSTS = random.random((1, 2, 4), "f4")
BIRD = np.dtype([("at", "f4", 3), ("age", "i4"), ("wings", "f4", (2, 2))])
BIRDS = np.zeros(7, BIRD)
BIRDS["at"], BIRDS["age"], BIRDS["wings"] = (
    random.random((7, 3)),
    range(7),
    random.random((7, 2, 2)),
)
TURN, WINDS = random.random((3, 3), "f4"), random.random((7, 3), "f4")
FLOCK = {"moves": 5, "turn": TURN.tolist()}
FLOCK |= {f"birds.{name}": BIRDS[name].tolist() for name in BIRD.names}
# It is called with the module and plain arrays, and its results' typed arrays are made plain.
HOST = """async (given) => {
    const module = await import(`/drop/%s.js`);
    const plain = (value) => ArrayBuffer.isView(value) ? [...value]
        : Object.fromEntries(Object.entries(value).map(([key, each]) => [key, plain(each)]));
    const readAll = async (kernel, ...names) =>
        plain(Object.fromEntries(await Promise.all(names.map(async (name) => [name, await kernel.read(name)]))));
    %s
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (folder / "index.html").write_text(BLANK)
    write_programs(folder)
    sources = [folder / f"{name}.comp" for name in KERNELS]
    shadergen.drop("webgpu", sources, folder / "drop", parameters={"gusts": GUSTS})
    return folder


@pytest.fixture(scope="module")
def page(site, browser):
    with serving(site) as url, open_page(browser, url) as page:
        complaints = []
        page.on("console", lambda line: line.type == "warning" and complaints.append(line.text))
        yield page
        assert complaints == []


def test_buffers_get_their_padding_and_each_dispatch_its_parameters(site, page):
    script = """const kernel = await module.create({ buffers: given });
        const encoder = kernel.device.createCommandEncoder();
        kernel.dispatch(2, { encoder, time: 1.5 });
        kernel.set({ step: -2 });
        kernel.dispatch([2, 1, 1], { encoder });
        kernel.device.queue.submit([encoder.finish()]);
        return readAll(kernel, "Flock", "Sums", "Winds");"""
    found = page.evaluate(HOST % ("flock", script), {"Flock": FLOCK, "Winds": WINDS.tolist()})
    state = {"Flock": {"moves": 5, "turn": TURN, "birds": BIRDS}, "Sums": "zeros"}
    for time, step in ((1.5, 0.5), (0, -2)):
        given = {**state, "Winds": WINDS, "gusts": GUSTS, "step": step}
        state = shadergen.run(site / "flock.comp", groups=2, time=time, parameters=given)
    birds = state["Flock"]["birds"]
    assert found["Flock"]["moves"] == [19] == [state["Flock"]["moves"]]
    for name in BIRD.names:
        assert found["Flock"][f"birds.{name}"] == pytest.approx(birds[name].ravel(), abs=1e-5)
    assert found["Sums"] == pytest.approx(state["Sums"]) and state["Sums"].all()
    assert found["Winds"] == WINDS.ravel().tolist()


def test_images_of_each_shape(site, page):
    photo, heat = random.integers(0, 256, (3, 5, 4), "u1"), random.random((3, 5), "f4")
    sizes = {"volume": [5, 3, 2], "layers": [5, 3, 2], "counts": [2, 3]}
    script = """const kernel = await module.create({ images: given.images });
        kernel.write("heat", given.heat);
        kernel.dispatch([1, 1, 2]);
        return readAll(kernel, "volume", "layers", "heat", "counts");"""
    images = {"photo": {"size": [5, 3], "data": photo.tolist()}, "heat": [5, 3], **sizes}
    found = page.evaluate(HOST % ("paint", script), {"images": images, "heat": heat.tolist()})
    zeros = {name: "zeros:" + "x".join(map(str, size)) for name, size in sizes.items()}
    given = {"photo": photo, "heat": heat, **zeros}
    wanted = shadergen.run(site / "paint.comp", groups=(1, 1, 2), parameters=given)
    assert found.keys() == wanted.keys()
    for name, texels in wanted.items():
        assert found[name] == pytest.approx(texels.ravel().tolist(), abs=1e-6) and texels.any()


def test_an_image_of_four_channels_is_read_and_written(site, page):
    trail = random.random((3, 5, 4), "f4")
    script = """const kernel = await module.create({ images: { trail: { size: [5, 3], data: given } } });
        kernel.dispatch(1);
        return readAll(kernel, "trail");"""
    wanted = shadergen.run(site / "fade.comp", parameters={"trail": trail})["trail"]
    assert (
        page.evaluate(HOST % ("fade", script), trail.tolist())["trail"] == wanted.ravel().tolist()
    )


def test_two_kernels_share_a_buffer_which_stays_its_makers(page):
    script = """const first = await module.create();
        const second = await module.create({ buffers: first.buffers });
        first.write("Count", Uint32Array.of(100).buffer);
        second.dispatch([2, 2]);
        second.dispose();
        first.dispatch(1);
        return readAll(first, "Count");"""
    assert page.evaluate(HOST % ("bare", script)) == {"Count": [115]}


@pytest.mark.parametrize(
    ("name", "options", "then", "message"),
    [
        ("flock", {"buffers": {"Flock": 4}}, "", "the buffer 'Winds' needs its contents"),
        ("flock", {"buffers": {"Flok": 4}}, "", "no buffer named 'Flok'; there are Flock, "),
        ("flock", {"buffers": {"Flock": 4, "Winds": [1, 2]}}, "", "'Winds' takes 3 number.*not 2"),
        ("flock", {"buffers": {"Flock": [1], "Winds": 1}}, "", "an object with any of moves, turn"),
        (
            "flock",
            {"buffers": {"Flock": {"at": []}, "Winds": 1}},
            "",
            "member of 'Flock' named 'at'",
        ),
        ("flock", {"buffers": {"Flock": 2**40, "Winds": 1}}, "", "'Flock' would have .* allows"),
        ("bare", {"buffers": {"Count": [-1]}}, "", "of the buffer 'Count' cannot hold -1"),
        ("bare", {}, "kernel.dispatch(65536)", "bad groups '65536'"),
        ("bare", {}, "kernel.dispatch([1, 0.5])", "bad groups '1,0.5'"),
        ("bare", {}, "kernel.write('Count', [1, 2])", "'Count' takes 1 number.*not 2"),
        ("bare", {}, "await kernel.read('count')", "no buffer or image named 'count'"),
        ("fade", {}, "", "the image 'trail' needs a size of 2 whole numbers"),
        (
            "fade",
            {"images": {"trail": {"size": [1, 1], "data": [1]}}},
            "",
            "takes 4 numbers, not 1",
        ),
    ],
)
def test_a_mistake_is_named(page, name, options, then, message):
    with pytest.raises(Error, match=message):
        page.evaluate(HOST % (name, f"const kernel = await module.create(given); {then}"), options)


def test_the_readme(site, page):
    script = "".join(examples(site / "drop/README.md", "js")).replace('"./', '"./drop/')
    calls = "".join(f"{name}();" for name in re.findall(r"const (dispose\w+)", script))
    page.add_script_tag(content=f"{script}{calls}window.done = true", type="module")
    page.wait_for_function("window.done")
    assert calls.count(";") == len(KERNELS)


def test_a_drop_takes_no_contents_for_a_buffer(site, folder):
    with pytest.raises(shadergen.UsageError, match="a drop has no contents for 'Count'"):
        shadergen.drop("webgpu", [site / "bare.comp"], "out", parameters={"Count": [1]})
