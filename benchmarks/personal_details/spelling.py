"""Ways to respell a text, for keys, user names, passwords and names in oblique cases."""

import re
import string
import unicodedata
from random import Random

_LOOKALIKES = {"a": "@4", "e": "3", "i": "1!", "o": "0", "s": "$5"}


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]


def without_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", decomposed))


def as_ascii(text: str, rng: Random) -> str:
    """Keep the Latin letters, or give random ones for a text in another script."""
    letters = re.sub("[^A-Za-z]", "", without_accents(text))
    return letters or "".join(rng.choices(string.ascii_lowercase + "aeiou" * 3, k=6))


def with_digits_for_letters(text: str, rng: Random) -> str:
    return "".join(rng.choice(_LOOKALIKES.get(letter, "") + letter) for letter in text)


def as_identifier(text: str, rng: Random) -> str:
    """Join the words as a program would: date_of_birth, dateOfBirth, date-of-birth."""
    words = re.findall(r"\w+", without_accents(text).lower()) or [text]
    camel = words[0] + "".join(map(capitalised, words[1:]))
    snake = "_".join(words)
    others = capitalised(camel), snake.upper(), "-".join(words), "".join(words), ".".join(words)
    return rng.choices([snake, camel, *others], [10, 5, 2, 1, 1, 1, 1])[0]


def declined(text: str, endings: list[str], rng: Random) -> str:
    """Put each word in an oblique case, roughly. ``endings`` are like "a>y,ę"."""

    def decline(word: str) -> str:
        for rule in endings:
            ending, replacements = rule.split(">")
            if word.endswith(ending):
                return word.removesuffix(ending) + rng.choice(replacements.split(","))
        return word

    return " ".join(map(decline, text.split(" ")))
