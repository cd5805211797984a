"""What a build is asked to do, and the key that tells whether it has been done already."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from litreview.workspace.cache import code_key, content_key, key_of
from litreview.workspace.folders import Workspace

FORMATS = ("html", "pdf")
ABOUT_THE_PILE = ("overview", "area", "compare", "claims")


@dataclass(frozen=True)
class Request:
    workspace: Workspace
    out: Path
    formats: tuple[str, ...] = FORMATS
    parameters: Mapping[str, Any] = field(default_factory=dict)
    semantic: bool = False
    notes: bool = True

    @property
    def folder(self) -> Path:
        """Where the notebooks run: beside their files, as in JupyterLab, if they are the user's."""
        own = self.workspace.root / "notebooks"
        return own if self.workspace.exists and own.is_dir() else self.workspace.root

    def opening(self) -> dict[str, Any]:
        """The notebooks' `sources` and `options`. Paths are relative: notebooks get passed on."""

        def relative(path: Path) -> str:
            path = path.parent.resolve() / path.name  # a link keeps the name that the user gave
            return (
                os.path.relpath(path, self.folder) if path.drive == self.folder.drive else str(path)
            )

        options: dict[str, Any] = {"semantic": self.semantic, "notes": self.notes}
        if self.out != self.workspace.outputs:
            options["outputs"] = relative(self.out)
        return {"sources": list(map(relative, self.workspace.given)), "options": options}

    def key(self, with_notes: bool = True) -> str:
        workspace = self.workspace
        notebooks = [workspace.notebook(name) for name in (*ABOUT_THE_PILE, "replication")]
        inputs = [*workspace.sources, workspace.area_file, *workspace.replications]
        inputs += [workspace.notes] if with_notes else []
        settings = [self.formats, self.parameters, self.semantic, self.notes]
        return key_of(code_key(), content_key([*inputs, *notebooks]), settings)
