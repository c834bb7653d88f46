"""Renders the node's settings as config/camfrn.param.yaml and docs/parameters.md."""

import json
import textwrap
from pathlib import Path
from typing import Any

from camfrn_ros.node.settings import SCHEMA

ROOT = Path(__file__).resolve().parent.parent
ORIGIN = "`make docs` renders this file from camfrn_ros/node/settings.py."
INTRODUCTION = """\
Set parameters in a copy of `config/camfrn.param.yaml`, passed as `params_file:=`. `ros2 param set`
changes a live one at any time, and the others while the node is unconfigured. An unknown name or a
value out of range stops the node at start-up, with a message that names it.
"""


def values(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(schema["enum"])
    return f"{schema['minimum']:g} to {schema['maximum']:g}" if "minimum" in schema else ""


def parameter_file() -> str:
    lines = [f"# The defaults; edit a copy. {ORIGIN}", "/**:", "  ros__parameters:"]
    for name, schema in SCHEMA.items():
        comment = schema["description"] + (f" ({values(schema)})" if values(schema) else "")
        lines += textwrap.wrap(comment, 100, initial_indent="    # ", subsequent_indent="    # ")
        lines.append(f"    {name}: {json.dumps(schema['default'])}")
    return "\n".join(lines) + "\n"


def manual_page() -> str:
    lines = [f"<!-- {ORIGIN} -->", "# Parameters", "", INTRODUCTION]
    lines += ["| Name | Default | Values | Live | Meaning |", "| --- | --- | --- | --- | --- |"]
    for name, schema in SCHEMA.items():
        default, live = json.dumps(schema["default"]), "yes" if schema["live"] else ""
        lines.append(
            f"| `{name}` | `{default}` | {values(schema)} | {live} | {schema['description']} |"
        )
    return "\n".join(lines) + "\n"


RENDERED = {"config/camfrn.param.yaml": parameter_file, "docs/parameters.md": manual_page}

if __name__ == "__main__":
    for path, render in RENDERED.items():
        (ROOT / path).write_text(render(), encoding="utf-8")
