"""Make multilingual_entities from the labelled corpora and the teacher's answers."""

import random
from pathlib import Path

from sklearn_senna import SennaTagger, WordVectors

from ..entities import training as english
from ..ready.corpus import Corpus, joined, retokenized, sampled
from ..ready.encodings import kept
from ..ready.lexicons import read_lexicon
from ..ready.students import finished, settled
from ..ready.variants import names_in, open_names, recased, with_other_names
from ..ready.written import written_corpus
from .labelled import TRAINING, as_written, held_out
from .teacher import ENCODER, WRITTEN, taught_corpus
from .unlabelled import FILES

# spaCy's packages, of which only the word vectors are read, and how many words to keep of each.
LEXICONS = {
    **{"en_core_web_lg": 130_000, "de_core_news_lg": 110_000, "ru_core_news_lg": 130_000},
    **dict.fromkeys((f"{code}_core_news_md" for code in ("es", "fr", "it", "nl", "pt")), 50_000),
    **{"pl_core_news_md": 80_000, "da_core_news_md": 40_000},
}
_TABLE_TOKENS = 100_000  # of each corpus
STUDENT = {"hidden_layer_sizes": (192,), "max_iter": 4, "dropout": 0.2, "embedding_size": 32}
# The most labelled tokens to take of a corpus.
_MOST_TOKENS = {"de_germeval": 400_000, "ro_ronec": 80_000, "no_norne": 130_000}
_USUAL_TOKENS, _ENGLISH_TOKENS = 170_000, 25_000
# How many tokens of sentences with other names each language gets.
_SWAPPED = {
    **dict.fromkeys(("es", "fr", "it", "nl", "pl", "ru", "en"), 30_000),
    **dict.fromkeys(("de", "pt", "sv", "da", "zh"), 20_000),
}


def labelled_corpora(folder: Path) -> dict[str, Corpus]:
    def read() -> dict[str, Corpus]:
        corpora = {name: sampled(as_written(name, "train"), 460_000) for name in TRAINING}
        return {name: retokenized(held_out().removed_from(own)) for name, own in corpora.items()}

    return kept(folder / "multilingual_labelled.joblib", read)


def _given(folder: Path) -> dict[str, Corpus]:
    """Give every corpus, with its open tags. Each name starts with its language."""
    corpora = {
        name: sampled(own, _MOST_TOKENS.get(name, _USUAL_TOKENS))
        for name, own in labelled_corpora(folder).items()
    }
    corpora |= {f"{FILES[name][0]}_{name}": taught_corpus(folder, name) for name in FILES}
    for name, own in english.for_other_models(folder).items():
        corpora[f"en_{name}"] = sampled(own, _ENGLISH_TOKENS)
    for language in WRITTEN:  # twice, as their labels are surer than the teacher's
        written = held_out().removed_from(written_corpus(language))
        corpora[f"{language}_written"] = joined([written, written])
    return corpora


def tables(folder: Path) -> dict[str, WordVectors]:
    def make() -> dict[str, WordVectors]:
        from ..ready.tables import Widths, learned_tables  # here, as only this needs PyTorch

        corpus = joined(sampled(own, _TABLE_TOKENS) for own in _given(folder).values())
        corpus = joined([corpus, recased(corpus, 0.08, 0.02, random.Random(0))])
        lexicons = [read_lexicon(package, n_kept) for package, n_kept in LEXICONS.items()]
        widths = Widths(words=23, learned_of_pieces=40, components_of_pieces=39)
        words, pieces = learned_tables(lexicons, WordVectors.from_hub(ENCODER), corpus, widths)
        return {"multilingual_words": words, "multilingual_pieces": pieces}

    return kept(folder / "multilingual_tables.joblib", make)


def first_student(folder: Path) -> SennaTagger:
    """Fit a quick tagger, which settles the open tags."""

    def fit() -> SennaTagger:
        X, y = joined(sampled(own, 25_000) for own in _given(folder).values())
        student = SennaTagger(
            word_vectors=list(tables(folder).values()), max_iter=1, random_state=0
        )
        return student.fit(X, list(map(list, y)))

    return kept(folder / "multilingual_first.joblib", fit)


def pool(folder: Path) -> dict[str, Corpus]:
    """Give the sentences that the model learns from, with no tag left open."""
    first = first_student(folder)
    return {name: settled(first, own) for name, own in _given(folder).items()}


def _variants(corpora: dict[str, Corpus]) -> Corpus:
    rng, parts = random.Random(0), []
    by_language = {
        language: joined(own for name, own in corpora.items() if name.startswith(f"{language}_"))
        for language in _SWAPPED
    }
    latin = names_in(joined(by_language[key] for key in _SWAPPED if key not in ("ru", "zh")))
    for language, corpus in by_language.items():
        met = names_in(corpus)
        if language not in ("ru", "zh"):  # names cross borders, but the words for bodies do not
            met["PER"] = latin["PER"]
            met["ORG"] += [name for name in latin["ORG"] if len(name) == 1]
        parts.append(
            with_other_names(corpus, open_names(language, met, rng), _SWAPPED[language], rng)
        )
    return joined([*parts, recased(joined([*by_language.values(), *parts]), 0.06, 0.025, rng)])


def _sentences(folder: Path) -> tuple[Corpus, Corpus]:
    """Give the real sentences, and the variants of them."""

    def make() -> tuple[Corpus, Corpus]:
        corpora = pool(folder)
        return joined(corpora.values()), _variants(corpora)

    return kept(folder / "multilingual_sentences.joblib", make)


def fitted_student(folder: Path) -> SennaTagger:
    real, variants = _sentences(folder)

    def fit() -> SennaTagger:
        student = SennaTagger(word_vectors=list(tables(folder).values()), random_state=0, **STUDENT)
        return student.fit(*joined([real, variants]))

    return finished(
        kept(folder / "multilingual_entities.joblib", fit), real, least_uses=3, temperature=1.2
    )
