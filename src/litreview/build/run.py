"""A whole build. It imports nothing heavy until it knows that something has changed."""

import sys
import warnings
from typing import TYPE_CHECKING

from litreview.build import publishing
from litreview.build.request import Request
from litreview.export.draft import Draft
from litreview.schema import InputWarning
from litreview.workspace.folders import DRAFT_VARIABLE

if TYPE_CHECKING:
    from litreview.workspace.review import Review

_MOST_KERNELS = 4
_NOTICES_SHOWN = 10
# What in the cache may hold notes, or the files' own columns.
_PRIVATE = ("records.*.json", "analysis.*.json", "printed-*.json", "failed.ipynb")


def _fill(request: Request, draft: Draft) -> "Review":
    from joblib import cpu_count

    from litreview.build.kernels import Kernels

    size = min(cpu_count(), _MOST_KERNELS)
    with Kernels(size, request.folder, {DRAFT_VARIABLE: str(draft.folder)}) as kernels:
        from litreview.build.rendering import render  # while the kernels start

        return render(request, draft, kernels)


def _rebuild(request: Request, key: str, force: bool) -> list[str]:
    with publishing.drafting(request.out, reuse=not force) as draft:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            review = _fill(request, draft)
        ours = [item.message for item in caught if item.category is InputWarning]
        problems = review.intake.warnings
        notices = list(dict.fromkeys(map(str, [*ours, *problems[:_NOTICES_SHOWN]])))
        if len(problems) > _NOTICES_SHOWN:
            notices.append(f"{len(problems) - _NOTICES_SHOWN:,} more are in tables/warnings.csv.")
        publishing.publish(draft, request.out, key, notices)
    if not request.notes:  # this folder is handed on
        for pattern in _PRIVATE:
            for private in (request.out / "cache").glob(pattern):
                private.unlink()
    return notices


def build(request: Request, force: bool = False) -> None:
    with publishing.locked(request.out):
        key = request.key()
        notices = None if force else publishing.current_notices(request.out, key)
        outcome = "Built" if notices is None else "Nothing has changed"
        for notice in _rebuild(request, key, force) if notices is None else notices:
            print(f"warning: {notice}", file=sys.stderr)
    names = {"html": "index.html", "pdf": "review.pdf"}
    made = " and ".join(str(request.out / names[kind]) for kind in request.formats)
    print(f"{outcome}: {made}", file=sys.stderr)
