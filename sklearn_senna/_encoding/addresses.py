"""Keep email addresses, URLs and handles out of every vocabulary that is learned from text.

A model file is shared more freely than its training text, and these strings each point to one
person. They are read as unknown words, which is what nearly all of them are in new text anyway.
"""

import re
from collections.abc import Iterable
from typing import TypeVar

Value = TypeVar("Value")

_ADDRESS = re.compile(
    r"""
    @\d*[^\W\d] | @[\w-]+\.[^\W\d]  # a handle, or an email address from its sign on
    | ://\w | \bwww\.\w
    | \w\.(?:com|org|net|edu|gov)\b | \w\.[a-z]{2,}/\w  # a URL with no scheme
    """,
    re.VERBOSE | re.IGNORECASE,
)


def holds_address(value: object) -> bool:
    """Tell whether a string has an address anywhere in it, as ``"word=@orla"`` does."""
    return isinstance(value, str) and _ADDRESS.search(value) is not None


def without_addresses(values: Iterable[Value]) -> list[Value]:
    """Give the distinct values that may enter a vocabulary, in their order."""
    return [value for value in dict.fromkeys(values) if not holds_address(value)]
