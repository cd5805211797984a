"""A paper's text and tables as Markdown that reads the same in pandoc and on code hosts."""

import re
from functools import lru_cache
from itertools import groupby

from litreview.export.latex_markup import REMEMBERED_TEXTS, Run, runs
from litreview.export.manuscript_tables import Cell, Table

_LINK_OR_SPECIAL = re.compile(
    r"(?=[h\\`*_\[\]|$@#~^{}&<>])"  # lets the search skip ahead
    r"(?:(?P<link>(?a:https?://[\w\-./~:?=&%#+]*[\w/]))|[^h&]|&(?=#?\w+;))"
)
# A backslash does not escape these in every dialect; an entity does.
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# Where formulas are not typeset, these would split a cell or begin a tag or a link.
_IN_FORMULA = {"\\|": r"\Vert ", "|": r"\vert ", "<": "< ", "](": "] ("}


@lru_cache(maxsize=REMEMBERED_TEXTS)
def markdown_text(text: str) -> str:
    """Text stays text; bold, italics and sound formulas stay as they are."""
    written = ""
    for stars, alike in groupby(runs(text), _stars):
        piece = ""
        for run in alike:
            piece = _joined(piece, _formula(run.text) if run.is_formula else _plain(run.text))
        if stars and piece.strip():
            piece = piece.replace(piece.strip(), f"{stars}{piece.strip()}{stars}", 1)
        written = _joined(written, piece)
    return written


def markdown_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return "<br>".join(map(markdown_text, cell.split("\n")))
    return "; ".join(f"{markdown_text(text)} [@{key}]".strip() for text, key in cell)


def markdown_table(table: Table) -> str:
    lines = [
        list(map(markdown_text, table.header)),
        ["---"] * len(table.header),
        *(list(map(markdown_cell, row)) for row in table.rows),
    ]
    grid = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"# {markdown_text(table.title)}\n\n{markdown_text(table.note)}\n\n{grid}"


def markdown_file(body: str, bibliography: str) -> str:
    """With the header from which pandoc and Quarto learn where the cited papers are."""
    return f"---\nbibliography: {bibliography}.bib\n---\n\n{body}"


def _stars(run: Run) -> str:
    return "**" * ("textbf" in run.styles) + "*" * bool({"emph", "textit"} & set(run.styles))


def _joined(before: str, after: str) -> str:
    """A closing dollar before a digit closes nothing in pandoc, so a comment parts them."""
    closes = before.endswith("$") and not before.endswith("\\$")
    return f"{before}<!-- -->{after}" if closes and re.match(r"[\d$]", after) else before + after


def _formula(latex: str) -> str:
    safe = re.sub(r"\\\||[|<]|\]\(", lambda match: _IN_FORMULA[match[0]], latex)
    return f"${safe.strip()}$"


def _plain(text: str) -> str:
    return _LINK_OR_SPECIAL.sub(_guarded, text)


def _guarded(match: re.Match[str]) -> str:
    return f"<{match[0]}>" if match["link"] else _ENTITIES.get(match[0], f"\\{match[0]}")
