"""The site's data comes as scripts, because file:// pages cannot fetch JSON."""

from pathlib import Path
from typing import Any

import msgspec


def script_file(name: str) -> str:
    return f"data/{name}.js"


def write_script(site: Path, name: str, value: Any) -> None:
    path = site / script_file(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b'litreview.receive("%s",%s)' % (name.encode(), msgspec.json.encode(value)))


def items_in(script: Path) -> list[msgspec.Raw]:
    """The items of a script's list, still encoded."""
    return msgspec.json.decode(script.read_bytes().partition(b",")[2][:-1], type=list[msgspec.Raw])
