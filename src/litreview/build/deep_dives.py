"""What a deep dive depends on, so that a rebuild can skip the areas that an edit did not touch.

This is known only for the notebook's code as it comes with litreview. With a cell added or
changed, which may read anything, every deep dive runs.
"""

import json
from pathlib import Path

import pandas as pd

from litreview.workspace.cache import key_of
from litreview.workspace.review import Review

# When area.ipynb changes, check the two lists below against it before you update this.
KNOWN_CODE = "31928d58d5a94235b9c06fff"
_UNSEEN_FROM_OTHER_AREAS = ["notes", "tags", "reason"]
_FACTS_SEEN_FROM_OTHER_AREAS = ["technique", "kind"]


def code_in(notebook: Path) -> str:
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    return key_of(["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"])


def _key(*tables: pd.DataFrame) -> str:
    return key_of([key_of(column.tolist()) for table in tables for _, column in table.items()])


def area_keys(review: Review, notebook: Path) -> dict[str, str]:
    """For each area, a key for all that the notebook reads of the papers and their facts."""
    if code_in(notebook) != KNOWN_CODE:
        return {}
    # A fact's other columns follow from these and from the paper's text.
    papers, facts = review.everything, review.facts[["paper_id", "field", "value", "reviewer"]]
    common = _key(
        papers.drop(columns=_UNSEEN_FROM_OTHER_AREAS),
        facts[facts["field"].isin(_FACTS_SEEN_FROM_OTHER_AREAS)],
    )
    keys = {}
    for area, own in papers.groupby("area"):
        own_key = _key(
            own[_UNSEEN_FROM_OTHER_AREAS], facts[facts["paper_id"].isin(own["paper_id"])]
        )
        keys[str(area)] = key_of(common, own_key, review.topic_terms, review.area_terms)
    return keys
