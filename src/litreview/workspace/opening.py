"""Opens a review: the analysis comes from the cache when it can, the reviewer's work never does."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from litreview.notes import read_work
from litreview.schema import COLUMNS, InputWarning, file_of
from litreview.workspace import stages
from litreview.workspace.cache import code_key, content_key, key_of, remembered
from litreview.workspace.folders import DRAFT_VARIABLE, Workspace
from litreview.workspace.review import Intake, Review

_TABLES = ("records", "papers", "facts", "uncertain")
_latest: dict[str, tuple[tuple[Path, str], dict[str, Any]]] = {}


def _stage(cache: Path, name: str, key: str, compute: Callable[[], Any]) -> dict[str, Any]:
    """A stage's result. The latest stays in memory, since a build opens it for each notebook."""
    if name not in _latest or _latest[name][0] != (cache, key):
        _latest.pop(name, None)
        stored = remembered(cache, name, key, compute)
        tables = {part: stages.unpack(stored.pop(part)) for part in _TABLES if part in stored}
        _latest[name] = (cache, key), stored | tables
    found = _latest[name][1]
    return found | {part: found[part].copy(deep=False) for part in _TABLES if part in found}


def open_review(
    *paths: str | Path,
    outputs: str | Path | None = None,
    semantic: bool = False,
    notes: bool = True,
) -> Review:
    """Read, merge and analyse the papers in `paths` (by default the workspace's).

    Tables and the cache go to `outputs` (the workspace's outputs/). `semantic` adds sentence
    embeddings. `notes=False` leaves out the reviewer's notes, stars and tags; their decisions and
    corrections still apply.
    """
    workspace = Workspace.find(paths)
    return open_workspace(workspace, Path(outputs or workspace.outputs).resolve(), semantic, notes)


def open_workspace(workspace: Workspace, outputs: Path, semantic: bool, notes: bool) -> Review:
    cache = outputs / "cache"

    code = code_key("schema.py", "text.py", "readers", "analysis", "workspace/stages.py")
    files_key = key_of(code, content_key(workspace.sources))
    read = _stage(cache, "records", files_key, lambda: stages.read(workspace.sources))
    records = read["records"]
    work = read_work(workspace.notes, records)

    same, distinct = sorted(work.same), sorted(work.distinct)
    area_file = workspace.area_file if workspace.area_file.exists() else None
    embeddings = cache / "embeddings" if semantic else None
    analysis = _stage(
        cache,
        "analysis",
        key_of(files_key, same, distinct, content_key([workspace.area_file]), semantic),
        lambda: stages.analyse(records, same, distinct, area_file, embeddings),
    )

    papers, facts = work.apply(analysis["papers"], analysis["facts"])
    if not notes:
        nothing: list[list[Any]] = [[] for _ in range(len(papers))]
        papers = papers.assign(notes=nothing, tags=nothing, starred=False)
        # Any column of a file's own may hold remarks, as Zotero's and ASReview's do.
        own = [stages.kept_name(name) for name in records if name not in COLUMNS]
        papers = papers.drop(columns=own, errors="ignore")
    renamed = work.topic_names
    return Review(
        papers=papers[papers["decision"] != "exclude"],
        everything=papers,
        facts=facts,
        intake=Intake(
            records=len(records),
            sources=dict(Counter(map(file_of, records["source"].tolist()))),
            warnings=[InputWarning(*problem) for problem in read["warnings"]],
            uncertain=analysis["uncertain"],
        ),
        work=work,
        workspace=workspace,
        outputs=Path(os.environ.get(DRAFT_VARIABLE, outputs)),
        scheme=analysis["scheme"],
        topic_terms={renamed.get(old, old): new for old, new in analysis["topic_terms"].items()},
        area_terms=analysis["area_terms"],
    )
