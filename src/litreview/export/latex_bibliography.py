"""The .bib that exported tables cite: only what a reference list prints, safe for pdflatex."""

import re
from functools import lru_cache

import pandas as pd

from litreview.export.citations import REMEMBERED_PAPERS, citation_keys
from litreview.export.latex import latex_text
from litreview.export.latex_characters import escape, fallbacks
from litreview.export.references import ORGANISATION, reference_type

_PRINTED = ("title", "venue", "year", "volume", "number", "pages", "publisher", "doi", "url")


def bibliography(papers: pd.DataFrame) -> str:
    """One entry per paper, in the order of the keys. Abstracts and private notes stay out."""
    printed = papers.filter([*_PRINTED, "type"]).astype(object).fillna("").to_dict("list")
    titles = zip(printed["title"], papers["abstract"].tolist(), strict=True)
    printed["title"] = [
        str(title).strip() or f"[Untitled: {' '.join(abstract.split()[:8])} …]"
        for title, abstract in titles
    ]
    cells = (tuple(zip(printed, row, strict=True)) for row in zip(*printed.values(), strict=True))
    rows = zip(citation_keys(papers).tolist(), cells, map(tuple, papers["authors"]), strict=True)
    entries = "\n".join(_entry(*row) for row in sorted(rows, key=lambda row: row[0]))
    preamble = fallbacks(entries).replace("\n", " ")
    return f"@preamble{{{{{preamble}}}}}\n\n{entries}" if preamble else entries


@lru_cache(maxsize=REMEMBERED_PAPERS)
def _entry(key: str, cells: tuple[tuple[str, object], ...], authors: tuple[str, ...]) -> str:
    paper = {name: str(value).strip() for name, value in cells}
    kind, _, venue_field, _ = reference_type(paper)
    title = latex_text(paper["title"])
    fields = {
        "author": " and ".join(map(_name, authors)),
        # The inner braces keep capitals, unless a command comes first in them.
        "title": f"{{{{}}{title}}}" if title.startswith("\\") else f"{{{title}}}",
        venue_field: latex_text(paper.get("venue", "")),
        **{name: escape(paper.get(name, "")) for name in ("year", "volume", "number", "publisher")},
        "pages": re.sub("-+", "--", escape(paper.get("pages", ""))),
        **{name: _link(paper.get(name, "")) for name in ("doi", "url")},
        # Styles sort by this when there is no author.
        "key": "" if authors else key,
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}\n"


def _name(name: str) -> str:
    """BibTeX splits names at commas and at "and", and would cut a letter beyond ASCII in two."""
    spelt = re.sub(r"[^\0-\x7f]", r"{\\relax \g<0>}", escape(name))
    whole = ORGANISATION.search(name) or re.search(r"(?i)\band\b|,\s*$|,.*,.*,", name)
    return f"{{{spelt}}}" if whole else spelt


def _link(link: str) -> str:
    """Styles print links verbatim, so signs that LaTeX would obey are percent-encoded."""
    return re.sub(r"[^!-~]|[{}\\^$]", lambda m: "".join(f"%{b:02X}" for b in m[0].encode()), link)
