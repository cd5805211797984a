"""Well-known techniques that the authors mention while describing their own work."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import compress, count

from litreview.analysis.cues import vocabulary
from litreview.analysis.facts.lexicon import entries, word_classes
from litreview.analysis.facts.paper import Fact, Paper, Sentence

MOST_TECHNIQUES = 6

_ENDING = re.compile(r"(?:(?<=ss)es|(?<=\w\w\w)(?:ies|y)|(?<!s)s)$")
_DISOWNING = frozenset(("unlike", "without", "instead", "rather", "avoids", "avoiding", "no"))
_RIVALLING = frozenset(("beats", "than", "compared", "prior"))


def find_techniques(paper: Paper) -> Iterator[Fact]:
    """Under their usual names, in order of first mention, the title's first."""
    found: dict[str, Fact] = {}
    for sentence in (paper.title, *paper.sentences):
        if not sentence.own or ("outlook" in sentence.cues and sentence.role == "result"):
            continue
        for name, first, stop in _mentions(sentence):
            if name not in found and not _disowned(sentence, first, stop):
                found[name] = Fact("technique", name, sentence, *sentence.stretch(first, stop))
    yield from list(found.values())[:MOST_TECHNIQUES]


def _mentions(sentence: Sentence) -> Iterator[tuple[str, int, int]]:
    """The longest spelling wins: "offline reinforcement learning" is not also plain RL."""
    names, openings = _spellings()
    keys, stop = list(map(_key, sentence.lower)), 0
    for first in compress(count(), map(openings.__contains__, keys)):
        if first < stop:
            continue
        spelling, name, end = keys[first], None, first + 1
        while spelling in openings:
            if spelling in names:
                name, stop = names[spelling], end
            spelling, end = spelling + (keys[end] if end < len(keys) else "."), end + 1
        if name:
            yield name, first, stop


def _disowned(sentence: Sentence, first: int, stop: int) -> bool:
    """Whether it is what the authors do without, or what they compare with."""
    classes, words = word_classes("name"), sentence.lower
    for word in reversed(words[max(first - 7, 0) : first]):
        if word in (",", ";", "we", "our", "by", "on", "for", "in"):
            break
        if word in _DISOWNING or classes.get(word) in _RIVALLING:
            return True
    return any(classes.get(word) == "baseline" for word in words[stop : stop + 1])


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    """The same whatever the hyphens, plurals, "-based" and British or American spelling."""
    parts = word.removesuffix("-based").replace("–", "-").split("-")
    return "".join(_ENDING.sub("", part).replace("is", "iz") for part in parts) or word


@cache
def _spellings() -> tuple[dict[str, str], frozenset[str]]:
    """Each spelling's technique, and every way in which a spelling can start."""
    names, openings = {}, set[str]()
    for line in vocabulary("techniques")["techniques"].strip().splitlines():
        usual, *others = entries(line)
        for spelling in (usual, *others):
            keys = [_key(word) for word in spelling.lower().replace("-", " ").split()]
            names["".join(keys)] = usual
            openings.update("".join(keys[:length]) for length in range(1, len(keys) + 1))
    return names, frozenset(openings)
