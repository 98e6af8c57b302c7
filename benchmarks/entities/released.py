"""en_entities has the weights that commit 08e9176's scripts made, without addresses and handles.

No student of the present, cleaner text has yet matched it on the development splits.
"""

from itertools import pairwise

from sklearn_senna import SennaTagger, load_pretrained
from sklearn_senna._encoding.word_features import Spellings
from sklearn_senna._saving.ready import with_tables

from ..corpora import read_split
from ..ready.vocabularies import drop_addresses, drop_entries, table_without_addresses
from .labelled import training_corpora


def cleaned_tagger() -> SennaTagger:
    """Tweets split a handle from its "@". It is dropped unless it is also an ordinary word."""
    tagger = drop_addresses(load_pretrained("en_entities"))
    words, pieces = tagger.word_vectors
    tweets = [*training_corpora()["btc"][0], *read_split("wnut17", "train")[0]]
    handles = {word for tweet in tweets for sign, word in pairwise(tweet) if sign == "@"}
    entries = set(
        Spellings([word for word in handles if word.lower() not in words]).strings("word")
    )
    drop_entries(tagger, lambda name, entry: name == "word" and entry in entries)
    return with_tables(tagger, [table_without_addresses(words), pieces])
