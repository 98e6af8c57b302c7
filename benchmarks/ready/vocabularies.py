"""Drop what a shipped model must not hold, or does not need, from its vocabularies."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from sklearn_senna import SennaTagger, WordVectors
from sklearn_senna._encoding.addresses import holds_address
from sklearn_senna._encoding.inputs import N_RESERVED
from sklearn_senna._encoding.word_features import Spellings
from sklearn_senna._utils.packed_strings import pack_strings, unpack_strings

from .corpus import Sentences


def table_without_addresses(table: WordVectors) -> WordVectors:
    rows = [row for row, word in enumerate(table.words) if not holds_address(word)]
    return WordVectors([table.words[row] for row in rows], table.vectors[rows])


def drop_entries(tagger: SennaTagger, is_dropped: Callable[[str, str], bool]) -> SennaTagger:
    """Drop each entry for which ``is_dropped(input's name, entry)``. It is then read as unknown."""
    states, weights = [], dict(tagger.weights_)
    for state in tagger.encoder_["spelling_inputs"]:
        entries = unpack_strings(state["vocabulary"])
        is_kept = [not is_dropped(state["name"], entry) for entry in entries]
        entries = [entry for entry, keep in zip(entries, is_kept, strict=True) if keep]
        states.append(state | {"vocabulary": pack_strings(entries)})
        name = f"{state['name']}_table/embeddings"
        weights[name] = weights[name][np.array([True] * N_RESERVED + is_kept)]
    tagger._adopt({"encoder_": tagger.encoder_ | {"spelling_inputs": states}, "weights_": weights})
    return tagger


def drop_addresses(tagger: SennaTagger) -> SennaTagger:
    """A shape, such as "xx@xx.xx", has none of an address's letters, and stays."""
    return drop_entries(tagger, lambda name, entry: name != "shape" and holds_address(entry))


def drop_rare_words(tagger: SennaTagger, X: Sentences, least: int) -> SennaTagger:
    """Keep words seen ``least`` times. A handle that a corpus splits from its "@" never counts."""
    uses = Counter(word for words in X for before, word in pairwise(["", *words]) if before != "@")
    counts: Counter = Counter()
    for entry, count in zip(Spellings(list(uses)).strings("word"), uses.values(), strict=True):
        counts[entry] += count
    return drop_entries(tagger, lambda name, entry: name == "word" and counts[entry] < least)
