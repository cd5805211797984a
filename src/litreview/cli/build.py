"""Run the notebooks and write the site, the PDF and the tables."""

import argparse
import json
import signal
import sys
from pathlib import Path
from typing import Any

from litreview.build.request import FORMATS, Request
from litreview.schema import unknown_choice
from litreview.workspace.folders import Workspace
from litreview.workspace.garbage import collect_rarely


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders (default: the workspace's)")
    add("--out", type=Path, metavar="DIR", help="where to write (default: outputs/)")
    add("--format", default="html,pdf", help="html, pdf or both (default: %(default)s)")
    add(
        *("-p", "--parameter"),
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a notebook parameter, such as area, query or columns; lists and tables are JSON",
    )
    add("--no-notes", action="store_true", help="leave out notes, stars and tags, to share a copy")
    add("--semantic", action="store_true", help="use sentence embeddings (the extra [semantic])")
    add("--force", action="store_true", help="run the notebooks even if nothing has changed")


def _value(text: str) -> Any:
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return text if isinstance(value, str) else value  # a query keeps its quotation marks


def run(arguments: argparse.Namespace) -> None:
    from litreview.build.run import build

    # jsonschema does without this checker of addresses, which notebooks do not need and which
    # compiles a grammar for over a second as it is imported.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    formats = [name.strip().lower() for name in arguments.format.split(",")]
    for name in formats:
        if name not in FORMATS:
            raise unknown_choice("--format", "format", name, FORMATS)
    workspace = Workspace.find(arguments.paths)
    request = Request(
        workspace,
        out=(arguments.out or workspace.outputs).resolve(),
        formats=tuple(name for name in FORMATS if name in formats),
        parameters={name: _value(text) for name, text in arguments.parameter},
        semantic=arguments.semantic,
        notes=not arguments.no_notes,
    )
    collect_rarely()
    # Being terminated is handled like Ctrl-C, so that the kernels go too.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        build(request, arguments.force)
    finally:
        signal.signal(signal.SIGTERM, previous)
