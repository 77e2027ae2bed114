import subprocess
import sys
import sysconfig
import venv

from tests.helpers.sources import ROOT


def test_the_installed_wheel_does_the_main_job_from_any_folder(folder):
    def run(*line):
        return subprocess.run(line, check=True, capture_output=True, text=True).stdout

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", ROOT)
    venv.create("env")
    python = folder / "env/bin/python"
    (wheel,) = (folder / "dist").iterdir()
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # Borrow the dependencies. A folder added this way does not bring the editable install with it.
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    assert run(python, "-c", "from shadergen.support.paths import *; print(TEMPLATES)").startswith(
        str(packages)
    )
    shadergen = folder / "env/bin/shadergen"
    assert run(shadergen, "build", "cloud-noise", "--strict").count(": valid") == 4
    assert "4 passed" in run(shadergen, "test", "sky-clouds", "--size", "32", "--update")
    run(shadergen, "bake", "cloud-noise", "--size", "8", "-o", "v.raw")
    assert (folder / "v.raw").stat().st_size == 8**3 * 4
