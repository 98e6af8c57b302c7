"""From raw texts to entities with character offsets."""

from collections.abc import Iterable, Iterator
from itertools import chain

from sklearn.base import BaseEstimator

from .._encoding.documents import check_documents
from .._encoding.sentences import is_sequence
from .._finding import Wanted, checked_wanted, finder_of
from .._finding.batch import BATCH_CHARACTERS
from .._utils.streams import answer_stream
from ..tags import Entity

# A stream is read less far ahead, so that its first answers come sooner.
_STREAM_CHARACTERS = 20_000


def _entities(
    estimator: BaseEstimator, texts: Iterable[str], wanted: Wanted, n_characters: int
) -> Iterator[list[Entity]]:
    """Give each text's entities, searching batches of about ``n_characters``."""
    if not is_sequence(texts):
        check_documents(texts, "texts")  # which says what is wrong
    finder = finder_of(estimator)

    def answer(some_texts: list[str], first: int) -> list[list[Entity]]:
        batch = finder.batch_of_texts(some_texts, first)
        return batch.entities(finder.find(batch, wanted))

    if type(texts) is list and len(texts) == 1:  # which needs no batching
        return chain.from_iterable(map(answer, [texts], [0]))
    return answer_stream(texts, n_characters, answer, finder.n_jobs)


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
        A tagger of spans, or a ``Pipeline`` or search that ends in one. Any object of your own
        serves too, if it has a method like :meth:`SennaTagger.predict_spans`.
    texts : iterable of str
        The texts.
    threshold : float, optional
        Give every span of at least this probability, on the best path or not: 0.1 finds more, and
        0.9 is more often right. A :class:`GreedyTagger`, a hard vote and a function know only the
        spans that they chose, so with them it only leaves some out.
    overlap : {"likeliest", "keep"}, default="likeliest"
        Of spans that overlap, whether the likelier wins, unless the tagger nests, or all are given.
        A function or a language model may always nest.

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
    return list(_entities(estimator, texts, checked_wanted(threshold, overlap), BATCH_CHARACTERS))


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
    return _entities(estimator, texts, checked_wanted(threshold, overlap), _STREAM_CHARACTERS)
