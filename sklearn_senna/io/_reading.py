"""What a reader gives."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ..text import Tokenizer
    from ._annotations.documents import Document


class TokenizedSentence(list[str]):
    """A sentence that knows its tokenizer, so that a tagger can split new texts alike."""

    tokenizer: "Tokenizer"

    @classmethod
    def of(cls, tokens: list[str], tokenizer: "Tokenizer") -> Self:
        sentence = cls(tokens)
        sentence.tokenizer = tokenizer
        return sentence


class Reading(tuple[Any, ...]):
    """``(X, y)`` or ``(X, y, groups)``, which also knows how its file was laid out."""

    layout = ""
    ids: Sequence[Hashable] | None = None  # of each sentence's record
    documents: "Sequence[Document] | None" = None  # where the file holds raw texts with spans
    is_one_document = False  # by its own mark, though each sentence has a group of its own

    @classmethod
    def of(
        cls,
        X: list[Any],
        y: list[Any] | None,
        groups: NDArray[np.intp] | None,
        layout: str,
        opens_document: Sequence[bool] = (),
    ) -> Self:
        reading = cls((X, y) if groups is None else (X, y, groups))
        reading.layout = layout
        reading.is_one_document = any(opens_document[:1]) and not any(opens_document[1:])
        return reading

    def __reduce__(self) -> tuple[type, tuple[tuple[Any, ...]]]:
        return tuple, (tuple(self),)


def document_groups(opens_document: Sequence[bool]) -> NDArray[np.intp]:
    """Number each sentence's document from 0."""
    if not any(opens_document[1:]):
        # One group for the whole file would make every grouped split fail.
        return np.arange(len(opens_document))
    return np.cumsum([False, *opens_document[1:]], dtype=np.intp)


def joined(corpora: Iterable[tuple[Any, ...]]) -> tuple[list[Any], Any, NDArray[np.intp]]:
    """Put several files' ``(X, y, groups)`` end to end, with no group in two of them."""
    X, y, groups = zip(*corpora, strict=True)
    firsts = np.cumsum([0, *(numbers.max(initial=-1) + 1 for numbers in groups)])
    tags = None if y[0] is None else list(chain.from_iterable(y))
    return list(chain.from_iterable(X)), tags, np.concatenate(list(map(np.add, groups, firsts)))
