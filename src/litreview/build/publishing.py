"""Moves a finished build into the output folder, and touches no file there that is not ours."""

import json
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from litreview.export.draft import Draft
from litreview.files import replacing
from litreview.schema import InputError

_MANIFEST = "cache/published.json"
_OUR_NAMES = ("index.html", "review.pdf", "notebooks", "tables", "data", "assets", "figures")


def _stamp(path: Path) -> list[int] | None:
    with suppress(OSError):
        status = path.stat()
        return [status.st_size, status.st_mtime_ns]
    return None


def _manifest(out: Path) -> dict[str, Any]:
    try:
        stored = json.loads((out / _MANIFEST).read_bytes())
        return {
            "key": stored["key"],
            "files": dict(stored["files"]),
            "made_from": dict(stored.get("made_from", {})),
            "notices": stored["notices"],
        }
    except (OSError, ValueError, KeyError, TypeError):
        return {"key": None, "files": {}, "made_from": {}, "notices": []}


def current_notices(out: Path, key: str) -> list[str] | None:
    """The last build's warnings if it had this key and its files are untouched, else None."""
    manifest = _manifest(out)
    intact = all(_stamp(out / name) == stamp for name, stamp in manifest["files"].items())
    return manifest["notices"] if manifest["key"] == key and intact else None


def _reusable(out: Path) -> dict[str, list[str]]:
    manifest = _manifest(out)
    intact = (name for name, stamp in manifest["files"].items() if _stamp(out / name) == stamp)
    return {name: keys for name in intact if (keys := manifest["made_from"].get(name))}


def _check_folder(out: Path) -> None:
    remedy = "Give --out a new or empty folder."
    if out.exists() and not out.is_dir():
        raise InputError(str(out), "is a file, not a folder", remedy)
    marks = ("cache/build.lock", "cache/records.*.json", "notebooks/compare.ipynb")
    ours = any(any(out.glob(mark)) for mark in marks) and not (out / "data" / "papers").exists()
    if not ours and (clash := next((n for n in _OUR_NAMES if (out / n).exists()), None)):
        raise InputError(str(out), f"holds a {clash} that no build wrote", remedy)


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Lets one build at a time use the folder."""
    _check_folder(out)
    (out / "cache").mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / "cache" / "build.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another build that is writing to {out}", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def drafting(out: Path, reuse: bool) -> Iterator[Draft]:
    """An empty folder on the same disk as `out`, so that publishing is a matter of renaming."""
    draft = out / "cache" / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    (draft / "notebooks").mkdir(parents=True)
    try:
        yield Draft(draft, out, _reusable(out) if reuse else {})
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    stops = (signal.SIGINT, signal.SIGTERM)
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in stops}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def publish(draft: Draft, out: Path, key: str, notices: list[str]) -> None:
    written = (path for path in draft.folder.rglob("*") if path.is_file())
    names = sorted(path.relative_to(draft.folder).as_posix() for path in written)
    with _uninterrupted():
        for name in names:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (draft.folder / name).replace(out / name)
        for name in _manifest(out)["files"].keys() - set(names):
            if (out / name).resolve().is_relative_to(out.resolve()):
                (out / name).unlink(missing_ok=True)
        files = {name: _stamp(out / name) for name in names}
        manifest = {"key": key, "files": files, "made_from": draft.keys, "notices": notices}
        with replacing(out / _MANIFEST) as path:
            path.write_text(json.dumps(manifest))
