"""Spell out the names of files as words, in which a tagger can find a person."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_EXTENSION = re.compile(
    r"\.(?i:pdf|docx?|odt|rtf|txt|xlsx?|csv|pptx?|jpe?g|png|heic|tiff?|dcm|zip|eml|msg|vcf|"
    r"mp[34]|m4a|wav|mov)\b"
)
_LONGEST_STEM = 120
_STEM_CHARACTERS = re.compile(r"[\w.'-]*")
# A capital after a small letter starts a new word, as in KellyBriggs.
_WORD = re.compile(r"[^\W\d_](?:(?!(?<=[a-zß-ÿ])[A-ZÀ-Þ])[^\W\d_])*")


class FileName(NamedTuple):
    """The words of a file's name, as matches in the text that holds it."""

    words: list[re.Match[str]]

    @property
    def spelled_out(self) -> str:
        return " ".join(word[0] for word in self.words)

    def in_text(self, start: int, end: int) -> tuple[int, int]:
        """Turn offsets in ``spelled_out`` into those of the same words in the text."""
        spelled = self.spelled_out
        first, last = spelled.count(" ", 0, start), spelled.count(" ", 0, end)
        return self.words[first].start(), self.words[last].end()


def file_names(text: str) -> Iterator[FileName]:
    """Give each name of a document, picture or recording that has several words."""
    done = 0
    for extension in _EXTENSION.finditer(text):
        end = extension.start()
        stem = _STEM_CHARACTERS.match(text[max(end - _LONGEST_STEM, done) : end][::-1])
        assert stem is not None
        if len(words := list(_WORD.finditer(text, end - stem.end(), end))) > 1:
            yield FileName(words)
        done = extension.end()
