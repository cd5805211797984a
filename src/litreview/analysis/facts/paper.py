"""One paper as the extractors see it, and the facts that they return."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from litreview.analysis.cues import wording
from litreview.analysis.facts.lexicon import common_words, familiarity, key_of
from litreview.analysis.facts.plain import Plain
from litreview.analysis.roles import ROLES, heading_length, role_chances, sections
from litreview.text import sentence_spans

_LINK = re.compile(r"https?://\S+|\b(?:github\.com|www\.)\S+")
_TOKEN = re.compile(
    r"[\w¤]+(?:(?:[-–.@&+]|['’/](?=\d)|['’](?=[A-Z])|(?<=\d),(?=\d{3}\b))[\w¤]+)*(?:\+{1,2}|(?<=[A-Z])\*|#)?|['’]s\b|§+|\S"
)
_OWN_WORK = frozenset(("self", "propose", "study"))
# A full text pasted as an abstract is read this far; no abstract comes close.
MOST_CHARACTERS = 20_000
# Text without full stops is read in pieces, since the work on a sentence grows with its square.
_PIECE = re.compile(r"\S(?:.{0,1200}\S(?!\S)|.{0,1200})", re.DOTALL)


class Sentence:
    """A sentence of the abstract, or the title (index -1). Positions count within `text`."""

    def __init__(self, plain: Plain, span: tuple[int, int]) -> None:
        self.plain, self.span, self.index = plain, span, -1
        self.offset, end = map(plain.position, span)
        self.text = plain.text[self.offset : end]
        self.masked = plain.masked[self.offset : end]
        if "/" in self.masked:
            self.masked = _LINK.sub(lambda link: "§" * len(link[0]), self.masked)
        self.wording = wording(self.masked)
        self.words, self.terms, self.cues = self.wording
        self.tokens: list[str] = _TOKEN.findall(self.masked)
        self.lower = " ".join(self.tokens).lower().split()
        self.section, self.role, self.chances = "", "title", [0.0] * len(ROLES)
        # Whether the authors have turned from the background to their own work.
        self.own = True

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return list(map(re.Match.span, _TOKEN.finditer(self.masked)))

    def stretch(self, first: int, stop: int) -> tuple[int, int]:
        """Where tokens[first:stop] start and end. Far quicker than finding all the `spans`."""
        start = end = 0
        for index, token in enumerate(self.tokens[:stop]):
            end = self.masked.index(token, end) + len(token)
            if index == first:
                start = end - len(token)
        return start, end

    @property
    def part(self) -> str:
        return "title" if self.index < 0 else "abstract"

    @property
    def statement(self) -> str:
        """The sentence without a heading such as "RESULTS: "."""
        return self.text[heading_length(self.text) if self.section else 0 :].strip()

    def source(self, start: int, end: int) -> tuple[int, int]:
        """Where text[start:end] stands in the paper's own title or abstract."""
        if (start, end) == (0, len(self.text)):
            return self.span
        return self.plain.source(self.offset + start, self.offset + end)


class Fact(NamedTuple):
    field: str
    value: str
    sentence: Sentence
    start: int
    end: int
    amount: str = ""
    unit: str = ""
    metric: str = ""
    on: str = ""
    relation: str = ""


class Paper:
    def __init__(self, title: str, abstract: str) -> None:
        title, abstract = title[:1000], abstract[:MOST_CHARACTERS]
        self.title = Sentence(Plain(title), (0, len(title)))
        self.title_key = key_of(self.title.text)
        self.link_key = key_of(" ".join(_LINK.findall(abstract))) if "/" in abstract else ""
        plain = Plain(abstract)
        found = (Sentence(plain, span) for span in _pieces(abstract))
        self.sentences = sentences = [sentence for sentence in found if sentence.words]
        headings = sections([sentence.text for sentence in sentences])
        chances = role_chances([sentence.wording for sentence in sentences], headings)
        for index, (sentence, row) in enumerate(zip(sentences, chances.tolist(), strict=True)):
            sentence.index, sentence.section, sentence.chances = index, headings[index], row
            sentence.role = ROLES[row.index(max(row))]
        for sentence in sentences[: _turning_point(sentences, self.title)]:
            sentence.own = False
        cues = Counter(cue for sentence in (self.title, *sentences) for cue in sentence.cues)
        technical = cues["computing"] + cues["proof"] + cues["bound"]
        # A trial, survey or experiment from outside computing, unlike what the models learned from.
        self.is_study = cues["trial"] >= technical and not cues["propose"]


def _pieces(abstract: str) -> list[tuple[int, int]]:
    spans = sentence_spans(abstract)
    return [piece.span() for span in spans for piece in _PIECE.finditer(abstract, *span)]


def _turning_point(sentences: list[Sentence], title: Sentence) -> int:
    """The first sentence about the authors' own work, which some abstracts put in the passive."""
    for sentence in sentences:
        if sentence.cues & _OWN_WORK or sentence.chances[0] < 0.15 or _presents(sentence, title):
            return sentence.index
    return next((s.index for s in sentences if s.role != "background"), 0)


def _presents(sentence: Sentence, title: Sentence) -> bool:
    """Whether it opens with the name of the work: "Sortformer is a ..."."""
    opening, key = sentence.tokens[0], key_of(sentence.tokens[0])
    if title.tokens[:2] == [opening, ":"]:
        return True
    coined = not familiarity(key) and key not in common_words()
    return coined and sentence.lower[1:3] in (["is", "a"], ["is", "an"])
