"""Labelled sentences, checked, with what travels beside each one."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np

from .._encoding.partial import comparable, is_partial
from .._encoding.predicates import PREDICATE_COLUMN
from .._encoding.sentences import Tokens, check_sentences, check_tags, check_weights
from .._encoding.tagset import TagSet
from .._encoding.tokens import TokenEncoder
from .._split import held_out, neighbouring_runs, numbered_groups, with_repeats_together
from ..metrics import span_f1_score, token_accuracy_score, unscored_labels
from ._decoder import Decoder, Request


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
            check_weights(sample_weight, len(sentences)),
            None if groups is None else numbered_groups(groups, len(sentences)),
            np.arange(len(sentences)),
            word_column,
        )

    @classmethod
    def checked_for_validation(cls, X_val: Any, y_val: Any, word_column: str) -> Self | None:
        if X_val is None and y_val is None:
            return None
        if X_val is None or y_val is None:
            raise ValueError("X_val and y_val go together; pass both or neither.")
        return cls.checked(X_val, y_val, None, None, word_column, "_val")

    def tokens(self) -> Tokens:
        return Tokens(self.sentences, self.word_column, self.numbers)

    def without_idle(self) -> Self:
        """Leave out the sentences that teach nothing: the unlabelled and those of weight zero."""
        useful = (self.weights > 0) & [any(t is not None for t in tags) for tags in self.tags]
        if not useful.any() and self.weights.all():
            raise ValueError("every tag of y is None; label at least one token.")
        if not useful.any():
            raise ValueError("sample_weight is zero for every sentence that has tokens.")
        return self._subset(useful)

    def split(self, fraction: float, rng: np.random.Generator) -> tuple[Self, Self]:
        """Give the sentences to train on and those held out."""
        groups = neighbouring_runs(len(self.tags)) if self.groups is None else self.groups
        tokens = self.tokens()
        if tokens.has(PREDICATE_COLUMN) and (any(tokens.words) or self.groups is None):
            groups = with_repeats_together(groups, tokens.texts())  # with no words, length tells
        held = held_out(groups, fraction, rng)
        return self._subset(~held), self._subset(held)

    def check_against(self, encoder: TokenEncoder, tagset: TagSet) -> None:
        """Refuse validation data now that would fail only after an epoch of training."""
        try:
            encoder.encode_columns(self.tokens())
            encoder.refuse_lacking(self.sentences)
            tagset.choices(self.tags)
        except ValueError as error:
            raise ValueError(f"in the validation data, {error}") from None

    def score(self, predictor: Decoder, engine: str, n_jobs: int | None = None) -> float:
        predicted: Any = predictor.answers(Request(self.sentences, engine, n_jobs), predictor.tags)
        true: Any = self.tags
        has_spans = predictor.tagset.scheme is not None
        if is_partial(true):
            pairs = zip(predictor.tagset.checked(true), predicted, strict=True)
            true, predicted = zip(*(comparable(*pair, has_spans) for pair in pairs), strict=True)
        if not has_spans:
            return token_accuracy_score(true, predicted, sample_weight=self.weights)
        return span_f1_score(
            true,
            predicted,
            sample_weight=self.weights,
            ignore_labels=unscored_labels(self.sentences),
            zero_division=0,
        )

    def _subset(self, keep: np.ndarray) -> Self:
        return replace(
            self,
            sentences=list(compress(self.sentences, keep)),
            tags=list(compress(self.tags, keep)),
            weights=self.weights[keep],
            groups=None if self.groups is None else self.groups[keep],
            numbers=self.numbers[keep],
        )
