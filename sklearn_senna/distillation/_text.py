"""The unlabelled text: read once, split, and kept on disk a batch at a time."""

import hashlib
import json
import os
import pickle
from collections.abc import Iterable, Iterator
from copy import copy
from typing import IO, Any, NamedTuple

import joblib

from .._encoding.context import document_numbers, share_document, whole_documents
from .._encoding.documents import check_documents, check_text
from .._encoding.sentences import Tokens, check_sentences, is_sequence
from .._finding import Batch, SentenceBatch, TextBatch
from .._utils.messages import located
from .._utils.types import Document
from ..text._tokenizer import Tokenizer

# In tokens. Batches start small, so that even a short job shows its pace and can be resumed.
_FIRST_BATCH, _LARGEST_BATCH, _GROWTH = 200, 8000, 1.25
_CHARACTERS_A_TOKEN = 6


class StoredBatch(NamedTuple):
    """Where a batch lies in the file, and what it holds."""

    position: int
    digest: str  # of its content
    n_documents: int
    n_sentences: int
    n_tokens: int


class StoredText:
    """Raw texts or sentences in a temporary file. ``batches`` lists those that have tokens."""

    def __init__(
        self, file: IO[bytes], unlabelled: Iterable[Document], tokenizer: Tokenizer
    ) -> None:
        self._file = file
        self._tokenizer = tokenizer
        self.batches: list[StoredBatch] = []
        for first, documents in _runs_of_documents(unlabelled):
            batch = self._batch(documents, first)
            _check_tokens(batch)
            if lengths := [len(sentence) for sentence in batch.sentences if sentence]:
                sizes = len(documents), len(lengths), sum(lengths)
                self.batches.append(StoredBatch(file.tell(), _digest(batch, documents), *sizes))
                pickle.dump((batch, documents), file)
        if not self.batches:
            raise ValueError("unlabelled has no tokens; give the teacher some text to label.")
        self.n_tokens = sum(stored.n_tokens for stored in self.batches)

    def read(self, stored: StoredBatch) -> Batch:
        return self._load(stored)[0]

    def read_documents(self, stored: StoredBatch, places: Iterable[int]) -> list[Batch]:
        """Give some of a batch's documents, each as a batch of its own."""
        batch, documents = self._load(stored)
        return [self._batch([documents[place]], batch.first + place) for place in places]

    def _load(self, stored: StoredBatch) -> tuple[Batch, list[Document]]:
        self._file.seek(stored.position)
        return pickle.load(self._file)  # written by this process, just now

    def _batch(self, documents: list[Any], first: int) -> Batch:
        if documents and isinstance(documents[0], str):
            return TextBatch(documents, self._tokenizer, first, "unlabelled")
        return SentenceBatch(documents, "word", first, "unlabelled")


def _runs_of_documents(unlabelled: Iterable[Document]) -> Iterator[tuple[int, list[Document]]]:
    """Cut the input into batches of raw texts or of sentences. Give (first one's index, batch)."""
    if isinstance(unlabelled, os.PathLike):
        raise ValueError("unlabelled must hold texts; read a file with io.TextCorpus(path).")
    if not is_sequence(unlabelled):
        check_documents(unlabelled, "unlabelled")  # which says what is wrong
    waiting: list[Document] = []
    first, size, wanted = 0, 0.0, float(_FIRST_BATCH)
    for number, document in enumerate(unlabelled):
        is_full = size >= wanted and not share_document(waiting[-1], document)
        if is_full or (waiting and is_sequence(waiting[-1]) != is_sequence(document)):
            yield first, waiting
            first, waiting, size = number, [], 0
            wanted = min(wanted * _GROWTH, _LARGEST_BATCH)
        if is_sequence(document):
            waiting.append(copy(check_sentences([document], "unlabelled", number)[0]))
            size += 1 + len(waiting[-1])
        else:
            waiting.append(check_text(document, number, "unlabelled"))
            size += 1 + len(document) / _CHARACTERS_A_TOKEN
    yield first, waiting


def _check_tokens(batch: Batch) -> None:
    """Refuse a bad token now, and not hours into the labelling."""
    with located("in unlabelled"):
        Tokens(batch.sentences, "word", batch.first + batch.sentence_documents)


def _digest(batch: Batch, documents: list[Document]) -> str:
    """Give a hash of all that a teacher may read, which includes a sentence's whole document."""
    whole, places = whole_documents([sentence for sentence in batch.sentences if sentence])
    content = documents, whole, places, document_numbers(whole).tolist()
    try:
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]
    except TypeError:  # columns that hold arrays or sets
        return joblib.hash(content)
