"""Read KTX2 files with ktx-parse and with three's loader."""

import json
import subprocess

from tests.helpers.sources import ROOT


def read_ktx2(*paths):
    reader = ROOT / "tests/textures/read_ktx2.js"
    return json.loads(
        subprocess.run(["node", reader, *paths], check=True, capture_output=True).stdout
    )
