import queue
import subprocess
import sys
import threading

from tests.helpers.sources import GRADIENT


def test_watch_follows_includes_errors_and_new_files(write, folder):
    write("shadergen.toml", 'sources = ["shaders/*.glsl"]\ntargets = ["gles300"]')
    write("shaders/a.glsl", '#include "../k.inc"\nvec4 effect(Inputs i) { return vec4(K); }')
    line = [sys.executable, "-m", "shadergen", "build", "--watch"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        lines = queue.Queue()
        reader = threading.Thread(target=lambda: [lines.put(line) for line in process.stdout])
        reader.start()

        def wait_for(text):
            while text not in lines.get(timeout=60):
                pass

        try:
            wait_for("cannot find '../k.inc'")
            for value in ("0.125", "0.375"):
                write("k.inc", f"#define K {value}")
                wait_for("a.frag: valid")
                while value not in (folder / "generated/gles300/a.frag").read_text():
                    wait_for("a.frag: valid")  # one save can cause two builds
            write("shaders/b.glsl", GRADIENT)
            wait_for("b.frag: valid")
            (folder / "shaders").rename(folder / "away")
            wait_for("error")
            (folder / "away").rename(folder / "shaders")
            wait_for("b.frag: valid")
            write(
                "shadergen.toml", 'sources = ["shaders/**/*.glsl"]\ntargets = ["gles300", "wgsl"]'
            )
            wait_for("b.wgsl: valid")
            write("shaders/new/deep/c.glsl", GRADIENT)
            wait_for("c.frag: valid")
        finally:
            process.terminate()
            reader.join()
