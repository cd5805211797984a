"""Sets a table with booktabs and longtable, so that it breaks across pages."""

import re
from functools import partial

from litreview.export.latex import latex_text
from litreview.export.manuscript_tables import Cell, Table, plain_cell
from litreview.text import mask_math, slug

# Roughly, in the table's type size: characters across a page, and lines that one row may take.
_LANDSCAPE, _PORTRAIT, _TALLEST = 170, 110, 36
_MOST_COLUMNS = 7
_CITATIONS_IN_A_ROW = 25

# longtable refuses two columns, so a two-column manuscript changes to one for the table.
_OPEN = r"""\csname if@twocolumn\endcsname\onecolumn\def\litreviewcolumns{\twocolumn}%
\else\def\litreviewcolumns{}\fi"""


def latex_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return r"\newline{}".join(map(latex_text, cell.split("\n")))
    return "; ".join(f"{latex_text(text)}~\\cite{{{key}}}".lstrip("~") for text, key in cell)


def latex_table(table: Table, name: str) -> str:
    landscape = len(table.header) > 4 and not table.is_matrix
    across = _LANDSCAPE if landscape else _PORTRAIT
    stacks = _stacks(table)
    shares = _shares(table, stacks, across)
    align = [r"\raggedright"] + [r"\centering" if table.is_matrix else r"\raggedright"] * len(
        shares
    )
    columns = "\n".join(
        rf"  >{{{side}\arraybackslash\hspace{{0pt}}}}p{{\dimexpr{share:.4f}\linewidth-2\tabcolsep}}"
        for side, share in zip(align, shares, strict=False)
    )
    labels = list(map(latex_text, table.header))
    names = [rf"\textbf{{{', '.join(labels[i] for i in stack)}}}" for stack in stacks]
    if table.is_matrix:
        names[1:] = [rf"\rotatebox{{90}}{{{name}}}" for name in names[1:]]
    head = rf"\toprule {' & '.join(names)} \\ \midrule"

    def stacked(row: list[Cell], stack: tuple[int, ...], share: float) -> str:
        filled = [i for i in stack if row[i]]
        limit = _limit([len(plain_cell(row[i])) for i in filled], int(share * across * _TALLEST))
        return r"\newline{}".join(
            rf"\emph{{{labels[i]}:}} " * (len(stack) > 1 and i > 0)
            + latex_cell(_shortened(row[i], limit))
            for i in filled
        )

    # A row that began with [ would be read as an option of the command before it.
    rows = "\n\\addlinespace\n".join(
        "{}" + " & ".join(map(partial(stacked, part), stacks, shares)) + r" \\"
        for row in table.rows
        for part in _parts(row)
    )
    title = latex_text(table.title)
    begin, end = ("\\begin{landscape}\n", "\n\\end{landscape}") if landscape else ("", "")
    # In one piece: each copy of a large pile's rows takes over 100 MB.
    return rf"""{_OPEN}
{begin}\begingroup\{"scriptsize" if landscape else "footnotesize"}
\setlength{{\tabcolsep}}{{3pt}}\setlength{{\LTcapwidth}}{{\linewidth}}
\begin{{longtable}}{{
{columns}}}
\caption[{{{title}}}]{{{title}. {latex_text(table.note)}}}\label{{tab:{slug(name)}}} \\
{head} \endfirsthead
{head} \endhead
\bottomrule \endfoot
{rows}
\end{{longtable}}
\endgroup{end}
\litreviewcolumns"""


def _stacks(table: Table) -> list[tuple[int, ...]]:
    """The printed columns. Side by side, a dozen would hold one word to a line."""
    shared = table.stacks if len(table.header) > _MOST_COLUMNS else ()
    stack_of = {index: stack for stack in shared for index in stack}
    return list(dict.fromkeys(stack_of.get(i, (i,)) for i in range(len(table.header))))


def _limit(lengths: list[int], room: int) -> int:
    """How long each text in one cell may be: the short ones leave their room to the long."""
    if sum(lengths) <= room:
        return room
    short = [length for length in lengths if length * len(lengths) <= room]
    return (room - sum(short)) // (len(lengths) - len(short))


def _shares(table: Table, stacks: list[tuple[int, ...]], across: int) -> list[float]:
    """Each column's share of the width: room for its longer words, and the rest by its text."""
    if table.is_matrix:
        mark = min(0.04, 0.6 / max(len(table.header) - 1, 1))
        return [0.39, *[mark] * (len(table.header) - 1)]
    least, bulk = [], []
    for stack in stacks:
        texts = [" ".join(plain_cell(row[i]) for i in stack) for row in table.rows[:500]]
        words = sorted(len(word) for word in re.findall(r"\w+", " ".join(texts))) or [0]
        heading = [len(word) for i in stack for word in table.header[i].split()]
        least.append(max(*heading, min(words[len(words) * 99 // 100], 13)) + 2)
        # A row is as tall as its longest cell, so the long texts count and not the average.
        lengths = sorted(map(len, texts)) or [0]
        bulk.append(1 + lengths[len(lengths) * 9 // 10])
    spare = max(across - sum(least), 0)
    widths = [low + spare * size / sum(bulk) for low, size in zip(least, bulk, strict=True)]
    return [0.995 * width / sum(widths) for width in widths]


def _parts(row: list[Cell]) -> list[list[Cell]]:
    """A row cannot break across pages, so a long list of citations at its end takes several."""
    *front, last = row
    if isinstance(last, str) or len(last) <= _CITATIONS_IN_A_ROW:
        return [row]
    blank: list[Cell] = [""] * len(front)
    return [
        [*(blank if first else front), last[first : first + _CITATIONS_IN_A_ROW]]
        for first in range(0, len(last), _CITATIONS_IN_A_ROW)
    ]


def _shortened(cell: Cell, limit: int) -> Cell:
    """A row cannot break across pages, so a cell taller than a page is cut, visibly."""
    if isinstance(cell, str):
        if len(cell) <= limit:
            return cell
        end = mask_math(cell).rfind(" ", 0, limit)
        return cell[: end if end > 0 else limit] + " […]"
    return [(str(_shortened(text, limit)), key) for text, key in cell]
