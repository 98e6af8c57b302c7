"""Make multilingual_entities from the labelled corpora and the teacher's answers."""

import random
from pathlib import Path

from sklearn_senna import SennaTagger, WordVectors

from ..entities import training as english
from ..ready.corpus import THREE_TYPES, Corpus, joined, relabelled, retokenized, sampled
from ..ready.encodings import kept
from ..ready.students import finished, settled
from ..ready.tables import narrowed
from ..ready.variants import names_in, open_names, recased, with_other_names
from .labelled import TRAINING, as_written, held_out
from .teacher import ENCODER, taught_corpus
from .unlabelled import FILES

N_LEARNED, N_DIMENSIONS = 40, 128
_TABLE_TOKENS = 100_000  # of each corpus
_TABLE_LANGUAGES = ("ru", "es", "fr", "it")  # of the teacher's
STUDENT = {"hidden_layer_sizes": (256,), "max_iter": 4, "dropout": 0.25, "embedding_size": 32}
# The most labelled tokens to take of a corpus.
_MOST_TOKENS = {"de_germeval": 400_000, "ro_ronec": 80_000, "no_norne": 130_000}
_USUAL_TOKENS, _ENGLISH_TOKENS = 170_000, 60_000
# How many tokens of sentences with other names each language gets.
_SWAPPED = {
    **dict.fromkeys(("es", "fr", "it", "nl", "pl", "ru", "en"), 60_000),
    **dict.fromkeys(("de", "pt", "sv", "da", "zh"), 40_000),
}


def labelled_corpora(folder: Path) -> dict[str, Corpus]:
    def read() -> dict[str, Corpus]:
        corpora = {name: sampled(as_written(name, "train"), 460_000) for name in TRAINING}
        return {name: retokenized(held_out().removed_from(own)) for name, own in corpora.items()}

    return kept(folder / "multilingual_labelled.joblib", read)


def piece_table(folder: Path) -> WordVectors:
    def make() -> WordVectors:
        corpora = [*labelled_corpora(folder).values(), *english.labelled_corpora(folder).values()]
        corpora = [relabelled(sampled(own, _TABLE_TOKENS), THREE_TYPES) for own in corpora]
        names = [name for name, (language, _) in FILES.items() if language in _TABLE_LANGUAGES]
        corpora += [taught_corpus(folder, name) for name in names]
        return narrowed(WordVectors.from_hub(ENCODER), joined(corpora), N_LEARNED, N_DIMENSIONS)

    return kept(folder / "multilingual_pieces.joblib", make)


def _given(folder: Path, english_taught: tuple[str, ...] = ()) -> dict[str, Corpus]:
    """Give every corpus, with its open tags. Each name starts with its language."""
    corpora = {
        name: sampled(own, _MOST_TOKENS.get(name, _USUAL_TOKENS))
        for name, own in labelled_corpora(folder).items()
    }
    corpora |= {f"{FILES[name][0]}_{name}": taught_corpus(folder, name) for name in FILES}
    for name, own in english.for_other_models(folder, english_taught).items():
        corpora[f"en_{name}"] = sampled(own, _ENGLISH_TOKENS)
    return corpora


def first_student(folder: Path) -> SennaTagger:
    """Fit a quick tagger, which settles the open tags."""

    def fit() -> SennaTagger:
        X, y = joined(sampled(own, 25_000) for own in _given(folder).values())
        student = SennaTagger(word_vectors=piece_table(folder), max_iter=2, random_state=0)
        return student.fit(X, list(map(list, y)))

    return kept(folder / "multilingual_first.joblib", fit)


def pool(folder: Path) -> dict[str, Corpus]:
    """Give the sentences that the model learns from, with no tag left open."""
    first = first_student(folder)
    return {name: settled(first, own) for name, own in _given(folder, english.FIRST_TAUGHT).items()}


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
        student = SennaTagger(word_vectors=piece_table(folder), random_state=0, **STUDENT)
        return student.fit(*joined([real, variants]))

    return finished(
        kept(folder / "multilingual_entities.joblib", fit), real, least_uses=3, temperature=1.2
    )
