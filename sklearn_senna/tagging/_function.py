"""The FunctionTagger estimator."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence, Sized
from itertools import chain
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from .._encoding.patterns import Extent
from .._encoding.sentences import Tokens, check_sentences, is_sequence
from .._encoding.span_labels import SpanLabels
from .._encoding.tagset import TagSet
from .._messages import brief, counted, located
from .._params import Rule, check_params
from .._span_lists import SPANS, in_order, without_clashes
from .._types import Labels, Sentences
from ..tags import Entity, Span, spans_to_tags
from ..text._tokenizer import TOKENIZER, GivenTokenizer, Split, Tokenizer, as_tokenizer
from ._base import SequenceEstimator
from ._corpus import SpanCorpus, corpus_type
from ._decoder import object_array

# Gives each text's (start, end, label), with or without a probability.
Finder = Callable[[list[str]], Iterable[Iterable[Sequence[Any]]]]


def _entity(text: str, span: Any) -> Entity:
    if isinstance(span, Entity):
        span = span.start, span.end, span.label, span.probability
    if not (is_sequence(span) and isinstance(span, Sized) and len(span) in (3, 4)):
        raise ValueError(f"the function gave {brief(span)}, which is no (start, end, label).")
    start, end, label, probability = (*list(span), 1.0)[:4]  # type: ignore[call-overload]
    are_whole = isinstance(start, Integral) and isinstance(end, Integral)
    if not (are_whole and 0 <= start < end <= len(text)):
        raise ValueError(
            f"the function gave the span {brief(span)}, but the text has {len(text)} characters. "
            "A span needs whole numbers with 0 <= start < end <= that, its end excluded."
        )
    if not (isinstance(label, str) and label.strip()):
        raise ValueError(f"the function gave the label {brief(label)}; give each span a name.")
    if not (isinstance(probability, Real) and 0 <= float(probability) <= 1 + 1e-6):
        raise ValueError(f"the function gave {brief(probability)}; a probability is from 0 to 1.")
    start, end = int(start), int(end)
    return Entity(start, end, label.strip(), text[start:end], min(float(probability), 1))


def token_spans(
    entities: Iterable[Entity], extents: Sequence[Extent], may_overlap: bool = False
) -> list[tuple[Span, float]]:
    """Widen entities to whole tokens. Of two that may not overlap, the likelier or longer stays."""
    starts, ends = [start for start, _ in extents], [end for _, end in extents]
    chances: dict[Span, float] = {}
    for entity in sorted(entities, key=lambda one: (-one.probability, one.start - one.end)):
        first, stop = bisect_right(ends, entity.start), bisect_left(starts, entity.end)
        if first < stop:
            chances.setdefault(Span(first, stop, entity.label), entity.probability)
    kept = chances if may_overlap else without_clashes(chances)
    return [(span, chances[span]) for span in in_order(kept)]


class FunctionTagger(SequenceEstimator[None]):
    """Any function that finds spans in text, as a tagger. It needs no :meth:`fit`.

    This is the door for spaCy, GLiNER or a language model. :func:`extract` and :func:`distill`
    give the function raw texts as they are. A list of tokens is joined with spaces; its spans are
    then widened to whole tokens, and of two that overlap the likelier or longer stays.

    Parameters
    ----------
    function : callable
        Takes a list of texts, and gives for each a list of ``(start, end, label)`` in characters,
        or of ``(start, end, label, probability)``. To be saved, it must be importable.
    tokenizer : Tokenizer or str, optional
        What :func:`distill` and the command split raw text with.

    Examples
    --------
    >>> import re
    >>> def years(texts):
    ...     return [[(*m.span(), "YEAR") for m in re.finditer(r"\\d{4}", text)] for text in texts]
    >>> FunctionTagger(years).predict([["Built", "in", "1908"]])[0]
    ['O', 'O', 'B-YEAR']
    """

    tag_scheme_ = "IOB2"
    _rules: ClassVar[dict[str, Rule]] = {
        "function": Rule(callable, "a function"),
        "tokenizer": TOKENIZER,
    }

    def __init__(self, function: Finder, *, tokenizer: GivenTokenizer = None) -> None:
        self.function = function
        self.tokenizer = tokenizer

    def fit(self, X: Sentences | None = None, y: Labels | None = None) -> Self:
        """Check the parameters.

        Parameters
        ----------
        X, y : ignored
            Present for the sake of pipelines and cross-validation.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        return self

    def predict(self, X: Sentences) -> np.ndarray:
        """Give each sentence its IOB2 tags.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`SennaTagger.fit`.

        Returns
        -------
        ndarray of object, shape (n_sentences,)
        """
        X = check_sentences(X)
        pairs = zip(X, self.predict_spans(X), strict=True)
        return object_array([spans_to_tags([s for s, _ in own], len(x)) for x, own in pairs])

    def predict_spans(self, X: Sentences) -> list[list[tuple[Span, float]]]:
        """Give each sentence's spans, with the function's probabilities or else 1.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`SennaTagger.fit`.

        Returns
        -------
        list of lists of (Span, float)
        """
        return self._spans(X, may_overlap=False)

    def _spans(self, X: Sentences, may_overlap: bool) -> list[list[tuple[Span, float]]]:
        tokens = Tokens(check_sentences(X), "word")
        joined = list(map(Split.joined, tokens.by_sentence(tokens.required_words())))
        found = self._entities([text for text, _ in joined])
        return [
            token_spans(own, s.extents, may_overlap)
            for own, (_, s) in zip(found, joined, strict=True)
        ]

    def score(self, X: Sentences, y: Labels, sample_weight: ArrayLike | None = None) -> float:
        """Give span F1, as :meth:`SennaTagger.score` does.

        Parameters
        ----------
        X, y, sample_weight
            As for :meth:`SennaTagger.score`.

        Returns
        -------
        float
        """
        corpus = corpus_type(y, self.tag_scheme_).checked(X, y, sample_weight, None, "word")
        if isinstance(corpus, SpanCorpus):
            found: list[Any] = [
                [span for span, _ in own] for own in self._spans(corpus.sentences, True)
            ]
            return corpus.score_of(found, SpanLabels(SPANS, []))
        predicted = self.predict(corpus.sentences).tolist()
        tagset = TagSet(self.tag_scheme_, sorted(set(chain.from_iterable(predicted))))
        corpus.warn_of_unknown_labels(tagset)
        return corpus.score_of(predicted, tagset)

    def _entities(self, texts: list[str], first: int = 0) -> list[list[Entity]]:
        """``first`` is the first text's number, for messages."""
        check_params(self, self._rules)
        if not texts:
            return []
        found = self.function(list(texts))
        if not is_sequence(found) or len(found := list(found)) != len(texts):
            raise ValueError(
                f"the function gave {brief(found)} for {counted(len(texts), 'text')}; it must give "
                "one list of spans for each."
            )
        entities = []
        for number, (text, spans) in enumerate(zip(texts, found, strict=True), first):
            with located(f"text {number}, {brief(text)}"):
                if not isinstance(spans, Iterable):
                    raise ValueError(f"the function gave {brief(spans)}, not a list of spans.")
                entities.append(sorted(_entity(text, span) for span in spans))
        return entities

    def _tokenizer(self) -> Tokenizer:
        return as_tokenizer(self.tokenizer)

    def __sklearn_is_fitted__(self) -> bool:
        return True
