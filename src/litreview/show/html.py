"""The building blocks of a cell's output. Strings are escaped; only `Markup` passes as HTML."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup, escape

from litreview.show.prose import rich_text

__all__ = ["Cell", "Html", "heading", "notice", "plural", "rich_text", "say", "table"]

# JupyterLab drops <style> from notebooks that it does not trust, so what matters is inline.
# The site and the PDF remove these and use their own style sheets.
LEFT = Markup(' style="text-align:left;vertical-align:top"')
QUIET = Markup(' style="opacity:.7"')
BOXED = Markup(' style="border-left:3px solid #8aa4bd;padding:.1em 1em;margin:1em 0"')
# Squeezed into a notebook's width, many columns of sentences would hold two words to a line.
SCROLLING = Markup(' style="overflow:auto;max-height:52em"')
SPREAD = Markup(' style="table-layout:fixed;width:100%;min-width:116em;word-wrap:break-word"')
LAB_STYLES = (LEFT, QUIET, BOXED, SCROLLING, SPREAD)
_CROWDED_ABOVE = 80


class Html:
    """A cell's output. `printed` is a shorter form for the PDF, where one is needed."""

    def __init__(self, markup: str, printed: str | None = None) -> None:
        self.markup = Markup(markup)
        self.printed = self.markup if printed is None else Markup(printed)

    def __add__(self, other: "Html | None") -> "Html":
        if other is None:
            return self
        return Html(self.markup + other.markup, self.printed + other.printed)

    def __html__(self) -> str:
        return str(self.markup)

    def __repr__(self) -> str:
        words = Markup(re.sub(r"</(?:p|t[dh]|li|h\d)>", " ", self.markup[:4000])).striptags()
        return words if len(words) <= 400 else words[:400].rsplit(" ", 1)[0] + " …"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        ours = {} if self.printed == self.markup else {"printed": str(self.printed)}
        return {"text/html": str(self.markup)}, {"litreview": ours}


def fill(template: str, *values: object) -> Markup:
    """Like `Markup.format`, which is too slow for a conference's worth of cells."""
    escaped = [value if type(value) is Markup else escape(value) for value in values]
    return Markup(template.format(*escaped))


def inline(value: object) -> Markup:
    """Any value as HTML for use inside a paragraph or a table cell."""
    if isinstance(value, Markup):
        return value
    if hasattr(value, "__html__"):
        return Markup(value)
    return rich_text(f"{value:,}" if isinstance(value, int) else str(value))


def joined(values: Iterable[object], separator: str = ", ") -> Markup:
    return Markup(str(separator).join(map(inline, values)))


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def quiet(*parts: object) -> Markup:
    return fill('<span class="quiet"{}>{}</span>', QUIET, joined(parts, ""))


def say(*parts: object) -> Html:
    """A paragraph. Use it for sentences with computed numbers."""
    return Html(fill("<p>{}</p>", joined(parts, "")))


def caption(*parts: object) -> Html:
    """A small paragraph on how to read what is above it."""
    return Html(fill('<div class="caption"{}><p>{}</p></div>', QUIET, joined(parts, "")))


def notice(*parts: object) -> Html:
    """A paragraph that the reader should not miss."""
    return Html(fill('<div class="notice"{}><p>{}</p></div>', BOXED, joined(parts, "")))


def heading(text: str, level: int = 2) -> Html:
    """A heading whose words, or whose presence, depend on the data."""
    return Html(fill("<h{0}>{1}</h{0}>", level, inline(text)))


@dataclass(frozen=True)
class Cell:
    """A table cell that is a figure, and so is set flush right; `shade` runs from 0 to 1."""

    value: object
    shade: float = 0.0


def _cell(value: object, tag: str, numeric: bool) -> str:
    shading = ""
    if isinstance(value, Cell):
        if value.shade > 0:
            strength = f"{0.55 * value.shade:.2f}"
            shading = f' data-shade="{strength}" style="background:rgba(60,125,185,{strength})"'
        value = value.value
    attributes = f' class="number" align="right"{shading}' if numeric else LEFT
    return f"<{tag}{attributes}>{inline(value)}</{tag}>"


def table_row(values: Sequence[object]) -> str:
    cells = (_cell(value, "td", isinstance(value, Cell | int | float)) for value in values)
    return f"<tr>{''.join(cells)}</tr>"


def table(
    header: Sequence[object],
    rows: Iterable[Sequence[object]],
    *,
    widths: Sequence[float] = (),
    kind: str = "",
) -> Html:
    """A table. `widths` are relative; the site and the PDF lay each `kind` out their own way."""
    body = list(rows)
    numeric = [isinstance(value, Cell | int | float) for value in (body[0] if body else header)]
    head = "".join(_cell(name, "th", flag) for name, flag in zip(header, numeric, strict=True))
    columns = "".join(f'<col style="width:{100 * share / sum(widths):.1f}%">' for share in widths)
    is_crowded = "wide" in kind and sum(widths) > _CROWDED_ABOVE
    frame, inside = (SCROLLING, SPREAD) if is_crowded else ("", "")
    return Html(
        f'<div class="{f"table {kind}".strip()}"{frame}><table{inside}>'
        + (f"<colgroup>{columns}</colgroup>" if columns else "")
        + f"<thead><tr>{head}</tr></thead><tbody>\n"
        + "\n".join(map(table_row, body))
        + "</tbody></table></div>"
    )
