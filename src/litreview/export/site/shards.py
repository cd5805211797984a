"""Every paper's card and comparison row, and what each depends on."""

from collections.abc import Sequence
from typing import Any

from litreview.export.site.linking import for_site
from litreview.show import comparison
from litreview.show.cards import Cards
from litreview.show.html import table_row
from litreview.workspace.cache import key_of
from litreview.workspace.page_names import area_pages
from litreview.workspace.review import Review


class Shards:
    """Draws the papers of one shard at a time, so that a rebuild can skip the other shards."""

    def __init__(self, review: Review) -> None:
        self._review, self._pages = review, area_pages(review.areas)
        self._cards = Cards(review, review.everything)
        self.columns = comparison.shown_columns(comparison.compare(review))
        ids = review.everything["paper_id"].tolist()
        self._paper_keys = {paper_id: key_of(review.paper(paper_id)) for paper_id in ids}

    def inputs(self, ids: Sequence[str]) -> list[Any]:
        return [self.columns, self._pages, *map(self._inputs_of, ids)]

    def _inputs_of(self, paper_id: str) -> list[Any]:
        """A card names the nearest papers too, with their stars and unless they are excluded."""
        named = [paper_id, *self._review.paper(paper_id)["nearest"]]
        cells, record = self._cards.cells, self._review.replications.get(paper_id)
        items = [cells.items(paper_id, column) for column in cells.columns]
        return [[self._paper_keys[name] for name in named], items, repr(record)]

    def drawn(self, ids: Sequence[str]) -> list[list[str]]:
        return [
            [for_site(html, self._pages) for html in (str(self._cards.card(key)), self._row(key))]
            for key in ids
        ]

    def _row(self, paper_id: str) -> str:
        paper = self._cards.paper(paper_id)
        if paper["decision"] == "exclude":
            return ""
        return table_row(comparison.row_cells(self._review, self._cards.cells, paper, self.columns))
