"""Which notebooks to run, and with which parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import papermill

from litreview.build.deep_dives import DeepDives
from litreview.build.request import ABOUT_THE_PILE, Request
from litreview.schema import InputError, unknown_choice
from litreview.workspace.cache import content_key, key_of
from litreview.workspace.page_names import area_pages

if TYPE_CHECKING:
    from litreview.workspace.review import Review


@dataclass(frozen=True)
class Job:
    """A job gives the same notebook and `tables` for the same key. Without one it always runs.

    The key is worked out on request, so that the first jobs need not wait for the others' keys.
    """

    name: str
    notebook: Path
    parameters: Mapping[str, Any]
    key: Callable[[], str | None] = lambda: None
    tables: tuple[str, ...] = ()

    @property
    def output(self) -> str:
        return f"notebooks/{self.name}.ipynb"


def _declared(notebook: Path) -> set[str]:
    try:
        return set(papermill.inspect_notebook(str(notebook)))
    except Exception as error:  # nbformat raises several unrelated kinds
        remedy = "Restore it, or delete it to use the one that comes with litreview."
        cause = f"is not a notebook ({str(error).splitlines()[0]})"
        raise InputError(str(notebook), cause, remedy) from error


def declared_parameters(request: Request) -> dict[str, set[str]]:
    """Each notebook's parameters. papermill would only warn about a misspelt one."""
    declared = {name: _declared(request.workspace.notebook(name)) for name in ABOUT_THE_PILE}
    for name, found in declared.items():
        if not found >= {"sources", "options"}:
            remedy = 'Keep `sources = []` and `options = {}` in the cell tagged "parameters".'
            raise InputError(str(request.workspace.notebook(name)), "lacks a parameter", remedy)
    valid = sorted(set().union(*declared.values()) - {"sources", "options"})
    for name in request.parameters:
        if name not in valid:
            raise unknown_choice("-p", "parameter", name, valid)
    return declared


def plan(request: Request, review: "Review", declared: Mapping[str, set[str]]) -> list[Job]:
    """The jobs in reading order. The parameter `area` limits the deep dives to that area."""

    def job(name: str, notebook: str, **own: Any) -> Job:
        given = {
            key: value for key, value in request.parameters.items() if key in declared[notebook]
        }
        return Job(name, request.workspace.notebook(notebook), request.opening() | given | own)

    pages, files_key = area_pages(review.areas), request.key(with_notes=False)
    deep_dives = DeepDives(review, request.workspace.notebook("area"))

    def deep_dive(area: str) -> Job:
        plain = job(pages[area], "area", area=area)

        def key() -> str | None:
            read = deep_dives.key(area)
            return read and key_of(read, plain.parameters, files_key)

        return replace(plain, key=key, tables=(f"tables/{plain.name}.csv",))

    area = request.parameters.get("area")
    areas = [review.in_area(area).selection["area"]] if area else review.areas
    jobs = [job("overview", "overview"), *map(deep_dive, areas)]
    jobs.append(job("compare", "compare"))
    slugs = sorted({record.slug for record in review.replications.values()})
    jobs += [job("claims", "claims")] if slugs else []
    notebook = request.workspace.notebook("replication")
    for slug in slugs:
        records = [folder / f"{slug}.json" for folder in request.workspace.replications]
        key = partial(content_key, [notebook, *records])
        jobs.append(Job(f"replication-{slug}", notebook, {"slug": slug}, key))
    return jobs
