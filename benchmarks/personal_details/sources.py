"""The real sentences, with people, organisations and places. None has restrictive terms."""

import re
import sysconfig
from collections import Counter
from itertools import islice
from pathlib import Path

from sklearn_senna.io import TextCorpus

from ..corpora import data_path, read_split
from ..entities import training as english
from ..entities.labelled import held_out
from ..entities.labelled import labelled_corpora as english_corpora
from ..multilingual.teacher import taught_corpus
from ..multilingual.training import labelled_corpora
from ..ready.corpus import Corpus, Sentences, joined, relabelled, retokenized, sampled
from ..ready.written import written_corpus
from .invented import TOKENIZER

_LABELLED = {
    "de": "de_germeval",
    "pt": "pt_uner",
    "sv": "sv_uner",
    "da": "da_uner",
    "zh": "zh_simplified_uner",
}
# The texts that the teacher of multilingual_entities labelled.
_TAUGHT = {
    "es": ("ntrex_spa", "wikiann_es", "europarl_es"),
    "fr": ("ntrex_fra", "europarl_fr"),
    "it": ("ntrex_ita", "europarl_it"),
    "nl": ("ntrex_nld", "wikiann_nl", "europarl_nl"),
    "pl": ("ntrex_pol", "wikiann_pl"),
    "ru": ("ntrex_rus", "wikiann_ru", "factrueval_ru"),
}
_WNUT = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
# The most tokens to take.
_N_LANGUAGE, _N_ENCYCLOPAEDIA, _N_NEWS = 110_000, 130_000, 100_000
_N_MEDICAL, _N_CODE, _N_TAUGHT_NEWS, _N_SPLIT_HANDLES = 40_000, 50_000, 250_000, 50_000
_NEWS_LINES = 45_000, 145_000  # the speed benchmark times those before
_CREDIT = re.compile(r"@|://|[A-Z][a-z.]+ [A-Z][a-z]|(?i:author|copyright|thanks|\bby\b)")


def _harmless(X: Sentences, n_tokens: int) -> Corpus:
    return sampled((X, [["O"] * len(words) for words in X]), n_tokens)


def _medical() -> Corpus:
    """Give the sentences in which only a disease has a capital."""
    X = []
    for words, tags in zip(*read_split("ncbi_disease", "train"), strict=True):
        if not any(
            word.istitle() and tag == "O" for word, tag in zip(words[1:], tags[1:], strict=True)
        ):
            X.append(words)
    return _harmless(X, _N_MEDICAL)


def _plain_news() -> Corpus:
    """Give sentences with no name: their only capital is that of a common first word."""
    lines = islice(TextCorpus(data_path("unlabelled/news_lm1b.txt.gz")), *_NEWS_LINES)
    X = [words for words in lines if " ".join(words[1:]).replace(" I ", " ").islower()]
    uses = Counter(word for words in X for word in words[1:])
    return _harmless([words for words in X if uses[words[0].lower()] > 2], _N_NEWS)


def _code() -> Corpus:
    """Give lines of Python's standard library, but none that may credit a person."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    lines = (line.strip() for path in paths for line in path.read_text("utf-8").splitlines()[40::8])
    X = TOKENIZER.transform([line for line in lines if line and not _CREDIT.search(line)])
    return _harmless(X, _N_CODE)


def _english(folder: Path) -> Corpus:
    more = [relabelled(read_split("wnut17", "train"), _WNUT), _medical(), _plain_news()]
    parts = [retokenized(held_out().removed_from(part)) for part in more]
    given = english.for_other_models(folder)
    del given["wnut17"]  # as the teacher labelled it
    encyclopaedias = joined(given.pop(name) for name in ("crossner", "wikigold", "redocred"))
    news = joined(given.pop(name) for name in list(given) if name.startswith("news_"))
    parts += _code(), sampled(encyclopaedias, _N_ENCYCLOPAEDIA), sampled(news, _N_TAUGHT_NEWS)
    parts.append(sampled(english_corpora(folder)["btc"], _N_SPLIT_HANDLES))  # as in "@ name"
    # Text that is like a message comes twice, and gets other names each time.
    return joined([*parts, *given.values(), given["written"], given["uner_ewt"]])


def real_sentences(folder: Path) -> dict[str, Corpus]:
    """Give each language's sentences. Some have open tags."""
    corpora = {"en": _english(folder)}
    labelled = labelled_corpora(folder)
    corpora |= {key: sampled(labelled[name], _N_LANGUAGE) for key, name in _LABELLED.items()}
    for language, names in _TAUGHT.items():
        corpus = joined(taught_corpus(folder, name) for name in names)
        corpora[language] = sampled(corpus, _N_LANGUAGE)
    for language in (*_LABELLED, *_TAUGHT):
        corpora[language] = joined([corpora[language], written_corpus(language)])
    return corpora
