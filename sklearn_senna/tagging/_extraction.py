"""From raw texts to entities with character offsets."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from .._encoding.context import as_document, has_documents, in_same_documents
from .._encoding.documents import check_documents, check_text
from .._encoding.sentences import is_sequence
from .._encoding.text_words import TextWords
from .._estimators.composition import fitted_tagger, steps_and_tagger, unfrozen
from .._training.engine import NUMPY_ENGINES
from .._utils.messages import located
from .._utils.parameters import check_argument, number, one_of
from .._utils.streams import answer_stream
from .._utils.types import Sentence, Sentences
from ..tags import Entity
from ..tags._span_lists import SPANS
from ..tags._spelling import span_labels
from ..text._bulk import Splits
from ..text._tokenizer import Split, Tokenizer
from ._base import Tagger
from ._decoding.decoder import (
    USUAL,
    Answer,
    Decoder,
    Found,
    Scored,
    SpanArrays,
    Wanted,
    named_tuples,
    object_array,
)
from ._decoding.predictor import Predictor

BATCH_CHARACTERS, _STREAM_CHARACTERS = 100_000, 20_000
THRESHOLD = one_of(None) | number(lambda least: 0 < least <= 1, "above 0 and at most 1")


def _flat(step: BaseEstimator | str | None) -> Iterator[BaseEstimator]:
    if isinstance(step := unfrozen(step), Pipeline):
        for _, inner in step.steps:
            yield from _flat(inner)
    elif step not in (None, "passthrough"):
        yield step


def steps_and_last(estimator: BaseEstimator) -> tuple[list[BaseEstimator], BaseEstimator]:
    """Give the transformers of any pipelines in one list, and the estimator that they end in."""
    pipelines, last = steps_and_tagger(estimator)
    return [step for pipeline in pipelines for step in _flat(pipeline)], last


def documents_of(by_text: Iterable[Iterable[Split]]) -> list[Sentence]:
    """Give the sentences of some texts, with each text as a document."""
    return [one for splits in by_text for one in as_document(split.tokens for split in splits)]


class Stages(NamedTuple):
    """A fitted estimator taken apart: what splits raw text, adds columns, and answers."""

    tokenizer: Tokenizer
    features: Sequence[BaseEstimator]
    last: BaseEstimator

    @classmethod
    def of(cls, estimator: BaseEstimator) -> Self:
        steps, last = steps_and_last(estimator)
        if steps and isinstance(steps[0], Tokenizer):
            return cls(steps[0], steps[1:], last)
        return cls(last._tokenizer(), steps, last)

    @property
    def reads_text(self) -> bool:
        """Whether it finds spans in raw text, with no need of tokens."""
        return hasattr(self.last, "_entities")

    def with_features(self, X: Sequence[Sentence]) -> Sequence[Sentence]:
        if not X:  # which some transformers refuse
            return X
        for step in self.features:
            transformed = step.transform(X)
            # A caller's own step may build plain lists, which know no document.
            if isinstance(transformed, list) and not has_documents(transformed):
                transformed = in_same_documents(X, transformed)
            X = transformed
        return X

    @property
    def labels(self) -> set[str] | None:
        """The labels of its spans, where those can be known. Plain tags have none."""
        if self.reads_text:
            return self.last._labels()
        if (scheme := self.last.tag_scheme_) == SPANS:
            return set(self.last.classes_)
        return set() if scheme is None else span_labels(self.last.classes_, scheme)

    @property
    def has_decoder(self) -> bool:
        """Whether its spans come from scores for each tag, and not from a method of its own."""
        return type(self.last).predict_spans is Tagger.predict_spans

    @property
    def n_jobs(self) -> int | None:
        """How many batches to work on at once. A caller's own features may not allow that."""
        return None if self.features else getattr(self.last, "n_jobs", None)

    def samples(self, splits: Splits) -> Sequence[Sentence]:
        encoder = getattr(getattr(self.last, "_runtime", None), "encoder", None)
        in_documents = bool(self.features) or encoder is None or encoder.reads_documents
        return self.with_features(splits.sentences(in_documents))

    def quick_paths(self, splits: Splits) -> tuple[np.ndarray, SpanArrays] | None:
        """Give the best paths and their spans straight from offsets, where the tagger can."""
        if self.features or not self.has_decoder or not isinstance(splits.words, TextWords):
            return None
        predictor, given = self.last._fitted_runtime(), (splits.words, splits.sentence_offsets)
        if type(predictor) is not Predictor or self.last.engine not in NUMPY_ENGINES:
            return None
        return predictor.paths_of_text(*given) if predictor.takes_offsets(*given) else None

    def answers(
        self, X: Sentences, answer: Callable[[Decoder, Scored], list[Answer]]
    ) -> list[Answer]:
        decoder = self.last._fitted_runtime()
        request = self.last._request(X)
        if not self.features:
            request.n_jobs = None  # the threads have a batch each
        return decoder.answers(request, partial(answer, decoder))

    def spans(self, X: Sentences, wanted: Wanted = USUAL) -> list[Found]:
        if self.has_decoder:
            return self.answers(X, lambda decoder, chunk: decoder.wanted_spans(chunk, wanted))
        least = wanted.threshold or 0
        return [[one for one in own if one[1] >= least] for own in self.last.predict_spans(X)]

    def sureness(self, X: Sentences) -> np.ndarray:
        """Give the log probability that each sentence's whole answer is right."""
        if self.has_decoder:
            return np.array(self.answers(X, lambda decoder, chunk: list(decoder.sureness(chunk))))
        if self.reads_text and (model := self.last._model()) is not None:
            return model.sureness(model.with_features(list(X)))
        return np.array([_log_product(p for _, p in own) for own in self.last.predict_spans(X)])

    def sureness_of_texts(self, splits: Splits) -> np.ndarray:
        if not self.reads_text:
            by_sentence = self.sureness(self.samples(splits))
            bounds = pairwise(splits.text_offsets.tolist())
            return np.array([by_sentence[first:stop].sum() for first, stop in bounds], float)
        if (model := self.last._model()) is not None:  # rules are sure
            return model.sureness_of_texts(splits)
        found = self.entities(splits.texts, 0)
        return np.array([_log_product(one.probability for one in own) for own in found])

    def entities(self, batch: list[str], first: int, wanted: Wanted = USUAL) -> list[list[Entity]]:
        """``first`` is the first text's number, for messages."""
        texts = [check_text(text, index, "texts") for index, text in enumerate(batch, first)]
        if self.reads_text:
            return self.last._entities(texts, first, wanted)
        splits = self.tokenizer._splits(texts)
        if wanted.threshold is None and (quick := self.quick_paths(splits)):
            return entities_along(splits, quick[1])
        # An error comes out only once the stream is down to a single text.
        with located(f"document {first} of texts"):
            return entities_of(splits, self.spans(self.samples(splits), wanted))


