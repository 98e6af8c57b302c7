"""The finder that docs/architecture.rst shows."""

import re

from sklearn_senna import Entity, Tokenizer
from sklearn_senna._finding import Finder
from sklearn_senna.tagging._text_tagger import TextTagger


def long_words(text):
    words = re.finditer(r"\w{8,}", text)
    return [Entity(*word.span(), "LONG", word[0], 1.0) for word in words]


class LongWordFinder(Finder):
    def _find(self, batch, wanted, fixed):
        return batch.search(lambda texts: list(map(long_words, texts)))


class LongWordTagger(TextTagger):
    def _finder(self):
        return LongWordFinder(Tokenizer())
