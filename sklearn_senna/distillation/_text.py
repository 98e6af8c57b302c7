"""The unlabelled text: read once, split, and kept on disk a chunk at a time."""

import hashlib
import json
import os
import pickle
from collections.abc import Iterable, Iterator
from copy import copy
from typing import IO, NamedTuple

import joblib

from .._encoding.context import document_numbers, share_document, whole_documents
from .._encoding.documents import check_documents, check_text
from .._encoding.sentences import Tokens, check_sentences, is_sequence
from .._utils.messages import located
from .._utils.types import Document, Sentence
from ..tagging._extraction import documents_of
from ..text._tokenizer import Split, Tokenizer

# Chunks start small, so that even a short job shows its pace and can be resumed.
_FIRST_CHUNK, _LARGEST_CHUNK, _GROWTH = 200, 8000, 1.25
_CHARACTERS_A_TOKEN = 6


class Chunk(NamedTuple):
    first: int  # the number of its first document
    documents: list[Document]
    splits: list[list[Split]]  # of each raw text, its sentences

    @property
    def sentences(self) -> list[Sentence]:
        sentences: list[Sentence] = []
        for document, splits in zip(self.documents, self.splits, strict=True):
            if isinstance(document, str):
                sentences += documents_of([splits])
            elif document:
                sentences.append(document)
        return sentences


class StoredChunk(NamedTuple):
    position: int  # in the file
    digest: str  # of its content
    n_sentences: int
    n_tokens: int


def _documents(unlabelled: Iterable[Document]) -> Iterator[tuple[int, list[Document]]]:
    if isinstance(unlabelled, os.PathLike):
        raise ValueError("unlabelled must hold texts; read a file with io.TextCorpus(path).")
    if not is_sequence(unlabelled):
        check_documents(unlabelled, "unlabelled")  # which says what is wrong
    waiting: list[Document] = []
    first, size, wanted = 0, 0.0, float(_FIRST_CHUNK)
    for number, document in enumerate(unlabelled):
        if size >= wanted and not share_document(waiting[-1], document):
            yield first, waiting
            first, waiting, size = number, [], 0
            wanted = min(wanted * _GROWTH, _LARGEST_CHUNK)
        if is_sequence(document):
            waiting.append(copy(check_sentences([document], "unlabelled", number)[0]))
            size += 1 + len(waiting[-1])
        else:
            waiting.append(check_text(document, number, "unlabelled"))
            size += 1 + len(document) / _CHARACTERS_A_TOKEN
    yield first, waiting


def _chunk(first: int, documents: list[Document], tokenizer: Tokenizer) -> Chunk:
    split = iter(tokenizer._sentences([one for one in documents if isinstance(one, str)]))
    chunk = Chunk(first, documents, [next(split) if isinstance(d, str) else [] for d in documents])
    # A bad token is refused now, and not hours into the labelling.
    numbers = [
        number
        for number, (document, own) in enumerate(zip(documents, chunk.splits, strict=True), first)
        for _ in range(len(own) if isinstance(document, str) else bool(document))
    ]
    with located("in unlabelled"):
        Tokens(chunk.sentences, "word", numbers)
    return chunk


def _digest(chunk: Chunk) -> str:
    # A teacher may read a sentence's whole document.
    whole, places = whole_documents(chunk.sentences)
    content = chunk.documents, whole, places, document_numbers(whole).tolist()
    try:
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]
    except TypeError:  # columns that hold arrays or sets
        return joblib.hash(content)


class StoredText:
    def __init__(
        self, file: IO[bytes], unlabelled: Iterable[Document], tokenizer: Tokenizer
    ) -> None:
        self._file = file
        self.chunks: list[StoredChunk] = []
        for first, documents in _documents(unlabelled):
            chunk = _chunk(first, documents, tokenizer)
            if lengths := list(map(len, chunk.sentences)):
                stored = StoredChunk(file.tell(), _digest(chunk), len(lengths), sum(lengths))
                self.chunks.append(stored)
                pickle.dump(chunk, file)
        if not self.chunks:
            raise ValueError("unlabelled has no tokens; give the teacher some text to label.")
        self.n_tokens = sum(chunk.n_tokens for chunk in self.chunks)

    def read(self, stored: StoredChunk) -> Chunk:
        self._file.seek(stored.position)
        return pickle.load(self._file)  # written by this process, just now
