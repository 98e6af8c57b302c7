"""Sentences that know their documents, and the inputs by which a network reads those."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Self, TypeVar

import numpy as np

from .._utils.types import Arrays, Sentence, Token

# Two inputs of one group id a token. A group is a document, or one word's uses in a document.
SAME_DOCUMENT, SAME_WORD = GROUP_INPUTS = "same_document", "same_word"

# The most tokens that a network reads at once, which bounds its memory. Training reads far fewer.
LONGEST_READ = 50_000

SomeSentence = TypeVar("SomeSentence", bound=Sentence)


class DocumentSentence(list[Token]):
    """A sentence that is ``document[place]``. Wherever it goes, its whole document goes along."""

    __slots__ = ("document", "place")

    document: list[Sentence]
    place: int

    @classmethod
    def of(cls, document: list[Sentence], place: int) -> Self:
        sentence = cls(document[place])
        sentence.document, sentence.place = document, place
        return sentence


def as_document(sentences: Iterable[Sentence]) -> list[DocumentSentence]:
    """Join sentences as one document, or as several of at most ``LONGEST_READ`` tokens."""
    joined, n_tokens = [], 0
    document: list[Sentence] = []
    for sentence in sentences:
        if (n_tokens := n_tokens + len(sentence)) > LONGEST_READ:
            document, n_tokens = [], len(sentence)
        document.append(sentence)
        joined.append(DocumentSentence.of(document, len(document) - 1))
    return joined


def as_documents(sentences: Iterable[Sentence], numbers: Iterable[int]) -> list[DocumentSentence]:
    """Make a document of each run of sentences that have the same number."""
    joined = []
    for _, run in groupby(zip(numbers, sentences, strict=True), lambda pair: pair[0]):
        joined += as_document(sentence for _, sentence in run)
    return joined


def share_document(sentence: object, other: object) -> bool:
    """Tell whether two sentences are of one document, so that a batch should not part them."""
    if type(sentence) is DocumentSentence and type(other) is DocumentSentence:
        return sentence.document is other.document
    return False


def has_documents(sentences: Iterable[object]) -> bool:
    return DocumentSentence in map(type, sentences)


def sentences_per_document(sentences: Sequence[Sentence]) -> float:
    return len(sentences) / (document_numbers(sentences).max(initial=0) + 1)


def document_numbers(sentences: Sequence[Sentence]) -> np.ndarray:
    """Number each sentence's document from 0. A lone sentence is a document of its own."""
    numbers: dict[int, int] = {}
    keys = (
        id(sentence.document) if type(sentence) is DocumentSentence else -index
        for index, sentence in enumerate(sentences)
    )
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def document_ranges(sentences: Sequence[Sentence], n_tokens: int) -> list[range]:
    """Cut sentences into chunks only where no document goes on, so that each is read once."""
    numbers = document_numbers(sentences).tolist()
    lasts = {number: index for index, number in enumerate(numbers)}
    chunks, start, size, open_until = [], 0, 0, 0
    for index, (sentence, number) in enumerate(zip(sentences, numbers, strict=True)):
        if size >= n_tokens and index > open_until:
            chunks.append(range(start, index))
            start, size = index, 0
        size += len(sentence)
        if lasts[number] > open_until:
            open_until = lasts[number]
    return [*chunks, range(start, len(sentences))]


def are_whole(sentences: Sequence[Sentence]) -> bool:
    """Tell whether the sentences make up whole documents, each in order and only once."""
    seen: set[int] = set()
    document: list[Sentence] = []
    place = 0
    for sentence in sentences:
        if type(sentence) is not DocumentSentence:
            if place < len(document):
                return False
            continue
        if place == len(document) and id(sentence.document) not in seen:
            document, place = sentence.document, 0
            seen.add(id(document))
        if sentence.document is not document or sentence.place != place:
            return False
        place += 1
    return place == len(document)


def whole_documents(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[int]]:
    """Give every sentence of these sentences' documents, and each given one's index there."""
    whole: list[Sentence | None] = []
    firsts: dict[int, tuple[int, list[Sentence]]] = {}
    places = []
    for sentence in sentences:
        if type(sentence) is DocumentSentence:
            if id(document := sentence.document) not in firsts:
                firsts[id(document)] = len(whole), document
                whole += [None] * len(document)
            places.append(firsts[id(document)][0] + sentence.place)
            whole[places[-1]] = sentence
        else:
            places.append(len(whole))
            whole.append(sentence)
    for first, document in firsts.values():
        for place in range(len(document)):
            if whole[first + place] is None:
                whole[first + place] = DocumentSentence.of(document, place)
    return [sentence for sentence in whole if sentence is not None], places


def in_same_documents(before: Sequence[Sentence], after: list[SomeSentence]) -> list[SomeSentence]:
    """Put transformed sentences in documents, as the sentences that they came from were."""
    if not has_documents(before):
        return after
    members: dict[int, list[int]] = {}
    for index, sentence in enumerate(before):
        if type(sentence) is DocumentSentence:
            members.setdefault(id(sentence.document), []).append(index)
    joined: list = list(after)
    for places in members.values():
        for index, sentence in zip(places, as_document(after[i] for i in places), strict=True):
            joined[index] = sentence
    return joined


def encode_groups(sentences: Sequence[Sentence], word_ids: np.ndarray) -> Arrays:
    """Give the two ``GROUP_INPUTS``, each (n_tokens,), from an id for each token's word."""
    lengths = np.fromiter(map(len, sentences), int, len(sentences))
    documents = document_numbers(sentences).repeat(lengths)
    return {SAME_DOCUMENT: documents, SAME_WORD: documents * len(word_ids) + word_ids}


def renumbered(groups: np.ndarray) -> np.ndarray:
    """Give the same groups the numbers from 1 up, since 0 is for padding."""
    return np.unique(groups, return_inverse=True)[1].astype(np.int32) + 1
