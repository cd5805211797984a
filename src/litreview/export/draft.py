"""Takes over the previous build's files where what they are made from has not changed."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from litreview.workspace.cache import code_key, key_of


class Draft:
    """The folder that a build fills. `reusable` has the keys of the intact files in `published`."""

    def __init__(self, folder: Path, published: Path, reusable: Mapping[str, str]) -> None:
        self.folder, self._published, self._reusable = folder, published, reusable
        self.keys: dict[str, str] = {}

    def write(self, name: str, inputs: object, make: Callable[[], bytes]) -> None:
        """`inputs` are JSON values that cover all that `make` depends on, except our own code."""
        key = self.keys[name] = key_of(code_key(), inputs)
        if self._reusable.get(name) == key:
            shutil.copyfile(self._published / name, self.folder / name)
        else:
            (self.folder / name).write_bytes(make())
