"""A paper's text as HTML: escaped, with its emphasis and formulas, and nothing else obeyed."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup, escape

from litreview.show.formulas import mathml, standard_latex
from litreview.text import mask_math, math_spans, may_have_markup

_TAGS = {
    **dict.fromkeys(("emph", "textit", "textsl", "em", "it", "itshape"), "em"),
    **dict.fromkeys(("textbf", "bf", "bfseries"), "strong"),
    **dict.fromkeys(("texttt", "tt"), "code"),
    **dict.fromkeys(("underline", "ul", "uline"), "u"),
    **dict.fromkeys(("textsc", "sc", "textsf", "textrm", "text", "mbox", "url"), ""),
    "textsuperscript": "sup",
    "textsubscript": "sub",
}
_NAMES = "|".join(_TAGS)
_GROUP = re.compile(rf"\\({_NAMES}) ?\{{|\{{\\({_NAMES})(?![A-Za-z{{]) ?|\\href\{{[^{{}}]*\}}\{{")
_STARS = re.compile(r"(\*{2,3})(?=[^\s*])([^*]{1,400}?)(?<=\S)\1")
_ONE_STAR = re.compile(r"(?<![\w*])(\*)(?=[^\W_])([^*]{1,200}?)(?<=\S)\*(?![\w*])")
_DELIMITER = re.compile(r"\$|\\(?=[(\[]|begin)")
_ESCAPE = re.compile(r"\\(?=[%&_#$])")


class _Run(NamedTuple):
    """A stretch of text that is wrapped in a tag, or else replaced by `html`."""

    start: int
    end: int
    tag: str = ""
    html: str | None = None


def _closing_brace(text: str, start: int) -> int | None:
    depth = 1
    for brace in re.finditer(r"(?<!\\)[{}]", text[start : start + 2000]):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return start + brace.start()
    return None


def _emphasis(masked: str) -> Iterator[_Run]:
    for match in _GROUP.finditer(masked):
        if (end := _closing_brace(masked, match.end())) is not None:
            yield _Run(*match.span(), html="")
            yield _Run(match.end(), end, _TAGS.get(match[1] or match[2], ""))
            yield _Run(end, end + 1, html="")
    for match in (*_STARS.finditer(masked), *_ONE_STAR.finditer(masked)):
        yield _Run(match.start(), match.start(2), html="")
        yield _Run(*match.span(2), "em" if match[1] == "*" else "strong")
        yield _Run(match.end(2), match.end(), html="")
    for match in _ESCAPE.finditer(masked):
        yield _Run(*match.span(), html="")


def _literal(text: str) -> str:
    # MathJax in JupyterLab does not pair delimiters that sit in different elements.
    escaped = str(escape(text))
    if "$" not in text and "\\" not in text:
        return escaped
    return _DELIMITER.sub(r"<span>\g<0></span>", escaped)


@lru_cache(maxsize=256)
def _runs(text: str) -> tuple[_Run, ...]:
    if not may_have_markup(text):
        return ()
    formulas = []
    for start, end, latex in math_spans(text):
        latex = standard_latex(latex)
        typeset = f'<span class="math">\\({escape(latex)}\\)</span>'
        html = typeset if latex and mathml(latex) else _literal(text[start:end])
        formulas.append(_Run(start, end, html=html))
    return (*formulas, *_emphasis(mask_math(text)))


def rich_text(
    text: str, marks: Iterable[tuple[int, int, str]] = (), within: tuple[int, int] | None = None
) -> Markup:
    """The text, or the part `within` it, with each (start, end, class) of `marks` highlighted."""
    first, last = within or (0, len(text))
    if not marks and not may_have_markup(text):
        return escape(text[first:last])
    runs = [run for run in _runs(text) if run.start < last and run.end > first]
    runs += [_Run(start, end, f'mark class="{escape(name)}"') for start, end, name in marks]
    if not runs:
        return Markup(_literal(text[first:last]))
    edges = {min(max(edge, first), last) for run in runs for edge in (run.start, run.end)}
    pieces = []
    for start, end in pairwise(sorted(edges | {first, last})):
        here = [run for run in runs if run.start <= start and end <= run.end]
        replaced = next((run for run in here if run.html is not None), None)
        if replaced is None:
            html = _literal(text[start:end])
        else:
            html = (replaced.html or "") if start == max(replaced.start, first) else ""
        for tag in (run.tag for run in here if run.tag and html):
            html = f"<{tag}>{html}</{tag.split()[0]}>"
        pieces.append(html)
    return Markup("".join(pieces))


def typeset(html: str) -> str:
    """Our HTML with its formulas as MathML, which a browser draws without a script."""

    def convert(match: re.Match[str]) -> str:
        return mathml(unescape(match[2]), bool(match[1])) or match[2]

    return FORMULA.sub(convert, html)


FORMULA = re.compile(r'<span class="math( display)?">\\[(\[](.*?)\\[)\]]</span>', re.DOTALL)


def plain_text(text: str) -> str:
    """The text without markup and with formulas as their characters: for labels and tooltips."""
    return Markup(typeset(rich_text(text))).striptags() if _runs(text) else text
