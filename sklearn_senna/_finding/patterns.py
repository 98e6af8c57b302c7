"""Find the matches of regular expressions, and check those that carry a checksum."""

import ipaddress
import re
from collections.abc import Callable, Iterator

from .._utils.messages import brief
from ..tags import Entity

Expression = str | re.Pattern[str]


def _passes_luhn(text: str) -> bool:
    digits = [int(character) for character in reversed(text) if character.isdecimal()]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    total = sum(digits[::2]) + sum(doubled)
    return total > 0 and total % 10 == 0


def _is_iban(text: str) -> bool:
    plain = re.sub("[^A-Za-z0-9]", "", text)
    if not 15 <= len(plain) <= 34:
        return False
    return int("".join(str(int(character, 36)) for character in plain[4:] + plain[:4])) % 97 == 1


def _is_ip_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


# What a group of one of these names matches must pass its check.
_CHECKS: dict[str, Callable[[str], bool]] = {
    "luhn": _passes_luhn,
    "iban": _is_iban,
    "ip_address": _is_ip_address,
}


class Pattern:
    def __init__(self, expression: Expression, label: str) -> None:
        where = f"the pattern {brief(expression)} of {label!r}"
        if not isinstance(getattr(expression, "pattern", expression), str):
            raise ValueError(f"{where} is no regular expression; give a str, or a list of them.")
        try:
            self._compiled = re.compile(expression)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(
                f"{where} is broken: {error}. To match a character such as ( or *, put a "
                "backslash before it, or list the text under terms."
            ) from None
        self._label = label
        self._checks = [name for name in _CHECKS if name in self._compiled.groupindex]

    def find(self, text: str) -> Iterator[Entity]:
        matches = self._checked(text) if self._checks else self._compiled.finditer(text)
        for match in matches:
            if match[0]:
                yield Entity(*match.span(), self._label, match[0], 1.0)

    def _checked(self, text: str) -> Iterator[re.Match[str]]:
        position = 0
        while position < len(text) and (match := self._compiled.search(text, position)):
            position = match.start() + 1
            if passing := next(filter(self._passes, self._shortened(match)), None):
                yield passing
                position = max(position, passing.end())

    def _shortened(self, match: re.Match[str]) -> Iterator[re.Match[str]]:
        """A card's number may have run on into the word or number after it."""
        yield match
        for end in range(match.end() - 1, match.start(), -1):
            if match.string[end].isspace() and (
                shorter := self._compiled.fullmatch(match.string, match.start(), end)
            ):
                yield shorter

    def _passes(self, match: re.Match[str]) -> bool:
        return all(match[name] is None or _CHECKS[name](match[name]) for name in self._checks)
