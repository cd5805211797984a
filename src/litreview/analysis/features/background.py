"""The language of machine-learning papers, learnt by training/train_word_vectors.py."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise

import numpy as np

from litreview.analysis.features.terms import Terms, tf_idf, unit
from litreview.analysis.features.tokens import MODELS

# Machine-learning abstracts know about 47% of their word pairs, software engineering 16% and
# medicine 2%. Their words occur in about e^7, e^6 and e^4 of the background's papers.
_KNOWN_PAIRS = 0.29
_KNOWN_WORDS = 5.2
_SPREAD_BETWEEN_PAPERS = 0.13


@dataclass(frozen=True)
class Background:
    """For each known term: its column, the papers that use it, and a vector of its meaning."""

    columns: dict[str, int]
    papers_with: np.ndarray
    idf: np.ndarray
    vectors: np.ndarray

    def embed(self, terms: Terms) -> np.ndarray:
        """A unit vector for each paper; zeros if none of its terms is known."""
        return unit(tf_idf(terms.over(self.columns), self.idf) @ self.vectors)

    def phrases(self, runs: Sequence[Sequence[str]]) -> np.ndarray:
        """A unit vector for each run of stemmed words."""
        terms = ((*words, *map(" ".join, pairwise(words))) for words in runs)
        known = [[self.columns[term] for term in own if term in self.columns] for own in terms]
        columns = np.fromiter(chain.from_iterable(known), np.intp)
        sums = np.zeros((len(runs), len(columns)), dtype=np.float32)
        rows = np.repeat(np.arange(len(runs)), list(map(len, known)))
        sums[rows, np.arange(len(columns))] = self.idf[columns]
        return unit(sums @ self.vectors[columns])

    def familiarity(self, terms: Terms) -> "Familiarity":
        column = np.array([self.columns.get(name, -1) for name in terms.names], dtype=int)
        is_pair = np.array([" " in name for name in terms.names], dtype=bool)
        commonness = np.log(np.where(column >= 0, self.papers_with[column], 2))
        per_term = [~is_pair, commonness * ~is_pair, is_pair, is_pair & (column >= 0)]
        return Familiarity(*(terms.counts @ values.astype(np.float32) for values in per_term))


@dataclass(frozen=True)
class Familiarity:
    """Per paper, how much of its language the background knows."""

    words: np.ndarray
    commonness: np.ndarray
    pairs: np.ndarray
    known_pairs: np.ndarray

    def is_foreign(self, rows: np.ndarray | slice = slice(None)) -> bool:
        """Whether these papers are from another field. Little text needs clearer evidence."""
        words, pairs = self.words[rows], self.pairs[rows]
        if not words.sum():
            return False
        error = np.sqrt(_SPREAD_BETWEEN_PAPERS**2 / len(pairs) + 0.5 / max(pairs.sum(), 1))
        odd_pairs = self.known_pairs[rows].sum() / max(pairs.sum(), 1) < _KNOWN_PAIRS - 2 * error
        return bool(odd_pairs or _odd_words(self.commonness[rows].sum(), words.sum()))

    def foreign_papers(self) -> np.ndarray:
        """The papers whose own words are clearly not machine learning's."""
        return _odd_words(self.commonness, np.maximum(self.words, 1))


def _odd_words(commonness: np.ndarray, words: np.ndarray) -> np.ndarray:
    return commonness / words < _KNOWN_WORDS - 4 / np.sqrt(words)


@cache
def background() -> Background:
    with np.load(MODELS / "word-vectors.npz") as stored:
        names = stored["terms"].tobytes().decode().split("\n")
        return Background(
            columns={name: column for column, name in enumerate(names)},
            papers_with=stored["papers_with"],
            idf=np.log(stored["papers"] / stored["papers_with"]),
            vectors=stored["steps"] * stored["step_size"].astype(np.float32)[:, None],
        )
