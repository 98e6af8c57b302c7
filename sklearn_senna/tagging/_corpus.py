"""Labelled sentences, checked, with what travels beside each one."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np

from .._encoding.sentences import Tokens, check_sentences, check_tags
from ..metrics import span_f1_score, token_accuracy_score
from ._predictor import Predictor
from ._split import held_out, neighbouring_runs


def _numbered_groups(groups: Any, n_sentences: int) -> np.ndarray:
    numbers: dict[Any, int] = {}
    try:
        numbered = [numbers.setdefault(group, len(numbers)) for group in groups]
    except TypeError:
        numbered = []
    if len(numbered) != n_sentences:
        raise ValueError(f"groups must hold one id for each of the {n_sentences} sentences.")
    return np.array(numbered)


@dataclass(frozen=True)
class Corpus:
    sentences: list[Any]
    tags: list[Any]
    weights: np.ndarray
    groups: np.ndarray | None
    numbers: np.ndarray  # each sentence's position in the caller's input
    word_column: str

    @classmethod
    def checked(
        cls, X: Any, y: Any, sample_weight: Any, groups: Any, word_column: str, suffix: str = ""
    ) -> Self:
        sentences = check_sentences(X, f"X{suffix}")
        tags = check_tags(y, sentences, suffix)
        if not any(sentences):
            raise ValueError(f"X{suffix} has no tokens; give at least one sentence that has some.")
        return cls(
            sentences,
            tags,
            np.ones(len(sentences)) if sample_weight is None else np.array(sample_weight),
            None if groups is None else _numbered_groups(groups, len(sentences)),
            np.arange(len(sentences)),
            word_column,
        )

    @classmethod
    def checked_for_validation(cls, X_val: Any, y_val: Any, word_column: str) -> Self:
        if X_val is None or y_val is None:
            raise ValueError("X_val and y_val go together; pass both or neither.")
        return cls.checked(X_val, y_val, None, None, word_column, "_val")

    def tokens(self) -> Tokens:
        return Tokens(self.sentences, self.word_column, self.numbers)

    def without_idle(self) -> Self:
        """Leave out the sentences that teach nothing: the empty and those of weight zero."""
        useful = (self.weights > 0) & np.array(list(map(bool, self.sentences)))
        if not useful.any():
            raise ValueError("sample_weight is zero for every sentence that has tokens.")
        return self._subset(useful)

    def split(self, fraction: float, rng: np.random.Generator) -> tuple[Self, Self]:
        """Give the sentences to train on and those held out."""
        groups = neighbouring_runs(len(self.tags)) if self.groups is None else self.groups
        held = held_out(groups, fraction, rng)
        return self._subset(~held), self._subset(held)

    def score(self, predictor: Predictor, engine: str) -> float:
        predicted = predictor.tags(self.sentences, engine)
        metric = token_accuracy_score if predictor.tagset.scheme is None else span_f1_score
        return float(metric(self.tags, predicted, sample_weight=self.weights))

    def _subset(self, keep: np.ndarray) -> Self:
        return replace(
            self,
            sentences=list(compress(self.sentences, keep)),
            tags=list(compress(self.tags, keep)),
            weights=self.weights[keep],
            groups=None if self.groups is None else self.groups[keep],
            numbers=self.numbers[keep],
        )
