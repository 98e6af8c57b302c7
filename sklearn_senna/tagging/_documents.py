"""Group sentences into documents, for the taggers and features that read context."""

from .._encoding.context import as_documents
from .._encoding.groups import numbered_groups
from .._encoding.sentences import check_sentences
from .._utils.types import Groups, Sentence, Sentences
from ..io._tokenized import tokenized_alike


def in_documents(X: Sentences, groups: Groups) -> list[Sentence]:
    """Give the same sentences, each knowing its document.

    A tagger with ``context="document"`` then reads a word's other uses, and
    ``TransformerFeature(context=...)`` the neighbouring sentences. Each sentence carries its whole
    document through splits, batches, pickles and this package's features. A step of your own that
    builds new lists loses that: call this function on its result, as after editing a sentence.

    Parameters
    ----------
    X : sequence of sentences
        As for :meth:`SennaTagger.fit`. They are not changed.
    groups : array-like of shape (n_sentences,)
        Such as a reader gives with ``return_groups=True``. A document is a run of neighbours of
        one group.

    Returns
    -------
    list of lists of tokens

    Examples
    --------
    >>> X = in_documents([["Okafor", "spoke"], ["Okafor", "left"], ["Rain"]], groups=[0, 0, 1])
    >>> X[1], X[1].document
    (['Okafor', 'left'], [['Okafor', 'spoke'], ['Okafor', 'left']])
    """
    given = check_sentences(X)
    sentences = tokenized_alike(given, list(map(list, given)))  # plain lists again
    return list(as_documents(sentences, numbered_groups(groups, len(sentences)).tolist()))
