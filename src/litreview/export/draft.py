"""The folder that a build fills, and what it may take over from the build before."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from litreview.workspace.cache import code_key, key_of


@dataclass(frozen=True)
class Draft:
    """A file has a key for each of its parts, made of all that the part depends on.

    `reusable` has the keys of the intact files in `published`, and `keys` those of the new files.
    """

    folder: Path
    published: Path
    reusable: Mapping[str, list[str]]
    keys: dict[str, list[str]] = field(default_factory=dict)

    def write(self, name: str, inputs: object, make: Callable[[], bytes]) -> None:
        """Makes a file of one part, unless the published one came from the same inputs."""
        self.keys[name] = [key_of(code_key(), inputs)]
        if self.reusable.get(name) == self.keys[name]:
            shutil.copyfile(self.published / name, self.folder / name)
        else:
            (self.folder / name).write_bytes(make())
