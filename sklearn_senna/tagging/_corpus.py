"""Labelled sentences, checked, with what travels beside each one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .._encoding.partial import comparable, is_partial
from .._encoding.predicates import PREDICATE_COLUMN
from .._encoding.sentences import Tokens, check_sentences, check_tags, check_weights
from .._encoding.tag_checks import warn_of_unknown_labels
from .._encoding.tagset import TagSet
from .._encoding.tokens import TokenEncoder
from .._messages import located
from .._split import held_out, neighbouring_runs, numbered_groups, with_repeats_together
from .._types import Groups, Labels, Sentence, Sentences, Tags
from ..metrics import span_f1_score, token_accuracy_score, unscored_labels
from ._decoder import Decoder, Request


def has_label(tags: Tags) -> bool:
    return any(tag is not None for tag in tags)


def useful_sentences(is_labelled: ArrayLike, weights: np.ndarray) -> np.ndarray:
    """Tell which sentences teach something: not the unlabelled, nor those of weight zero."""
    useful = np.logical_and(weights > 0, is_labelled)
    if not useful.any() and weights.all():
        raise ValueError("every tag of y is None; label at least one token.")
    if not useful.any():
        raise ValueError("sample_weight is zero for every sentence that has tokens.")
    return useful


@dataclass(frozen=True)
class Corpus:
    sentences: list[Sentence]
    tags: list[Tags]
    weights: np.ndarray
    groups: np.ndarray | None
    numbers: np.ndarray  # each sentence's position in the caller's input
    word_column: str

    @classmethod
    def checked(
        cls,
        X: Sentences,
        y: Labels,
        sample_weight: ArrayLike | None,
        groups: Groups | None,
        word_column: str,
        suffix: str = "",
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
    def checked_for_validation(
        cls, X_val: Sentences | None, y_val: Labels | None, word_column: str
    ) -> Self | None:
        if X_val is None and y_val is None:
            return None
        if X_val is None or y_val is None:
            raise ValueError("X_val and y_val go together; pass both or neither.")
        return cls.checked(X_val, y_val, None, None, word_column, "_val")

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.sentences, self.word_column, self.numbers)

    @property
    def n_tokens(self) -> int:
        return len(self.tokens)

    @property
    def mean_weight(self) -> float:
        return float(self.weights.mean())

    def parts(self, rng: np.random.Generator | None = None) -> Iterator[Self]:
        """Unlike a ``StoredCorpus``, it is trained on whole."""
        yield self

    def without_idle(self) -> Self:
        return self.subset(useful_sentences(list(map(has_label, self.tags)), self.weights))

    def split(self, fraction: float, rng: np.random.Generator) -> tuple[Self, Self]:
        """Give the sentences to train on and those held out."""
        groups = neighbouring_runs(len(self)) if self.groups is None else self.groups
        tokens = self.tokens
        if tokens.has(PREDICATE_COLUMN) and (any(tokens.words) or self.groups is None):
            groups = with_repeats_together(groups, tokens.texts())  # with no words, length tells
        held = held_out(groups, fraction, rng)
        return self.subset(~held), self.subset(held)

    def check_against(self, encoder: TokenEncoder, tagset: TagSet) -> None:
        """Refuse validation data now that would fail only after an epoch of training."""
        with located("in the validation data"):
            encoder.encode_columns(self.tokens)
            encoder.refuse_lacking(self.sentences)
            tagset.choices(self.tags)
        self.warn_of_unknown_labels(tagset)

    def warn_of_unknown_labels(self, tagset: TagSet) -> None:
        warn_of_unknown_labels(tagset.standard(self.tags), tagset.tags, tagset.scheme is not None)

    def score(self, decoder: Decoder, engine: str, n_jobs: int | None = None) -> float:
        predicted = decoder.answers(Request(self.sentences, engine, n_jobs), decoder.tags)
        return self.score_of(predicted, decoder.tagset)

    def score_of(self, predicted: Sequence[Tags], tagset: TagSet) -> float:
        true, predicted = tagset.standard(self.tags), tagset.standard(predicted)
        has_spans = tagset.scheme is not None
        if is_partial(true):
            tagset.check(true)
            pairs = [comparable(*pair, has_spans) for pair in zip(true, predicted, strict=True)]
            true, predicted = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        if not has_spans:
            return token_accuracy_score(true, predicted, sample_weight=self.weights)
        return span_f1_score(
            true,
            predicted,
            sample_weight=self.weights,
            ignore_labels=unscored_labels(self.sentences),
            zero_division=0,
        )

    def subset(self, keep: np.ndarray) -> Self:
        return replace(
            self,
            sentences=list(compress(self.sentences, keep)),
            tags=list(compress(self.tags, keep)),
            weights=self.weights[keep],
            groups=None if self.groups is None else self.groups[keep],
            numbers=self.numbers[keep],
        )
