"""Words as offsets into a text, so that only those which are asked for become strings."""

from codecs import utf_32_le_encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, overload

import numpy as np

from .._utils.packed_strings import PackedStrings


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


@dataclass(frozen=True, slots=True, eq=False)
class TextWords(Sequence[str]):
    """The words ``text[starts[i]:ends[i]]``, as a sequence that makes strings only on demand."""

    text: str
    codes: np.ndarray  # the text's code points
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of_packed(cls, packed: PackedStrings) -> Self:
        text = packed["utf8"].tobytes().decode("utf-8", "surrogatepass")
        # Clipped, since kernels check no bounds and a file may be damaged.
        bounds = np.cumulative_sum(packed["lengths"], include_initial=True).clip(0, len(text))
        return cls(text, code_points(text), bounds[:-1], bounds[1:])

    def part(self, where: slice | np.ndarray) -> Self:
        return type(self)(self.text, self.codes, self.starts[where], self.ends[where])

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[str]:
        # A memoryview gives Python's ints one at a time, where tolist would hold them all.
        text, extents = self.text, zip(self.starts.data, self.ends.data, strict=True)
        return (text[start:end] for start, end in extents)

    @overload
    def __getitem__(self, where: int) -> str: ...

    @overload
    def __getitem__(self, where: slice) -> list[str]: ...

    def __getitem__(self, where: int | slice) -> str | list[str]:
        if isinstance(where, slice):
            return list(self.part(where))
        return self.text[self.starts[where] : self.ends[where]]
