"""Every paper's card and comparison row. A rebuild draws only those that may have changed."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec

from litreview.export.draft import Draft
from litreview.export.site.linking import for_site
from litreview.export.site.scripts import items_in, script_file, write_script
from litreview.show import comparison
from litreview.show.cards import Cards
from litreview.show.html import table_row
from litreview.workspace.cache import code_key, key_of
from litreview.workspace.page_names import area_pages
from litreview.workspace.review import Review


class Shards:
    def __init__(self, review: Review, draft: Draft) -> None:
        self._review, self._draft, self._pages = review, draft, area_pages(review.areas)
        self._cards = Cards(review, review.everything)
        self.columns = comparison.shown_columns(comparison.compare(review))
        self._common_key = key_of(code_key(), self.columns, sorted(self._pages.items()))
        ids = review.everything["paper_id"].tolist()
        self._paper_keys = {paper_id: key_of(review.paper(paper_id)) for paper_id in ids}
        self._nearest = dict(zip(ids, review.everything["nearest"].tolist(), strict=True))
        self._published = {
            key: (file, place)
            for file, keys in draft.reusable.items()
            for place, key in enumerate(keys)
        }
        self._items_in = lru_cache(maxsize=16)(lambda file: items_in(draft.published / file))

    def write(self, name: str, ids: Sequence[str]) -> None:
        keys = self._draft.keys[script_file(name)] = list(map(self._key, ids))
        write_script(self._draft.folder, name, list(map(self._entry, ids, keys)))

    def _key(self, paper_id: str) -> str:
        """A card names the nearest papers too, with their stars and unless they are excluded."""
        named = [paper_id, *self._nearest[paper_id]]
        cells, record = self._cards.cells, self._review.replications.get(paper_id)
        items = [cells.items(paper_id, column) for column in cells.columns]
        return key_of(self._common_key, [self._paper_keys[name] for name in named], items, record)

    def _entry(self, paper_id: str, key: str) -> msgspec.Raw | list[str]:
        if key in self._published:
            file, place = self._published[key]
            return self._items_in(file)[place]
        drawn = str(self._cards.card(paper_id)), self._row(paper_id)
        return [for_site(html, self._pages) for html in drawn]

    def _row(self, paper_id: str) -> str:
        paper = self._cards.paper(paper_id)
        if paper["decision"] == "exclude":
            return ""
        return table_row(comparison.row_cells(self._review, self._cards.cells, paper, self.columns))
