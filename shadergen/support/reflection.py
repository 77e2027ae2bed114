"""NAME.json: all that a host needs to run a generated shader. docs/targets.md describes it."""

import json
from typing import Any

Reflection = dict[str, Any]
VERSION = 1


def to_json(reflection: Reflection) -> str:
    """Format the data with one line for each setting, uniform and texture."""

    def value(item: object) -> str:
        if isinstance(item, list) and item and isinstance(item[0], dict):
            return "[\n" + ",\n".join(f"    {value(entry)}" for entry in item) + "\n  ]"
        return json.dumps(item, ensure_ascii=False)

    return "{\n" + ",\n".join(f'  "{k}": {value(v)}' for k, v in reflection.items()) + "\n}\n"
