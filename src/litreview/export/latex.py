"""A paper's text as LaTeX, and the frame that lets a file compile alone or within a manuscript."""

import re
from functools import lru_cache

from litreview.export.latex_characters import escape, fallbacks
from litreview.export.latex_markup import REMEMBERED_TEXTS, runs

_PACKAGES = "amsmath,amssymb,array,booktabs,longtable,pdflscape"
_LONG_FORMULA = 40
_LINK = re.compile(r"((?:https?://|www\.)\S+|\b\w+\.(?:com|io|org|co)/\S+)")


@lru_cache(maxsize=REMEMBERED_TEXTS)
def latex_text(text: str) -> str:
    """Text stays text, emphasis and sound formulas stay as they are, and no command is obeyed."""
    written = []
    for run in runs(text):
        piece = _formula(run.text) if run.is_formula else _breakable(run.text)
        for style in run.styles:
            piece = f"\\{style}{{{piece}}}"
        written.append(piece)
    # Two formulas that touch would read as $$, which opens a display.
    return "{}".join(written) if "$$" in "".join(written) else "".join(written)


def latex_file(name: str, body: str, bibliography: str, entries: str) -> str:
    """A file that is a whole document when compiled, and only its body when it is input.

    `entries` is the bibliography's text: an author-year citation prints its characters here too.
    """
    return rf"""% To see it:  pdflatex {name}; bibtex {name}; pdflatex {name}; pdflatex {name}
% To use it:  \input{{{name}}}, with the packages below and {bibliography}.bib in your manuscript.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\litreviewend{{}}
\else
  \documentclass{{article}}
  \usepackage[margin=2cm]{{geometry}}
  \usepackage{{{_PACKAGES}}}
  \def\litreviewend{{\raggedright\bibliographystyle{{unsrt}}%
    \bibliography{{{bibliography}}}\end{{document}}}}
  \begin{{document}}
\fi
{fallbacks(body, entries)}
{body}

\litreviewend
"""


def _formula(latex: str) -> str:
    """TeX breaks a formula only at operators, which a long one may lack."""
    if len(latex) > _LONG_FORMULA:
        latex = re.sub(r"(?<!\\),", r",\\allowbreak{}", latex)
    return f"${latex}$"


def _breakable(text: str) -> str:
    """Escaped, with places to break in links and other words that are too long for a cell."""
    if "/" not in text and "_" not in text and "www." not in text:
        return escape(text)
    pieces = []
    for index, piece in enumerate(_LINK.split(text)):
        places = (
            r"(?<=[/._=?&-])(?=.)|(?<=[a-z])(?=[A-Z\d])" if index % 2 else r"(?<=\w[/_])(?=\w{3})"
        )
        pieces.append(r"\allowbreak{}".join(map(escape, re.split(places, piece))))
    return "".join(pieces)
