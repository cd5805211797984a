"""Runs pandoc and Typst."""

import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import typst

_SMALL_HEAP = ("+RTS", "-H4k", "-A4m", "-O32m")  # by default each run touches 64 MB
_DATED = "#set document(date: datetime(year: 2000, month: 1, day: 1))"  # PDF/A demands a date


def _package_folder(name: str) -> Path:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"The PDF needs {name}. Install litreview again.")
    return Path(spec.origin).parent


def pandoc(text: str, *options: str) -> str:
    """Our pinned pandoc, never one on PATH: its output has to suit our version of Typst."""
    program = _package_folder("pypandoc") / "files" / "pandoc"
    command = [str(program), "--to=typst", "--wrap=none", "--quiet", *options, *_SMALL_HEAP]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise OSError(f"pandoc failed: {done.stderr.strip()}")
    return done.stdout


@cache
def _fonts() -> typst.Fonts:
    # The figures name matplotlib's DejaVu Sans. The system's fonts cover other scripts.
    # Not its whole folder: the font LastResort there claims every letter, and draws it as a box.
    folder = _package_folder("matplotlib") / "mpl-data" / "fonts" / "ttf"
    return typst.Fonts(font_paths=sorted(folder.glob("DejaVu*.ttf")))


def compile_pdf(source: Path | bytes, **options: Any) -> bytes:
    return typst.compile(source, font_paths=_fonts(), **options)


def failures(snippets: list[str], **options: Any) -> list[str]:
    """The snippets of Typst that do not compile, found by halving."""
    try:
        compile_pdf("\n\n".join([_DATED, *snippets]).encode(), **options)
    except typst.TypstError:
        if len(snippets) == 1:
            return snippets
        half = len(snippets) // 2
        return failures(snippets[:half], **options) + failures(snippets[half:], **options)
    return []
