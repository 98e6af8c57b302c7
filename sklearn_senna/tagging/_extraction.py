"""From raw texts to entities with character offsets."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from .._composition import fitted_tagger, steps_and_tagger, unfrozen
from .._encoding.context import as_document, has_documents, in_same_documents
from .._encoding.documents import check_documents, check_text
from .._encoding.sentences import is_sequence
from .._messages import located
from .._streams import answer_stream
from .._types import Sentence
from ..tags import Entity
from ..text._tokenizer import Split, Tokenizer

_BATCH_CHARACTERS = 20_000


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

    def entities(self, batch: list[str], first: int) -> list[list[Entity]]:
        """``first`` is the first text's number, for messages."""
        texts = [check_text(text, index, "texts") for index, text in enumerate(batch, first)]
        if self.reads_text:
            return self.last._entities(texts, first)
        by_text = self.tokenizer._sentences(texts)
        X = documents_of(by_text)
        # An error comes out only once the stream is down to a single text.
        with located(f"document {first} of texts"):
            found = iter(self.last.predict_spans(self.with_features(X)))
        return [
            [entity for sentence in sentences for entity in sentence.entities(text, next(found))]
            for text, sentences in zip(texts, by_text, strict=True)
        ]


def extract(estimator: BaseEstimator, texts: Iterable[str]) -> list[list[Entity]]:
    """Find the entities of raw texts.

    Texts are split into sentences and tokens by the tagger's ``tokenizer``, or by the
    :class:`Tokenizer` that opens a pipeline. Each text is a document of its own.

    Parameters
    ----------
    estimator : fitted estimator
        A tagger of spans, or a ``Pipeline`` or search that ends in one.
    texts : iterable of str
        The texts.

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
    return list(extract_iter(estimator, texts))


def extract_iter(estimator: BaseEstimator, texts: Iterable[str]) -> Iterator[list[Entity]]:
    """Find the entities of a stream of texts, in memory that does not grow with it.

    About 20,000 characters are read ahead. A bad text raises an error with its position, once the
    texts before it have been answered.

    Parameters
    ----------
    estimator : fitted estimator
        As for :func:`extract`.
    texts : iterable of str
        Such as an open file; it is read once.

    Returns
    -------
    iterator of lists of Entity
        One list for each text, in order.

    Examples
    --------
    >>> for entities in extract_iter(tagger, open("news.txt")):  # doctest: +SKIP
    ...     print([entity.text for entity in entities])
    """
    if not is_sequence(texts):
        check_documents(texts, "texts")  # which says what is wrong
    fitted_tagger(estimator, "estimator").predict_spans([])  # refuses plain tags at once
    return answer_stream(texts, _BATCH_CHARACTERS, Stages.of(estimator).entities)
