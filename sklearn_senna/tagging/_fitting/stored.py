"""Labelled sentences that wait in a temporary file, and are trained on a part at a time."""

import math
import pickle
import tempfile
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import IO, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._encoding.sentences import (
    check_weights,
    is_sequence,
    sentence_chunks,
    unequal_lengths,
)
from ..._utils.types import Groups, Labels, Sentence, Sentences, Tags
from .corpus import Corpus, useful_sentences

BLOCK_TOKENS = 16_384
# A part is this many blocks, drawn from all over the corpus: about a million tokens.
PART_BLOCKS = 64


@dataclass(frozen=True)
class _Block:
    """Consecutive sentences that are written and read together."""

    numbers: range  # of its sentences
    position: int  # in the file


@dataclass(frozen=True)
class StoredCorpus:
    """A corpus in a temporary file. Memory holds only a few numbers for each sentence."""

    file: IO[bytes]
    blocks: list[_Block]
    lengths: np.ndarray
    weights: np.ndarray
    is_labelled: np.ndarray
    is_kept: np.ndarray
    word_column: str
    kind: type[Corpus]  # of its parts

    @classmethod
    def write(
        cls,
        kind: type[Corpus],
        file: IO[bytes],
        X: Sentences,
        y: Labels,
        sample_weight: ArrayLike | None,
        word_column: str,
    ) -> Self:
        """Read ``X`` and ``y`` once, side by side, and check them."""
        blocks, lengths, is_labelled = [], [np.empty(0, int)], [np.empty(0, bool)]
        chunks, labels, n_read = sentence_chunks(X, BLOCK_TOKENS), iter(y), 0
        for numbers, sentences in chunks:
            given = list(islice(labels, len(sentences)))
            if len(given) < len(sentences):
                n_sentences = numbers.stop + sum(len(rest) for rest, _ in chunks)
                raise unequal_lengths(n_sentences, n_read + len(given), "X", "y")
            tags = kind.checked_labels(given, sentences, first=n_read)
            blocks.append(_Block(numbers, file.tell()))
            pickle.dump((sentences, tags), file)
            lengths.append(np.fromiter(map(len, sentences), int))
            is_labelled.append(np.fromiter(map(kind.has_label, sentences, tags), bool))
            n_read = numbers.stop
        if n_left := sum(1 for _ in labels):
            raise unequal_lengths(n_read, n_read + n_left, "X", "y")
        return cls(
            file,
            blocks,
            np.concatenate(lengths),
            check_weights(sample_weight, n_read),
            np.concatenate(is_labelled),
            np.ones(n_read, bool),
            word_column,
            kind,
        )

    def __len__(self) -> int:
        return int(self.is_kept.sum())

    @property
    def n_tokens(self) -> int:
        return int(self.lengths[self.is_kept].sum())

    @property
    def mean_weight(self) -> float:
        return float(self.weights[self.is_kept].mean())

    def without_idle(self) -> Self:
        """Leave out the sentences that teach nothing."""
        return replace(self, is_kept=useful_sentences(self.is_labelled, self.weights))

    def split(self, fraction: float, rng: np.random.Generator) -> NoReturn:
        raise AssertionError("training_corpus keeps a corpus that will be split in memory")

    def parts(self, rng: np.random.Generator | None = None) -> Iterator[Corpus]:
        """Give every sentence once: in order, or with ``rng`` in blocks drawn at random."""
        order = np.arange(len(self.blocks)) if rng is None else rng.permutation(len(self.blocks))
        for chosen in np.array_split(order, math.ceil(len(order) / PART_BLOCKS)):
            if len(part := self.read([self.blocks[index] for index in chosen])):
                yield part

    def read(self, blocks: list[_Block]) -> Corpus:
        """Give the kept sentences of some blocks as a corpus in memory."""
        sentences: list[Sentence] = []
        tags: list[Tags] = []
        for block in blocks:
            self.file.seek(block.position)
            block_sentences, block_tags = pickle.load(self.file)  # which this process wrote
            sentences += block_sentences
            tags += block_tags
        numbers = np.fromiter(chain.from_iterable(block.numbers for block in blocks), int)
        corpus = self.kind(sentences, tags, self.weights[numbers], None, numbers, self.word_column)
        return corpus.subset(self.is_kept[numbers])


TrainingCorpus = Corpus | StoredCorpus


@contextmanager
def training_corpus(
    kind: type[Corpus],
    X: Sentences,
    y: Labels,
    sample_weight: ArrayLike | None,
    groups: Groups | None,
    word_column: str,
    will_be_split: bool,
) -> Iterator[TrainingCorpus]:
    """Check the caller's data. A stream of more than one part is kept on disk."""
    is_stream = is_sequence(X) and not isinstance(X, Sized) and is_sequence(y)
    if not is_stream or will_be_split:
        yield kind.checked(X, y, sample_weight, groups, word_column)
        return
    with tempfile.TemporaryFile() as file:
        stored = StoredCorpus.write(kind, file, X, y, sample_weight, word_column)
        if len(stored.blocks) > PART_BLOCKS:
            yield stored
        else:
            whole = stored.read(stored.blocks)
            yield kind.checked(whole.sentences, whole.tags, whole.weights, groups, word_column)
