"""From raw texts to entities with character offsets."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sklearn.pipeline import Pipeline

from .._composition import fitted_tagger, steps_and_tagger, transformed, unfrozen
from .._encoding.documents import check_documents, check_text
from .._encoding.sentences import is_sequence
from .._streams import answer_stream
from ..tags import Entity
from ..text import Tokenizer

_BATCH_CHARACTERS = 20_000


def tokenizer_and_steps(estimator: Any) -> tuple[Tokenizer, list[Any], Any]:
    """Give what splits an estimator's texts, the transformers after that, and its last step."""
    pipelines, last = steps_and_tagger(estimator)
    steps = [step for pipeline in pipelines for step in _flat(pipeline)]
    if steps and isinstance(steps[0], Tokenizer):
        return steps[0], steps[1:], last
    return last._tokenizer(), steps, last


def _flat(step: Any) -> Iterator[Any]:
    if isinstance(step := unfrozen(step), Pipeline):
        for _, inner in step.steps:
            yield from _flat(inner)
    elif step not in (None, "passthrough"):
        yield step


def _extractor(estimator: Any) -> Callable[[list[Any], int], list[list[Entity]]]:
    fitted_tagger(estimator, "estimator").predict_spans([])  # refuses plain tags at once
    tokenizer, steps, tagger = tokenizer_and_steps(estimator)

    def answer(batch: list[Any], first: int) -> list[list[Entity]]:
        texts = [check_text(text, index, "texts") for index, text in enumerate(batch, first)]
        splits = [(at, s) for at, own in enumerate(tokenizer._sentences(texts)) for s in own]
        X = [split.tokens for _, split in splits]
        entities: list[list[Entity]] = [[] for _ in texts]
        try:
            found = tagger.predict_spans(transformed(steps, X))
        except ValueError as error:  # it comes out once the stream is down to a single text
            raise ValueError(f"document {first} of texts: {error}") from None
        for (at, split), spans in zip(splits, found, strict=True):
            for span, chance in spans:
                start, end = split.extents[span.start][0], split.extents[span.end - 1][1]
                entities[at].append(Entity(start, end, span.label, texts[at][start:end], chance))
        return entities

    return answer


def extract(estimator: Any, texts: Iterable[str]) -> list[list[Entity]]:
    """Find the entities of raw texts.

    Texts are split into sentences and tokens by the tagger's ``tokenizer``, or by the
    :class:`Tokenizer` that opens a pipeline.

    Parameters
    ----------
    estimator : fitted estimator
        A tagger with span tags, or a ``Pipeline`` or search that ends in one.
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


def extract_iter(estimator: Any, texts: Iterable[str]) -> Iterator[list[Entity]]:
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
    records = texts if is_sequence(texts) else check_documents(texts, "texts")
    return answer_stream(records, _BATCH_CHARACTERS, _extractor(estimator))