def _log_product(chances: Iterable[float]) -> float:
    return sum((math.log(max(chance, 1e-300)) for chance in chances), 0.0)


def entities_of(splits: Splits, found: Sequence[Found]) -> list[list[Entity]]:
    """Turn each sentence's spans of tokens into stretches of their texts."""
    if not (pairs := list(chain.from_iterable(found))):
        return [[] for _ in splits.texts]
    spans, chances = zip(*pairs, strict=True)
    firsts, stops, labels = zip(*spans, strict=True)
    shifts = splits.sentence_offsets[:-1].repeat(np.fromiter(map(len, found), int, len(found)))
    arrays = SpanArrays(shifts + firsts, shifts + stops, object_array(labels), np.array(chances))
    return entities_along(splits, arrays)


def entities_along(splits: Splits, spans: SpanArrays) -> list[list[Entity]]:
    """The same for spans that are counted through all the tokens, sentence by sentence."""
    starts, ends = splits.starts[spans.starts].tolist(), splits.ends[spans.ends - 1].tolist()
    first_tokens = splits.sentence_offsets[splits.text_offsets]
    owners = np.searchsorted(first_tokens, spans.starts, side="right") - 1
    texts = [splits.texts[at][a:b] for at, a, b in zip(owners.tolist(), starts, ends, strict=True)]
    columns = starts, ends, spans.labels.tolist(), texts, spans.chances.tolist()
    entities = list(named_tuples(Entity, *columns))
    bounds = np.searchsorted(owners, np.arange(len(splits.texts) + 1))
    return [entities[first:stop] for first, stop in pairwise(bounds.tolist())]


