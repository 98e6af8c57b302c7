"""Encoded text in a temporary file, from which it is read back in any order."""

import zlib
from collections.abc import Iterable
from typing import IO

import numpy as np

from .text import END


class Spool:
    """Writes blocks of word ids to ``file``, counting each word, and reads any block back.

    A block is a 1-D int32 array of whole sentences, each followed by the id ``END``.
    """

    def __init__(self, file: IO[bytes], blocks: Iterable[np.ndarray], n_words: int) -> None:
        self._file = file
        self._offsets = [0]
        self._first_sentences: list[int] = []
        self.counts = np.zeros(n_words, np.int64)
        self.checksum = 0
        for ids in blocks:
            self._first_sentences.append(int(self.counts[END]))
            self._offsets.append(self._offsets[-1] + file.write(ids.tobytes()))
            np.add.at(self.counts, ids, 1)
            self.checksum = zlib.crc32(ids.data, self.checksum)

    def __len__(self) -> int:
        return len(self._first_sentences)

    def read(self, block: int) -> tuple[np.ndarray, int]:
        """Give a block's ids and the number of its first sentence."""
        start, end = self._offsets[block : block + 2]
        self._file.seek(start)
        return np.frombuffer(self._file.read(end - start), np.int32), self._first_sentences[block]
