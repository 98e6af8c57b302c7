"""Checked sentences with their labels, weights and groups, to train on, split or score."""

from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._encoding.context import document_numbers, has_documents
from ..._encoding.groups import held_out, neighbouring_runs, numbered_groups, with_repeats_together
from ..._encoding.partial import comparable, is_partial
from ..._encoding.predicates import PREDICATE_COLUMN
from ..._encoding.sentences import Tokens, check_sentences, check_tags, check_weights, is_sequence
from ..._encoding.soft import SoftSpans
from ..._encoding.tag_checks import warn_of_unknown_labels
from ..._encoding.tagset import TagSet
from ..._encoding.tokens import TokenEncoder
from ..._utils.messages import located
from ..._utils.types import Groups, Labels, Sentence, Sentences, Tags
from ...metrics import span_f1_score, token_accuracy_score, unscored_labels
from ...tags._span_lists import SPANS, may_hold_spans, span_lists
from .._decoding.decoder import Decoder, Request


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
    """Sentences with their tags, weights and groups, held in memory."""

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
        """Check the caller's arguments. ``suffix`` is that of their names, such as ``_val``."""
        sentences = check_sentences(X, f"X{suffix}")
        tags = cls.checked_labels(y, sentences, suffix)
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

    @staticmethod
    def checked_labels(
        y: Labels, sentences: list[Sentence], suffix: str = "", first: int = 0
    ) -> list[Tags]:
        return check_tags(y, sentences, suffix, first=first)

    @staticmethod
    def has_label(sentence: Sentence, tags: Tags) -> bool:
        return any(tag is not None for tag in tags)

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
        """Give the corpus a part at a time, as a ``StoredCorpus`` does: here, all at once."""
        yield self

    def without_idle(self) -> Self:
        """Leave out the sentences that teach nothing."""
        is_labelled = list(map(self.has_label, self.sentences, self.tags))
        return self.subset(useful_sentences(is_labelled, self.weights))

    def split(self, fraction: float, rng: np.random.Generator) -> tuple[Self, Self]:
        """Give the sentences to train on and those held out."""
        groups = self.groups
        if groups is None:
            groups = document_numbers(self.sentences)
            # Documents stay whole, unless they are too few to hold any out.
            if not has_documents(self.sentences) or groups.max() * fraction < 0.5:
                groups = neighbouring_runs(len(self))
        tokens = self.tokens
        # A sentence comes once for each predicate, and its copies must stay on one side.
        # With no words, copies are told only by their length, so the groups given are better.
        if tokens.has(PREDICATE_COLUMN) and (any(tokens.words) or self.groups is None):
            groups = with_repeats_together(groups, tokens.texts())
        held = held_out(groups, fraction, rng)
        return self.subset(~held), self.subset(held)

    def check_against(self, encoder: TokenEncoder, tagset: TagSet) -> None:
        """Refuse validation data now that would fail only after an epoch of training."""
        with located("in the validation data"):
            encoder.encode_columns(self.tokens)
            encoder.refuse_lacking(self.sentences)
            self._check_labels_against(tagset)
        self.warn_of_unknown_labels(tagset)

    def _check_labels_against(self, tagset: TagSet) -> None:
        tagset.choices(self.tags)  # called only for the errors that it raises

    def warn_of_unknown_labels(self, tagset: TagSet) -> None:
        warn_of_unknown_labels(tagset.standard(self.tags), tagset.tags, tagset.scheme is not None)

    def score(self, decoder: Decoder, engine: str, n_jobs: int | None = None) -> float:
        """Tag the sentences with a decoder, and score its answers."""
        predicted = decoder.answers(Request(self.sentences, engine, n_jobs), decoder.tags)
        return self.score_of(predicted, decoder.tagset)

    def score_of(self, predicted: Sequence[Tags], tagset: TagSet) -> float:
        """Give span F1, or accuracy for plain tags. Only what the labels bear on counts."""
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


class SpanCorpus(Corpus):
    """A corpus whose ``tags`` are lists of spans."""

    @staticmethod
    def checked_labels(
        y: Labels, sentences: list[Sentence], suffix: str = "", first: int = 0
    ) -> list[Any]:
        given = list(y) if is_sequence(y) else y
        checked = span_lists(given, f"y{suffix}", sentences, first)
        pairs = zip(given, checked, strict=True)
        return [soft if isinstance(soft, SoftSpans) else spans for soft, spans in pairs]

    @staticmethod
    def has_label(sentence: Sentence, tags: Tags) -> bool:
        return len(sentence) > 0

    def _check_labels_against(self, tagset: TagSet) -> None:
        """Any checked spans can be scored."""

    def warn_of_unknown_labels(self, tagset: TagSet) -> None:
        known = tagset.tags if tagset.scheme != SPANS else [f"S-{tag}" for tag in tagset.tags]
        by_sentence: list[Any] = self.tags
        as_tags = [[f"S-{span.label}" for span in spans] for spans in by_sentence]
        warn_of_unknown_labels(as_tags, known, True)

    def score_of(self, predicted: Sequence[Tags], tagset: TagSet) -> float:
        return span_f1_score(
            self.tags,
            tagset.standard(predicted),
            sample_weight=self.weights,
            ignore_labels=unscored_labels(self.sentences),
            zero_division=0,
        )


def corpus_type(y: Labels, scheme: str | None) -> type[Corpus]:
    """Choose the class of corpus, by what a tagger of that scheme gives and what ``y`` holds."""
    has_lists = isinstance(y, Sized) and is_sequence(y) and may_hold_spans(list(y))
    return SpanCorpus if scheme == SPANS or (scheme and has_lists) else Corpus
