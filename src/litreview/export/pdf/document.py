"""Assembles the PDF: title page, contents, chapters, what is left out, and the bibliography."""

import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from markupsafe import Markup

from litreview import __version__
from litreview.export.chapters import Chapter
from litreview.export.draft import Draft
from litreview.export.naming import review_title
from litreview.export.pdf.checks import missing_glyphs, with_typst_formulas
from litreview.export.pdf.tools import compile_pdf, pandoc
from litreview.show.html import heading, joined, plural, say
from litreview.show.intake import summary
from litreview.show.links import Paper, byline, paper_address, web_link
from litreview.show.printing import AREAS_PRINTED, PRINTED_IN_FULL
from litreview.show.prose import plain_text, rich_text
from litreview.workspace.cache import code_key, key_of, remembered
from litreview.workspace.page_names import area_pages
from litreview.workspace.review import Review

_HERE = Path(__file__).parent
_CHAPTER_END = "<!-- end of chapter -->"
_PAPER_LINK = re.compile(r'<a data-paper="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
# A section's first short paragraph stays on one page with what it introduces.
_OPENING = re.compile(
    r'(</h2>\s*)(<p>[^<]{1,300}</p>|<div class="caption"><p>.*?</p></div>)(?=\s*<(?:div|p)\b)'
)
# A card or a row stays on one page unless it has more characters than a page can take.
_LONGEST_CARD, _LONGEST_CELL = 4000, 900


def _sort_key(paper: Paper) -> tuple[str, str]:
    first = paper["authors"][0] if paper["authors"] else paper["display_title"]
    family = first.split(",")[0] if "," in first or not paper["authors"] else first.split()[-1]
    return family.casefold(), paper["display_title"].casefold()


def _reference(paper: Paper, number: int) -> Markup:
    address = paper_address(paper)
    place = byline({**paper, "authors": []})
    parts = [
        byline({**paper, "venue": "", "year": None}, most=4).rstrip("."),
        Markup("<em>{}</em>").format(rich_text(paper["display_title"].rstrip(".")))
        + ("" if paper["title"] else " (stand-in title)"),
        place or ("" if paper["authors"] else paper["source"]),
        address and web_link(address, paper["doi"] or address.split("/")[2]),
    ]
    text = joined(filter(None, parts), ". ")
    return Markup('<p><span data-entry="{}">{}.</span></p>').format(number, text)


def _with_bibliography(review: Review, html: str) -> str:
    ids = {unescape(paper_id) for paper_id, _ in _PAPER_LINK.findall(html)}
    cited = sorted(map(review.paper, sorted(ids)), key=_sort_key)
    numbers = {paper["paper_id"]: number for number, paper in enumerate(cited, start=1)}
    html = _PAPER_LINK.sub(
        lambda link: f'<span data-reference="{numbers[unescape(link[1])]}">{link[2]}</span>', html
    )
    entries = "".join(_reference(paper, number) for number, paper in enumerate(cited, start=1))
    return f'{html}<h1>Bibliography</h1><div class="references">{entries}</div>'


def _left_out(review: Review, skipped_areas: list[str]) -> str:
    if len(review.papers) <= PRINTED_IN_FULL and not skipped_areas:
        return ""
    text = heading("What this summary leaves out", 1) + say(
        f"The pile has {plural(len(review.papers), 'paper')}. Each table and each set of cards "
        "here shows only the first few and says so, and the bibliography lists only the papers "
        "that these pages name. The site has every paper's card and comparison row; the folder "
        "tables/ has them as spreadsheets."
    )
    if skipped_areas:
        names = ", ".join(skipped_areas)
        text += say(f"Only the site has a deep dive for these smaller areas: {names}.")
    return str(text.markup)


def _laid_out(html: str) -> str:
    """Lets what is too long for a page break, and shades the cells of a matrix."""

    def card(match: re.Match[str]) -> str:
        long = len(Markup(match[0]).striptags()) > _LONGEST_CARD
        return match[0].replace('"card"', '"long-card"', 1) if long else match[0]

    def row(match: re.Match[str]) -> str:
        texts = (re.sub(r"<[^>]*>", "", cell) for cell in match[0].split("</td>"))
        long = max(map(len, texts)) > _LONGEST_CELL
        return match[0].replace("<td", '<td typst:breakable="true"') if long else match[0]

    html = re.sub(r'<div class="card">.*?</div>\n</div>', card, html, flags=re.DOTALL)
    html = re.sub(r'(<p>.*</p>)\s*(?=<div class="figure")', r'<div class="lead">\1</div>', html)
    html = _OPENING.sub(r'\1<div class="lead">\2</div>', html)
    html = re.sub(r"<tr>.*?</tr>", row, html, flags=re.DOTALL)
    return re.sub(r'<td [^>]*data-shade="([\d.]+)"', _shaded, html)


def _shaded(cell: re.Match[str]) -> str:
    return f'{cell[0]} typst:fill="rgb(60, 125, 185, {float(cell[1]):.0%})"'


def _as_typst(html: str, cache: Path) -> str:
    """A chapter at a time: pandoc needs hundreds of times its input in memory."""

    def convert(number: int, chapter: str) -> str:
        options = "--from=html", f"--lua-filter={_HERE / 'structure.lua'}"
        key = key_of(code_key(), chapter)
        return remembered(cache, f"printed-{number}", key, lambda: pandoc(chapter, *options))

    with ThreadPoolExecutor(2) as threads:
        chapters = with_typst_formulas(html).split(_CHAPTER_END)
        return "\n".join(threads.map(convert, count(), chapters))


def _typeset(body: str, front: dict[str, str], figures: dict[str, bytes]) -> bytes:
    style = (_HERE / "style.typ").read_text(encoding="utf-8")
    source = f'{style}\n#show: review.with(..json("front.json"))\n{body}'
    files = {"review.typ": source.encode(), "front.json": json.dumps(front).encode()}
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "figures").mkdir()
        for file, content in (files | figures).items():
            (folder / file).write_bytes(content)
        return compile_pdf(folder / "review.typ")


def write_pdf(review: Review, chapters: Sequence[Chapter], draft: Draft) -> None:
    pages, present = area_pages(review.areas), {chapter.name for chapter in chapters}
    rendered = [area for area in review.areas if pages[area] in present]
    skipped = rendered[AREAS_PRINTED:] if len(review.papers) > PRINTED_IN_FULL else []
    printed = [chapter for chapter in chapters if chapter.name not in map(pages.get, skipped)]
    html = "".join(chapter.printed + _CHAPTER_END for chapter in printed)
    html += _left_out(review, skipped)
    missing = missing_glyphs(html)
    html = _with_bibliography(review, _laid_out(html))
    front = {
        "title": review_title(review),
        "summary": plain_text(summary(review).markup.partition(Markup("</p>"))[0].striptags()),
        "credit": f"Made with litreview {__version__} from titles and abstracts, "
        "which remain their authors' work.",
    }
    # A figure is named after its content, so the HTML stands for the figures too.
    if not draft.take_over(["review.pdf"], [html, front, missing]):
        figures = {name: data for chapter in printed for name, data in chapter.figures.items()}
        body = _as_typst(html, draft.published / "cache")
        (draft.folder / "review.pdf").write_bytes(_typeset(body, front, figures))
