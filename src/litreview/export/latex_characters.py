"""Spells any character so that pdflatex accepts it, whatever the font encoding."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

from pylatexenc.latexencode import get_builtin_uni2latex_dict

COMMANDS = tomllib.loads(files(__package__).joinpath("latex_commands.toml").read_text("utf-8"))
SYMBOLS = frozenset(f"{COMMANDS['symbols']} {COMMANDS['delimiters']}".split())

# Where pdflatex has no definition for a character, it prints the character's code.
_FALLBACK = (
    r"\providecommand{\litreviewchar}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else"
    r"\expandafter\gdef\csname u8:\detokenize{#1}\endcsname{{[U+#2]}\allowbreak}\fi}"
)

_NOT_PLAIN = re.compile(r"[^A-Za-z0-9 .,:;()-]")
_TEXT_SYMBOLS = frozenset(COMMANDS["text_symbols"].split())
_T1_SYMBOLS = frozenset(COMMANDS["t1_symbols"].split())
_ASCII = {
    **{sign: f"\\{sign}" for sign in "#$%&_"},
    "\\": r"\textbackslash{}",
    # BibTeX counts \{ as a brace.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "“": "``",
    "”": "''",
    "‘": "`",
    "’": "'",
    "–": "--",
    "—": "---",
    "…": r"{\ldots}",
    "‐": "-",
    "‑": "-",
}
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0331",
        "`'^~=u.\"rHvdcb",
        strict=True,
    )
)


def escape(text: str) -> str:
    """Plain text as LaTeX that prints it and does nothing else."""
    if not text.isascii():
        # Names that were converted from BibTeX have their accent on a dotless i.
        text = unicodedata.normalize("NFC", re.sub("ı(?=[\u0300-\u036f])", "i", text))
    if '"' in text:
        text = re.sub(r'(?<![^\s(\[])"(?=\w)', "“", text)
    return _NOT_PLAIN.sub(lambda match: _character(match[0]), text)


def fallbacks(*texts: str) -> str:
    """Definitions for what pdflatex's default font lacks: ą and þ, Cyrillic, Chinese, emoji."""
    left = sorted({sign for latex in texts for sign in re.findall(r"[^\0-\x7f]", latex)})
    has_ogonek = any("{\\k{" in latex for latex in texts)
    lines = [r"\ProvideTextCommandDefault{\k}{\UseTextAccent{T1}{\k}}"] * has_ogonek
    for name in sorted(_T1_SYMBOLS.intersection(map(_text_command, left))):
        lines.append(rf"\ProvideTextCommandDefault{{\{name}}}{{\UseTextSymbol{{T1}}{{\{name}}}}}")
    if left:
        lines += [_FALLBACK, *(rf"\litreviewchar{{{sign}}}{{{ord(sign):04X}}}" for sign in left)]
    return "".join(f"{line}\n" for line in lines)


def math_command(character: str) -> str | None:
    """The formula that prints a character beyond ASCII, if there is one."""
    known = get_builtin_uni2latex_dict().get(ord(character), "")
    if (name := known.removeprefix("\\")) in COMMANDS["aliases"] and name.isalpha():
        return "\\" + COMMANDS["aliases"][name]
    formula = re.fullmatch(r"\\ensuremath\{(\\(\w+)|\\math(?:bb|cal)\{[A-Z]\}|-)\}", known)
    return formula[1] if formula and (not formula[2] or formula[2] in SYMBOLS) else None


def _text_command(character: str) -> str:
    name = get_builtin_uni2latex_dict().get(ord(character), "").strip("\\{}")
    return name.replace("guillemot", "guillemet")  # as LaTeX itself now spells « and »


@cache
def _character(character: str) -> str:
    if character in _ASCII:
        return _ASCII[character]
    if " " <= character <= "~":
        return character
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf") or "\ufe00" <= character <= "\ufe0f":
        return ""
    if formula := math_command(character):
        return f"\\ensuremath{{{formula}}}"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and marks:
        return _accented(base, marks)
    if (name := _text_command(character)) in _TEXT_SYMBOLS:
        return f"{{\\{name}}}"
    plain = unicodedata.normalize("NFKC", character)
    if plain == character:
        return character
    spelt = "".join(map(_character, plain))
    position = unicodedata.decomposition(character).partition(" ")[0]
    if position in ("<super>", "<sub>"):
        return f"\\text{position.strip('<>')}script{{{spelt}}}"
    return spelt


def _accented(letter: str, marks: list[str]) -> str:
    """A Latin letter with the accents that LaTeX has. Braces make it one letter for BibTeX."""
    accents = {**ACCENTS, "\u0326": "c", "\u0328": "k"}
    for mark in marks:
        if mark in accents:
            letter = f"{{\\{accents[mark]}{{{letter}}}}}"
    return letter
