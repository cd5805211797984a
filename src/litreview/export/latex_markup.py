"""Reads a paper's text as runs of plain text and safe formulas, each with its emphasis."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from litreview.export.latex_characters import ACCENTS, COMMANDS, SYMBOLS
from litreview.export.latex_math import safe_formula
from litreview.text import mask_math, math_spans, may_have_markup


class Run(NamedTuple):
    text: str
    styles: tuple[str, ...] = ()
    is_formula: bool = False


# The comparison and the outline quote the same sentences, each as Markdown and as LaTeX.
REMEMBERED_TEXTS = 50_000
_FORMULA = "\0"
_MARKUP = re.compile(
    r"(?P<formula>\0)\x01*"
    rf"|\\(?P<style>{'|'.join(COMMANDS['styles'])}) ?\{{"
    rf"|\{{\\(?P<switch>{'|'.join(COMMANDS['switches'])})\b ?"
    r"|\\href\{(?P<link>[^{}\0]*)\}\{"
    r"|\\textcolor\{\w+\}(?P<coloured>\{)"
    r"|\*\*(?P<bold>[^\s*](?:[^*]*[^\s*])?)\*\*"
    r"|(?<![\w*])\*(?P<italic>[^\W_](?:[^*]*[^\s*])?)\*(?![\w*])"
    r"""|\{\\['"`^~][A-Za-z]\}|\\['"`^~](?:\{[A-Za-z]\}|[A-Za-z])"""
    r"|\\(?P<command>[A-Za-z]+|[%&_#${} ])"
    r"|[{}]"
)
_STYLE_ALONE = re.compile(rf"\\(?:{'|'.join(COMMANDS['styles'])})\{{(?:[^\\{{}}$]|\\[%&_#])*\}}")
_MARK_OF = {accent: mark for mark, accent in ACCENTS.items()}


def runs(text: str) -> tuple[Run, ...]:
    """What the text says. Markup that is unknown or broken stays in it as plain text."""
    text = " ".join(text.replace("\0", " ").replace("\x01", " ").split())
    return _marked_up(text) if may_have_markup(text) else (Run(text),)


@lru_cache(maxsize=REMEMBERED_TEXTS)
def _marked_up(text: str) -> tuple[Run, ...]:
    merged, found = [], _runs(text, ())
    for (styles, is_formula), alike in groupby((r for r in found if r.text), lambda r: r[1:]):
        merged.append(
            Run((" " if is_formula else "").join(r.text for r in alike), styles, is_formula)
        )
    return tuple(merged)


def _runs(text: str, outer: tuple[str, ...]) -> list[Run]:
    formulas = {start: source for start, _, source in math_spans(text)}
    masked = "".join(
        _FORMULA if i in formulas else c for i, c in enumerate(mask_math(text, "\x01"))
    )
    found: list[Run] = []
    # Each open brace: the styles within it, and the text that its closing brace prints.
    opened = [(outer, "}")]
    position = 0
    for match in _MARKUP.finditer(masked):
        styles, kind, raw = opened[-1][0], match.lastgroup, text[slice(*match.span())]
        found.append(Run(text[position : match.start()], styles))
        position = match.end()
        if kind == "formula":
            found += _formula(formulas[match.start()], raw, styles)
        elif kind in ("bold", "italic"):
            style = "textbf" if kind == "bold" else "emph"
            found += _runs(text[slice(*match.span(kind))], _with(styles, style))
        elif kind == "style":
            opened.append((_with(styles, COMMANDS["styles"][match[kind]]), ""))
        elif kind == "switch":
            opened.append((_with(styles, COMMANDS["switches"][match[kind]][0]), ""))
        elif kind in ("link", "coloured"):
            opened.append((styles, f" ({match['link']})" if kind == "link" else ""))
        elif kind == "command":
            found.append(_command(match[kind], styles))
        elif raw == "{":
            opened.append((styles, "}"))
            found.append(Run(raw, styles))
        elif raw == "}":
            closing = opened.pop()[1] if len(opened) > 1 else raw
            found.append(Run(closing, opened[-1][0]))
        else:
            accent, letter = re.findall(r"[^\\{}]", raw)
            found.append(Run(unicodedata.normalize("NFC", letter + _MARK_OF[accent]), styles))
    return [*found, Run(text[position:], opened[-1][0])]


def _formula(source: str, raw: str, styles: tuple[str, ...]) -> list[Run]:
    # Authors write $\textbf{some words}$ for emphasis. A formula could not break across lines.
    if _STYLE_ALONE.fullmatch(source.strip()):
        return _runs(source, styles)
    formula = safe_formula(source)
    return [Run(formula or raw, styles, formula is not None)]


def _command(name: str, styles: tuple[str, ...]) -> Run:
    if not name.isalpha() or name in COMMANDS["characters"]:
        return Run(COMMANDS["characters"].get(name, name), styles)
    symbol = COMMANDS["aliases"].get(name, name)
    return Run(f"\\{symbol}", styles, True) if symbol in SYMBOLS else Run(f"\\{name}", styles)


def _with(styles: tuple[str, ...], style: str) -> tuple[str, ...]:
    return styles if style in (*styles, "text") else (*styles, style)
