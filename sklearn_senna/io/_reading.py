"""The tuple that the readers of labelled files return, and how to join several."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._annotations.documents import Document


class Reading(tuple[Any, ...]):
    """``(X, y)`` or ``(X, y, groups)``, which also knows how its file was laid out."""

    layout = ""  # in words, for summaries, such as "semantic roles"
    ids: Sequence[Hashable] | None = None  # of each sentence's record
    documents: "Sequence[Document] | None" = None  # where the file holds raw texts with spans
    is_one_document = False  # the file marks just one, so each sentence is its own group

    @classmethod
    def of(
        cls, X: list[Any], y: Any, layout: str, return_groups: bool, opens: Sequence[bool]
    ) -> Self:
        """Make a reading of sentences, given whether each ``opens`` a document."""
        has_documents = any(opens[1:])
        # One group for the whole file would make every grouped split fail.
        groups = np.cumsum([0, *opens[1:]], dtype=np.intp) if has_documents else np.arange(len(X))
        reading = cls((X, y, groups) if return_groups else (X, y))
        reading.layout = layout
        reading.is_one_document = any(opens) and not has_documents
        return reading

    def __reduce__(self) -> tuple[type, tuple[tuple[Any, ...]]]:
        return tuple, (tuple(self),)


def joined(corpora: Iterable[tuple[Any, ...]]) -> tuple[list[Any], Any, NDArray[np.intp]]:
    """Put several files' ``(X, y, groups)`` end to end, with no group in two of them."""
    X, y, groups = zip(*corpora, strict=True)
    firsts = np.cumsum([0, *(numbers.max(initial=-1) + 1 for numbers in groups)])
    tags = None if y[0] is None else list(chain.from_iterable(y))
    return list(chain.from_iterable(X)), tags, np.concatenate(list(map(np.add, groups, firsts)))
