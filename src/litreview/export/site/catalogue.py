"""The data behind the site's list, cards and map.

An index holds what filtering needs. Cards and abstracts come in shards that load on demand,
so a page opens quickly however large the pile.
"""

from collections import defaultdict
from typing import Any

import pandas as pd
from tqdm import tqdm

from litreview.analysis.facets import FACETS, facet
from litreview.analysis.reading import typical_first
from litreview.export.draft import Draft
from litreview.export.site.scripts import write_script
from litreview.export.site.shards import Shards
from litreview.show.comparison import column_header
from litreview.show.prose import plain_text, rich_text, typeset
from litreview.workspace.review import Review

CARDS_PER_SHARD = 50
ABSTRACTS_PER_SHARD = 2000


def _facet_codes(review: Review) -> tuple[list[tuple[str, str]], dict[str, list[int]]]:
    codes: dict[tuple[str, str], int] = {}
    of_paper = defaultdict(list)
    for name in FACETS:
        values = facet(review.everything, review.facts, name)
        for paper_id, value in zip(values.index.tolist(), values.tolist(), strict=True):
            of_paper[paper_id].append(codes.setdefault((name, value), len(codes)))
    return list(codes), of_paper


def _index_row(paper: dict[str, Any], codes: list[int]) -> list[Any]:
    title = plain_text(paper["display_title"])
    marked_up = (
        typeset(rich_text(paper["display_title"])) if title != paper["display_title"] else ""
    )
    place = [round(paper[axis], 4) if pd.notna(paper[axis]) else None for axis in "xy"]
    return [paper["paper_id"], title, marked_up, "; ".join(paper["authors"]), codes, *place]


def _searched_text(paper: dict[str, Any]) -> str:
    notes = (note["text"] for note in paper["notes"])
    return " ".join([paper["abstract"], *paper["keywords"], *notes])


def write_catalogue(review: Review, draft: Draft) -> None:
    by_area = review.everything.groupby("area", sort=True)
    ids = [paper_id for _, papers in by_area for paper_id in typical_first(papers)["paper_id"]]
    shards, starts = Shards(review, draft), range(0, len(ids), CARDS_PER_SHARD)
    for number, start in enumerate(tqdm(starts, desc="Cards", unit="shard", delay=10, leave=False)):
        shards.write(f"cards-{number}", ids[start : start + CARDS_PER_SHARD])
    labels, codes = _facet_codes(review)
    index = []
    for number, start in enumerate(range(0, len(ids), ABSTRACTS_PER_SHARD)):
        papers = list(map(review.paper, ids[start : start + ABSTRACTS_PER_SHARD]))
        index += [_index_row(paper, codes[paper["paper_id"]]) for paper in papers]
        write_script(draft.folder, f"abstracts-{number}", list(map(_searched_text, papers)))
    contents = {
        "papers": index,
        "facets": labels,
        "columns": ["Paper", *map(column_header, shards.columns)],
        "cardsPerShard": CARDS_PER_SHARD,
        "abstractsPerShard": ABSTRACTS_PER_SHARD,
    }
    write_script(draft.folder, "index", contents)
