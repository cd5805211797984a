"""The folder that a build fills, and what it may take over from the build before."""

import shutil
from collections.abc import Mapping, Sequence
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

    def take_over(self, names: Sequence[str], inputs: object) -> bool:
        """Copies the published files if they came from these inputs; else the caller makes them."""
        key = [key_of(code_key(), inputs)]
        self.keys.update(dict.fromkeys(names, key))
        if any(self.reusable.get(name) != key for name in names):
            return False
        for name in names:
            (self.folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(self.published / name, self.folder / name)
        return True
