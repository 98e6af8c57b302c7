"""The text that the multilingual teacher labels."""

import gzip
from collections import Counter

from sklearn_senna import Tokenizer

from ..corpora import data_path
from ..ready.corpus import Sentences, as_text
from ..ready.selection import richest

# Each file's language, and the most tokens to take of it.
FILES = {
    "factrueval_ru": ("ru", 70_000),
    "ntrex_rus": ("ru", 35_000),
    "wikiann_ru": ("ru", 50_000),
    "ntrex_spa": ("es", 30_000),
    "wikiann_es": ("es", 20_000),
    "europarl_es": ("es", 20_000),
    "ntrex_fra": ("fr", 35_000),
    "europarl_fr": ("fr", 30_000),
    "ntrex_ita": ("it", 35_000),
    "europarl_it": ("it", 30_000),
    "ntrex_nld": ("nl", 25_000),
    "wikiann_nl": ("nl", 20_000),
    "europarl_nl": ("nl", 15_000),
    "ntrex_pol": ("pl", 30_000),
    "wikiann_pl": ("pl", 35_000),
    "ntrex_deu": ("de", 40_000),
    "wikipedia_de": ("de", 70_000),
    "ntrex_zho-CN": ("zh", 40_000),
    "ntrex_swe": ("sv", 20_000),
}


def read_sentences(name: str) -> Sentences:
    with gzip.open(data_path(f"languages/text/{name}.txt.gz"), "rt", encoding="utf-8") as file:
        lines = [line.strip() for line in file]
    if name.startswith(("europarl", "wikiann")):
        lines = [as_text(line.split())[0] for line in lines]
    tokenizer = Tokenizer()
    return [words for line in lines for words in tokenizer.sentences(line) if len(words) > 2]


def chosen_sentences(name: str) -> Sentences:
    return richest(read_sentences(name), FILES[name][1], Counter())
