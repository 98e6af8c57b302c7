"""Keep every development and test sentence from the teachers and their students."""

import re
from collections.abc import Iterable, Iterator

from .corpus import Corpus

_RUN = 8  # words
_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|[^\W\d_]+")


def _keys(words: list[str]) -> Iterator[int]:
    """Give a hash of all its letters, and one of each run of words. Tokens and case are ignored."""
    text = " ".join(words).casefold()
    found = _WORD.findall(re.sub(r"(?<=[\u2e80-\u9fff]) ", "", text))
    yield hash("".join(found))
    for start in range(len(found) - _RUN + 1):
        yield hash("".join(found[start : start + _RUN]))


class HeldOut:
    """A sentence is held out if it equals one of these, or shares a run of eight words with one."""

    def __init__(self, sentences: Iterable[list[str]]) -> None:
        self._keys = {key for words in sentences for key in _keys(words)}

    def __contains__(self, words: list[str]) -> bool:
        return not self._keys.isdisjoint(_keys(words))

    def removed_from(self, corpus: Corpus) -> Corpus:
        pairs = [pair for pair in zip(*corpus, strict=True) if pair[0] not in self]
        return [words for words, _ in pairs], [tags for _, tags in pairs]
