"""Lists of strings packed into two arrays, which save and load far faster than a dict."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypedDict

import numpy as np


class PackedStrings(TypedDict):
    """The UTF-8 bytes of some strings end to end, and each string's length."""

    utf8: np.ndarray
    lengths: np.ndarray  # in characters, since no separator is safe inside a token


def pack_strings(strings: Sequence[str]) -> PackedStrings:
    utf8 = "".join(strings).encode("utf-8", "surrogatepass")
    return {
        "utf8": np.frombuffer(utf8, np.uint8).copy(),
        "lengths": np.fromiter(map(len, strings), np.int32, len(strings)),
    }


def unpack_strings(packed: PackedStrings) -> list[str]:
    text = packed["utf8"].tobytes().decode("utf-8", "surrogatepass")
    bounds = [0, *np.cumsum(packed["lengths"]).tolist()]
    return [text[start:end] for start, end in pairwise(bounds)]
