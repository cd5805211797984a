"""An analysed pile of papers with the reviewer's work applied: what every notebook starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from litreview.schema import InputError, InputWarning, unknown_choice
from litreview.workspace.folders import Workspace
from litreview.workspace.lookup import papers_named
from litreview.workspace.page_names import area_pages

if TYPE_CHECKING:
    from litreview.notes import Work
    from litreview.replications.record import Record


@dataclass(frozen=True)
class Intake:
    """What the files held, before duplicates were merged."""

    records: int
    sources: dict[str, int]
    warnings: list[InputWarning]
    uncertain: pd.DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class Review:
    """`papers` and `facts` are tables; `everything` also has the excluded and unselected papers."""

    papers: pd.DataFrame
    everything: pd.DataFrame
    facts: pd.DataFrame
    intake: Intake
    work: "Work"
    workspace: Workspace
    outputs: Path
    scheme: str
    topic_terms: dict[str, list[str]]
    area_terms: dict[str, list[str]]
    selection: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Review of {len(self.papers):,} papers in {len(self.areas)} areas>"

    @cached_property
    def areas(self) -> list[str]:
        """The areas that have papers, largest first."""
        sizes = self.papers["area"].value_counts()
        return sorted(sizes.index, key=lambda name: (-sizes[name], name))

    @cached_property
    def whole(self) -> Self:
        """The review that this one was selected from."""
        kept = self.everything[self.everything["decision"] != "exclude"]
        return replace(self, papers=kept, selection={}) if self.selection else self

    @cached_property
    def replications(self) -> dict[str, "Record"]:
        """The recorded replication of each of these papers that has one, by paper_id."""
        from litreview.replications.catalog import recorded_for

        if not self.selection:
            return recorded_for(self.papers, self.workspace.replications)
        chosen = set(self.papers["paper_id"].tolist())
        return {key: record for key, record in self.whole.replications.items() if key in chosen}

    @property
    def name(self) -> str:
        """A file name for this selection, such as "area-theory"."""
        area = self.selection.get("area")
        return area_pages(self.whole.areas)[area] if area else "papers"

    @property
    def tables(self) -> Path:
        return self.outputs / "tables"

    @cached_property
    def _columns(self) -> dict[str, list[Any]]:
        return {name: self.everything[name].tolist() for name in self.everything}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {paper_id: row for row, paper_id in enumerate(self._columns["paper_id"])}

    def paper(self, paper_id: str) -> dict[str, Any]:
        """One paper's columns."""
        row = self._positions[paper_id]
        return {name: values[row] for name, values in self._columns.items()}

    def in_area(self, area: str | None) -> Self:
        """The papers of one area; None means the largest."""
        by_folded = {name.casefold(): name for name in self.areas}
        name = self.areas[0] if area is None else by_folded.get(str(area).strip().casefold())
        if name is None:
            raise unknown_choice("parameter area", "area", area, self.areas)
        return self._narrowed(self.papers[self.papers["area"] == name], area=name)

    def select(
        self, area: str | None = None, query: str | None = None, papers: Sequence[str] | None = None
    ) -> Self:
        """The papers that meet every given condition. `papers` holds ids, DOIs or titles."""
        chosen = self.in_area(area) if area else self
        if papers:
            wanted = [papers] if isinstance(papers, str) else papers
            ids = list(dict.fromkeys(self.whole._identify(str(name)) for name in wanted))
            table = chosen.papers.set_index("paper_id", drop=False).rename_axis(None)
            listed = table.loc[[name for name in ids if name in table.index]]
            chosen = chosen._narrowed(listed.reset_index(drop=True), papers=" ".join(ids))
        if query:
            from litreview.analysis.search import search

            chosen = chosen._narrowed(search(chosen.papers, str(query)), query=str(query))
        return chosen

    def typical_first(self) -> Self:
        """The same papers, with the most typical of each topic first; a chosen order is kept."""
        from litreview.analysis.reading import typical_first

        ordered = self.selection.keys() & {"query", "papers"}
        return self if ordered else self._narrowed(typical_first(self.papers))

    def _narrowed(self, papers: pd.DataFrame, /, **selection: str) -> Self:
        return replace(self, papers=papers, selection=self.selection | selection)

    def _identify(self, name: str) -> str:
        found = papers_named(self.papers, name)
        if len(found) == 1:
            return next(iter(found))
        if not found and len(self.papers) < len(self.everything):
            replace(self, papers=self.everything)._identify(name)
            cause = f'"{name}" was excluded in screening'
            raise InputError("parameter papers", cause, "Include it again, or leave it out here.")
        examples = "; ".join(list(found.values())[:3])
        cause = f'"{name}" fits {len(found)} papers' + (f" ({examples})" if examples else "")
        raise InputError("parameter papers", cause, "Give a paper's id, DOI or more of its title.")
