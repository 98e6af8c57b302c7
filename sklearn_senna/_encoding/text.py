"""Running text as the ids that language models read: each sentence's words, then ``END``."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, repeat
from typing import Self

import numpy as np

from .._utils.messages import brief
from .._utils.types import Sentence, Sentences
from .addresses import without_addresses
from .normal_form import normal_form
from .sentences import Tokens, sentence_chunks

# As context, END also stands for every position outside the sentence.
UNKNOWN, END = 0, 1
MARKS = ("<unk>", "</s>")

# None for all words, a number of the most frequent, or the words.
Vocabulary = int | Iterable[str] | None

_BLOCK_TOKENS = 16_384
# With a limit on the vocabulary, counting holds at most this many types, or ten times the limit.
_MOST_TYPES = 1_000_000


def check_rereadable(X: Sentences | None, name: str = "X") -> None:
    if isinstance(X, Iterator):
        raise ValueError(
            f"{name} is a one-shot {type(X).__name__}, but fitting reads it several times. Pass a "
            "list, an io.TextCorpus, or any object whose __iter__ starts again from the beginning."
        )


@dataclass
class Part:
    """The sentences of ``X`` at which ``keep`` is true, read from ``X`` on each pass."""

    X: Sentences
    keep: np.ndarray

    def __iter__(self) -> Iterator[Sentence]:
        return compress(self.X, self.keep)


def _word_blocks(
    X: Sentences, word_column: str, lowercase: bool, name: str
) -> Iterator[tuple[list[str], list[int]]]:
    """Give the words of some sentences at a time, in their normal form, with their offsets."""
    for numbers, sentences in sentence_chunks(X, _BLOCK_TOKENS, name):
        tokens = Tokens(sentences, word_column, numbers)
        words = tokens.required_words(f" of {name}")
        if not "".join(words).isascii():
            words = list(map(normal_form, words))
        yield list(map(str.lower, words)) if lowercase else words, tokens.offsets


def _most_frequent(counts: Counter[str], limit: int | None) -> list[str]:
    """Give up to ``limit`` words, the most frequent first."""
    # Ties go by spelling, so that the order of the sentences does not matter.
    words = sorted(without_addresses(counts.keys() - MARKS))
    return sorted(words, key=counts.__getitem__, reverse=True)[:limit]


def _given_words(vocabulary: Iterable[str]) -> list[str]:
    """Check a caller's vocabulary, and give its distinct words in their normal form."""
    words = list(vocabulary)
    for word in words:
        if not isinstance(word, str):
            raise ValueError(f"vocabulary holds {brief(word)}; every word must be a str.")
    ordered = sorted(words) if isinstance(vocabulary, set | frozenset) else words
    return [
        word for word in dict.fromkeys(map(normal_form, map(str, ordered))) if word not in MARKS
    ]


class Lexicon:
    """A language model's words and their ids. ``MARKS`` come first; in text they are unknown."""

    def __init__(self, words: Sequence[str], word_column: str, lowercase: bool = False) -> None:
        self.words = np.array(words, object)
        self._word_column = word_column
        self._lowercase = lowercase
        self._ids = {word: index for index, word in enumerate(words) if index > END}

    @classmethod
    def learn(
        cls, X: Sentences, vocabulary: Vocabulary, word_column: str, lowercase: bool = False
    ) -> tuple[Self, int]:
        """Choose the words of ``X`` as ``vocabulary`` says; give them and the sentence count."""
        check_rereadable(X)
        given = limit = None
        if isinstance(vocabulary, Iterable):
            given = _given_words(vocabulary)
        elif vocabulary is not None:
            limit = int(vocabulary)
        counts: Counter[str] = Counter()
        n_sentences = n_tokens = 0
        for words, offsets in _word_blocks(X, word_column, lowercase, "X"):
            n_sentences, n_tokens = n_sentences + len(offsets) - 1, n_tokens + len(words)
            if given is None:
                counts.update(words)
            if limit and len(counts) > max(_MOST_TYPES, 10 * limit):
                counts = Counter(dict(counts.most_common(len(counts) // 2)))
        if not n_tokens:
            raise ValueError("X has no tokens; give at least one sentence that has some.")
        known = _most_frequent(counts, limit) if given is None else given
        if not known:
            raise ValueError(f"the vocabulary is empty, apart from {' and '.join(MARKS)}.")
        return cls([*MARKS, *known], word_column, lowercase), n_sentences

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, words: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(self._ids.get, words, repeat(UNKNOWN)), np.int32, len(words))

    def blocks(
        self, X: Sentences, name: str = "X", n_sentences: int | None = None
    ) -> Iterator[np.ndarray]:
        """Give the ids of whole sentences; ``n_sentences`` is how many an earlier pass found."""
        n_read = 0
        for words, offsets in _word_blocks(X, self._word_column, self._lowercase, name):
            n_read += len(offsets) - 1
            yield np.insert(self.encode(words), offsets[1:], END)
        if n_sentences not in (None, n_read):
            raise ValueError(
                f"{name} gave {n_sentences} sentences on one pass and {n_read} on the next. "
                "Each pass must start again from the beginning, as with a list or io.TextCorpus."
            )

    def all_ids(self, X: Sentences, n_sentences: int | None = None) -> np.ndarray:
        return np.concatenate([np.empty(0, np.int32), *self.blocks(X, "X", n_sentences)])


def sentence_numbers(ids: np.ndarray) -> np.ndarray:
    """Give each token the number of its sentence, to which the ``END`` after it belongs."""
    is_end = ids == END
    return np.cumsum(is_end, dtype=np.int32) - is_end


def windows(
    ids: np.ndarray, numbers: np.ndarray, positions: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """Give the ids at each of ``steps`` from each position, shaped (n_positions, n_steps).

    ``numbers`` is ``sentence_numbers(ids)``. A step that leaves the sentence gives ``END``.
    """
    neighbours = positions[:, None] + steps
    inside = (neighbours >= 0) & (numbers.take(neighbours, mode="clip") == numbers[positions, None])
    return np.where(inside, ids.take(neighbours, mode="clip"), np.int32(END))


def sum_by_sentence(ids: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(sentence_numbers(ids), values)
