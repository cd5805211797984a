"""Links that work in a notebook as they are, and that the site points at its own pages."""

import re
from collections.abc import Mapping
from textwrap import shorten
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from markupsafe import Markup

from litreview.show.html import fill, inline, quiet
from litreview.show.prose import rich_text
from litreview.text import doi_address

if TYPE_CHECKING:
    from litreview.replications.record import Record

Paper = Mapping[str, Any]


def web_address(text: str) -> str:
    """The address if a browser may safely follow it, else ""."""
    text = text.strip()
    if re.match(r"(?:[\w-]+\.)+[a-z]{2,}(?:/|$)", text):
        text = f"https://{text}"
    return text if re.match(r"https?://\S+$", text, re.IGNORECASE) else ""


def web_link(address: str, label: object) -> Markup:
    safe = web_address(address)
    return fill('<a href="{}">{}</a>', safe, inline(label)) if safe else inline(label)


def paper_address(paper: Paper) -> str:
    return web_address(paper["url"]) or doi_address(paper["doi"])


def title_link(paper: Paper) -> Markup:
    """The title, which leads to the publisher's page here and to the paper's card on the site."""
    address = paper_address(paper)
    link = fill(
        '<a data-paper="{}"{}>{}</a>',
        paper["paper_id"],
        fill(' href="{}"', address) if address else "",
        rich_text(paper["display_title"]),
    )
    star = " ★" if paper["starred"] else ""
    return link + star + ("" if paper["title"] else quiet(" (stand-in title)"))


def source_link(paper_id: str, sentence: int, label: object, source: str) -> Markup:
    """Leads to a sentence of the abstract, counted from 1; 0 is the title."""
    template = '<a data-source="{}/{}" title="{}">{}</a>'
    return fill(template, paper_id, sentence, source, inline(label))


def papers_link(label: object, **conditions: object) -> Markup:
    """Leads to the papers that meet the conditions, which are facets of the site's list."""
    return fill('<a data-papers="{}">{}</a>', urlencode(conditions), inline(label))


def area_link(area: str) -> Markup:
    return fill('<a data-area="{}">{}</a>', area, inline(area))


def byline(paper: Paper, most: int = 12) -> str:
    """Authors, venue and year, as far as they are known. With one author, a long venue is cut."""
    authors = paper["authors"]
    names = "; ".join(authors[:most]) if any("," in name for name in authors) else ""
    names = (names or ", ".join(authors[:most])) + (" et al." if len(authors) > most else "")
    year = str(paper["year"]) if isinstance(paper["year"], int) else ""
    venue = paper["venue"] if most > 1 else shorten(paper["venue"], 48, placeholder=" …")
    place = venue if year in venue else f"{venue} {year}".strip()
    return " · ".join(filter(None, [names, place]))


def replication_link(record: "Record") -> Markup:
    verdict = str(record.verdict).capitalize()
    link = fill('<a href="replication-{}.html">{}</a>', record.slug, verdict)
    return link + ". " + inline(record.measured) + quiet(f" ({record.fidelity})")