def checked_wanted(threshold: float | None, overlap: str) -> Wanted:
    check_argument("threshold", threshold, THRESHOLD)
    check_argument("overlap", overlap, one_of("likeliest", "keep"))
    return Wanted(None if threshold is None else float(threshold), overlap == "keep")


def span_stages(estimator: BaseEstimator, name: str = "estimator") -> Stages:
    fitted_tagger(estimator, name).predict_spans([])  # refuses plain tags at once
    return Stages.of(estimator)


def _stream(
    estimator: BaseEstimator, texts: Iterable[str], wanted: Wanted, n_characters: int
) -> Iterator[list[Entity]]:
    if not is_sequence(texts):
        check_documents(texts, "texts")  # which says what is wrong
    stages = span_stages(estimator)
    return answer_stream(
        texts, n_characters, partial(stages.entities, wanted=wanted), stages.n_jobs
    )


def extract(
    estimator: BaseEstimator,
    texts: Iterable[str],
    *,
    threshold: float | None = None,
    overlap: str = "likeliest",
) -> list[list[Entity]]:
    """Find the entities of raw texts.

    Texts are split into sentences and tokens by the tagger's ``tokenizer``, or by the
    :class:`Tokenizer` that opens a pipeline. Each text is a document of its own.

    Parameters
    ----------
    estimator : fitted estimator
        A tagger of spans, or a ``Pipeline`` or search that ends in one.
    texts : iterable of str
        The texts.
    threshold : float, optional
        Give every span of at least this probability, on the best path or not: 0.1 finds more, and
        0.9 is more often right. A :class:`GreedyTagger`, a hard vote and a function know only the
        spans that they chose, so with them it only leaves some out.
    overlap : {"likeliest", "keep"}, default="likeliest"
        Of spans that overlap, whether the likelier wins, unless the tagger nests, or all are given.

    Returns
    -------
    list of lists of Entity
        Each text's entities in order, with offsets into that text and the probabilities of
        :meth:`SennaTagger.predict_spans`.

    Examples
    --------
    >>> from sklearn_senna import SennaTagger
    >>> X, y = [["Orla", "Vennick", "sings", "."]] * 20, [["B-PER", "I-PER", "O", "O"]] * 20
    >>> extract(SennaTagger(random_state=0).fit(X, y), ["Orla  Vennick sings."])
    [[Entity(start=0, end=13, label='PER', text='Orla  Vennick', probability=...)]]
    """
    return list(_stream(estimator, texts, checked_wanted(threshold, overlap), BATCH_CHARACTERS))


def extract_iter(
    estimator: BaseEstimator,
    texts: Iterable[str],
    *,
    threshold: float | None = None,
    overlap: str = "likeliest",
) -> Iterator[list[Entity]]:
    """Find the entities of a stream of texts, in memory that does not grow with it.

    About 20,000 characters are read ahead, and twice that for each of the tagger's ``n_jobs``. A
    bad text raises an error with its position, once the texts before it have been answered.

    Parameters
    ----------
    estimator : fitted estimator
        As for :func:`extract`.
    texts : iterable of str
        Such as an open file; it is read once.
    threshold, overlap
        As for :func:`extract`.

    Returns
    -------
    iterator of lists of Entity
        One list for each text, in order.

    Examples
    --------
    >>> for entities in extract_iter(tagger, open("news.txt")):  # doctest: +SKIP
    ...     print([entity.text for entity in entities])
    """
    return _stream(estimator, texts, checked_wanted(threshold, overlap), _STREAM_CHARACTERS)
