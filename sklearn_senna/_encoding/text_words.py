"""Words as offsets into a text, so that only those which are asked for become strings."""

from codecs import utf_32_le_encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, overload

import numpy as np


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


@dataclass(frozen=True, slots=True, eq=False)
class TextWords(Sequence[str]):
    text: str
    codes: np.ndarray  # the text's code points
    starts: np.ndarray
    ends: np.ndarray

    def part(self, where: slice | np.ndarray) -> Self:
        return type(self)(self.text, self.codes, self.starts[where], self.ends[where])

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[str]:
        text, extents = self.text, zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return iter([text[start:end] for start, end in extents])

    @overload
    def __getitem__(self, where: int) -> str: ...

    @overload
    def __getitem__(self, where: slice) -> list[str]: ...

    def __getitem__(self, where: int | slice) -> str | list[str]:
        if isinstance(where, slice):
            return list(self.part(where))
        return self.text[self.starts[where] : self.ends[where]]
