"""What a deep dive depends on, so that a rebuild can skip the areas that an edit did not touch.

This is known only for the notebook's code as it comes with litreview. With a cell added or
changed, which may read anything, every deep dive runs.
"""

import json
from functools import cached_property
from pathlib import Path

import pandas as pd

from litreview.show.counts import distinctive
from litreview.show.reading import visitors
from litreview.workspace.cache import key_of
from litreview.workspace.review import Review

# When area.ipynb changes, check the two lists below against it before you update this.
KNOWN_CODE = "31928d58d5a94235b9c06fff"
_LOCAL_COLUMNS = [
    *("notes", "tags", "reason"),
    *("area", "subarea", "second_area", "area_source", "area_confidence", "area_doubtful"),
]
_LOOKING_AT_OTHER_AREAS = (distinctive, visitors)


def code_in(notebook: Path) -> str:
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    return key_of(["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"])


def _key(*tables: pd.DataFrame) -> str:
    return key_of([key_of(column.tolist()) for table in tables for _, column in table.items()])


class DeepDives:
    def __init__(self, review: Review, notebook: Path) -> None:
        self._review, self._is_known = review, code_in(notebook) == KNOWN_CODE

    @cached_property
    def _common_key(self) -> str:
        """Any deep dive may name any paper, with its title and star."""
        review = self._review
        names = sorted(review.areas), review.topic_terms, review.area_terms
        return key_of(names, _key(review.everything.drop(columns=_LOCAL_COLUMNS)))

    def key(self, area: str) -> str | None:
        """A key for all that the notebook reads of the papers and their facts, if that is known."""
        if not self._is_known:
            return None
        own = self._review.in_area(area)
        facts = own.facts[own.facts["paper_id"].isin(own.papers["paper_id"])]
        # A fact's other columns follow from these and from the paper's text.
        facts = facts[["paper_id", "field", "value", "reviewer"]]
        own_key = _key(own.papers[["paper_id", *_LOCAL_COLUMNS]], facts)
        sections = [section(own).markup for section in _LOOKING_AT_OTHER_AREAS]
        return key_of(self._common_key, own_key, sections)
