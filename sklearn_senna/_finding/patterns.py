"""Find the matches of regular expressions, and check those that carry a checksum."""

import ipaddress
import re
from collections.abc import Callable, Iterator
from importlib import import_module

from .._utils.messages import brief
from ..tags import Entity

Expression = str | re.Pattern[str]

# The modules of python-stdnum for national numbers that are plain digits, by their lengths.
_NATIONAL_IDS = {
    11: ("pl.pesel", "br.cpf", "de.idnr", "tr.tckimlik", "no.fodselsnummer", "be.nn"),
    12: ("in_.aadhaar", "se.personnummer"),
    13: ("za.idnr", "ro.cnp", "ch.ssn"),
    15: ("fr.nir",),
    18: ("cn.ric",),
}
_WORD_LIKE = re.compile("[A-Z]?[a-z]{3,}|[0-9]{4,}")


def _compact(text: str) -> str:
    """Keep only the letters and digits, with the digits of any script in ASCII."""
    return "".join(str(int(c)) if c.isdecimal() else c for c in text if c.isalnum())


def _passes(standard: str, number: str) -> bool:
    """Check a number with a module of python-stdnum, which is imported when first needed."""
    return import_module(f"stdnum.{standard}").is_valid(number)


def _passes_luhn(text: str) -> bool:
    digits = "".join(filter(str.isdecimal, _compact(text)))
    return bool(digits.strip("0")) and _passes("luhn", digits)


def _is_iban(text: str) -> bool:
    number = _compact(text)
    return 15 <= len(number) <= 34 and _passes("iso7064.mod_97_10", number[4:] + number[:4])


def _is_national_id(text: str) -> bool:
    number = _compact(text)
    return any(_passes(standard, number) for standard in _NATIONAL_IDS.get(len(number), ()))


def _is_ip_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def _is_phone_number(text: str) -> bool:
    """Tell whether the digits are a country's code and one of its numbers."""
    import phonenumbers

    try:
        number = phonenumbers.parse(f"+{_compact(text)}")
    except phonenumbers.NumberParseException:
        return False
    # After a plus sign, the right length is evidence enough.
    check = phonenumbers.is_possible_number if "+" in text else phonenumbers.is_valid_number
    return check(number)


def _looks_random(text: str) -> bool:
    """Tell a generated key from a long name in code or a path, which is mostly words."""
    has_each_kind = all(re.search(kind, text) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return has_each_kind and sum(map(len, _WORD_LIKE.findall(text))) < 0.55 * len(text)


# In a pattern with a named group such as (?P<luhn>...), the group's text must pass that check.
_CHECKS: dict[str, Callable[[str], bool]] = {
    "luhn": _passes_luhn,
    "iban": _is_iban,
    "ip_address": _is_ip_address,
    "valid_national_id": _is_national_id,
    "valid_phone_number": _is_phone_number,
    "looks_random": _looks_random,
}


class Pattern:
    """A regular expression with its label, and the checks that its groups name."""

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
        """Give the matches that are not empty, from left to right."""
        for match in self.matches(text, 0, len(text)):
            if match[0]:
                yield Entity(*match.span(), self._label, match[0], 1.0)

    def matches(self, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
        """Give the matches between two offsets."""
        search = self._checked if self._checks else self._compiled.finditer
        return search(text, start, end)

    def _checked(self, text: str, position: int, end: int) -> Iterator[re.Match[str]]:
        while position < end and (match := self._compiled.search(text, position, end)):
            position = match.start() + 1
            if passing := next(filter(self._is_valid, self._shortened(match)), None):
                yield passing
                position = max(position, passing.end())

    def _shortened(self, match: re.Match[str]) -> Iterator[re.Match[str]]:
        """Give a match, then its prefixes that match: a card number may run into the next one."""
        yield match
        if "looks_random" in self._checks:  # a secret key may be of any length, and is never cut
            return
        for end in range(match.end() - 1, match.start(), -1):
            if (match.string[end].isspace() or match.string[end] == "-") and (
                shorter := self._compiled.fullmatch(match.string, match.start(), end)
            ):
                yield shorter

    def _is_valid(self, match: re.Match[str]) -> bool:
        return all(match[name] is None or _CHECKS[name](match[name]) for name in self._checks)
