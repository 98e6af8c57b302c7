"""Harmless messages and labels in every language, from the translations of three programs."""

import re
from functools import cache
from importlib.metadata import distribution

from babel.messages.mofile import read_mo

PROGRAMS = ("django", "django-oscar", "wagtail")  # all under the BSD licence
_FOLDERS = {"en": ("de",), "pt": ("pt_BR", "pt_PT"), "zh": ("zh_Hans",)}
# Placeholders, markup, addresses and the names of firms.
_UNFIT = re.compile(r"[%{}<>@\n]|://|Django|Wagtail|Oscar|Google|PayPal|Twitter|Facebook|Virgin")


@cache
def messages(language: str) -> list[str]:
    """Give the messages. Those in English are the originals of the German ones."""
    found = set()
    folders = _FOLDERS.get(language, (language,))
    for program in PROGRAMS:
        for path in distribution(program).files:
            if path.suffix == ".mo" and path.parts[-3] in folders:
                with path.locate().open("rb") as file:
                    for message in read_mo(file):
                        text = message.id if language == "en" else message.string
                        if message.id and not message.pluralizable:
                            found.add(text.strip())
    return sorted(text for text in found if 1 < len(text) < 160 and not _UNFIT.search(text))


@cache
def labels(language: str) -> list[str]:
    """Give the messages that are as short as a field's name."""
    longest = 6 if language == "zh" else 24
    short = (text for text in messages(language) if len(text) <= longest)
    return [text for text in short if re.fullmatch(r"[^\W\d]+(?: [^\W\d]+){0,2}", text)]


@cache
def words(language: str) -> list[str]:
    if language == "zh":
        return labels(language)
    found = {word for text in messages(language) for word in re.findall(r"[^\W\d_]{3,14}", text)}
    return sorted(found if language == "de" else {word.lower() for word in found})
