"""Fit personal_details on invented and real text, and take real names out of its vocabulary."""

from collections import Counter
from pathlib import Path
from random import Random

from sklearn_senna import SennaTagger
from sklearn_senna._encoding.word_features import Spellings
from sklearn_senna._utils.packed_strings import unpack_strings

from ..multilingual.training import tables
from ..ready.corpus import Corpus, joined
from ..ready.shipping import with_rounded_weights
from ..ready.vocabularies import drop_entries
from .invented import TOKENIZER, invented_corpus
from .real import names_corpus, privacy_corpus
from .sources import real_sentences
from .written import written_corpus

# A window of nine reaches from a quoted key to its value: "password": "x".
NETWORK = {"window_size": 9, "hidden_layer_sizes": (128,), "dropout": 0.2, "word_dropout": 0.15}
N_EPOCHS = 3
N_INVENTED = 1_600_000  # tokens
_N_WRITTEN_COPIES = 4
_SWAPPED = 0.35  # the share of real sentences that get invented names
_FEWEST_USES = 3
_LONGEST = {"suffixes": "suffix4", "prefixes": "prefix3"}
_PUBLIC = ("O", "ORG", "LOC")
_LISTED = ("PER", "ADDRESS", "BIRTH_DATE")  # invented from lists of common words


def _real_corpus(folder: Path, rng: Random) -> Corpus:
    parts = [names_corpus(*pair, _SWAPPED, rng) for pair in real_sentences(folder).items()]
    parts += privacy_corpus("tab", 4, rng), privacy_corpus("meddocan", 1, rng)
    return joined([*parts, written_corpus(_N_WRITTEN_COPIES, rng)])


def _uses(corpus: Corpus, labels: tuple[str, ...]) -> Counter:
    """Count the words that have these labels, spelled as in the table of words."""
    as_written = Counter(
        word
        for words, tags in zip(*corpus, strict=True)
        for word, tag in zip(words, tags, strict=True)
        if tag.rpartition("-")[2] in labels
    )
    uses: Counter = Counter()
    entries = Spellings(list(as_written)).strings("word")
    for entry, count in zip(entries, as_written.values(), strict=True):
        uses[entry] += count
    return uses


def _without_rare_affixes(tagger: SennaTagger) -> SennaTagger:
    """Drop the longest affixes that no known word has. Most come from random strings."""
    words = unpack_strings(tagger.encoder_["spelling_inputs"][0]["vocabulary"])
    known = {name: set(Spellings(words).strings(longest)) for name, longest in _LONGEST.items()}

    def is_rare(name: str, entry: str) -> bool:
        return name in known and len(entry) == int(_LONGEST[name][-1]) and entry not in known[name]

    return drop_entries(tagger, is_rare)


def fitted_tagger(folder: Path) -> SennaTagger:
    rng = Random(0)
    real, invented = _real_corpus(folder, rng), invented_corpus(N_INVENTED, rng)
    # It forgets rare words, and those known only from identifiers or real people's details.
    uses = _uses(invented, _PUBLIC + _LISTED) + _uses(real, _PUBLIC)
    tagger = SennaTagger(word_vectors=list(tables(folder).values()), tokenizer=TOKENIZER, **NETWORK)
    tagger.set_params(max_iter=N_EPOCHS, random_state=0).fit(*joined([invented, real]))
    tagger._adopt({"temperature_": 1.0})  # for which the threshold of redaction was chosen
    drop_entries(tagger, lambda name, entry: name == "word" and uses[entry] < _FEWEST_USES)
    return _without_rare_affixes(with_rounded_weights(tagger))
