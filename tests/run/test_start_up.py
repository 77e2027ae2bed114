"""What is cached to start validators sooner, and the threads that wait for them."""

import os
import threading

import pytest

import shadergen
from shadergen.run.batches import attempt_each, attempt_on_all_cores, in_background
from shadergen.run.godot_process import _version, find_godot
from shadergen.support.worker import Worker
from tests.helpers.sources import GRADIENT


def test_wgsl_is_validated_alike_with_a_new_a_reused_and_a_damaged_cache(folder):
    def complaint():
        worker = Worker("shadergen.run.webgpu", "wgpu", environment={"XDG_CACHE_HOME": str(folder)})
        try:
            worker.call("validate", "fn f() -> f32 { return 1.0; }", timeout=60)
            with pytest.raises(shadergen.RunError, match="wgpu rejected") as raised:
                worker.call("validate", "fn f() -> f32 { return 1u; }", timeout=60)
        finally:
            worker.stop()
        return str(raised.value)

    first = complaint()
    (entry,) = folder.glob("shadergen/wgpu-*")
    whole, inode = entry.read_bytes(), entry.stat().st_ino
    assert (complaint(), entry.stat().st_ino) == (first, inode)
    entry.write_bytes(whole[:-9])
    assert complaint() == first and entry.read_bytes() != whole[:-9]


def test_a_build_needs_no_cache_folder(command, write):
    blocked = os.environ | {"XDG_CACHE_HOME": str(write("file", ""))}
    result = command("build", write("a.glsl", GRADIENT), "--strict", env=blocked)
    assert (result.returncode, result.stdout.count(": valid")) == (0, 4)


def test_godot_is_asked_for_its_version_again_only_if_it_changed(write, folder, monkeypatch):
    def install(version):
        write("godot", f"#!/bin/sh\necho >> '{folder}/asked'\necho {version}\n").chmod(0o755)

    def find():
        _version.cache_clear()
        return find_godot()

    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    monkeypatch.setenv("GODOT", str(folder / "godot"))
    install("4.6.3")
    assert find() == find() and (folder / "asked").read_text() == "\n"
    install("5.0.0")
    with pytest.raises(shadergen.MissingToolError, match=r"is Godot 5\.0"):
        find()


def test_an_error_in_the_caller_stops_the_work_in_nested_threads():
    started, done, items = threading.Event(), [], range(10**9)

    def work(item):
        started.set()
        done.append(item)

    def endless(_):
        attempt_each(work, items)

    with pytest.raises(shadergen.UsageError), in_background() as begin:
        begin(attempt_on_all_cores, endless, [1, 2])
        started.wait()
        raise shadergen.UsageError
    assert 0 < len(done) < len(items)
