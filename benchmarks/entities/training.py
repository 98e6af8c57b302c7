"""Make the English models of entities from the labelled corpora and the teacher's answers."""

import random
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path

from sklearn_senna import SennaTagger, WordVectors

from ..corpora import BERT, VECTORS, data_path
from ..ready.corpus import THREE_TYPES, Corpus, joined, relabelled, retokenized, sampled
from ..ready.encodings import kept
from ..ready.students import finished, settled
from ..ready.tables import narrowed
from ..ready.variants import names_in, open_names, recased, with_other_names
from ..ready.vocabularies import table_without_addresses
from .conventions import FURTHER_TYPES
from .labelled import fewnerd, held_out, training_corpora, with_whole_handles
from .teacher import taught_corpus

# The parts of the unlabelled text from which the tables learn, and all that the teacher labels.
FIRST_TAUGHT = ("wikinews_0", "news_0", "ud_ewt_0", "news_1", "wikinews_1", "ud_ewt_1")
TAUGHT = (*FIRST_TAUGHT, "results", "ntrex", "wnut17", "news_2")
STUDENT = {"hidden_layer_sizes": (256,), "max_iter": 5, "dropout": 0.3}
EXTENSION = {"max_iter": 3, "warm_start": True}
N_WORDS = 120_000
_SWAPPED_TOKENS = 400_000
_NOT_THE_THREE = frozenset(["O", *(f"{p}-{label}" for label in FURTHER_TYPES for p in "BI")])


def labelled_corpora(folder: Path) -> dict[str, Corpus]:
    def read() -> dict[str, Corpus]:
        return {name: held_out().removed_from(own) for name, own in training_corpora().items()}

    return kept(folder / "english_labelled.joblib", read)


def _with_whole_handles(corpus: Corpus) -> Corpus:
    X, y = zip(*map(with_whole_handles, *corpus), strict=True)
    return list(X), list(y)


def for_other_models(folder: Path, taught: Iterable[str]) -> dict[str, Corpus]:
    """Give the labelled corpora and some taught ones, with three types and on our tokens."""
    corpora = labelled_corpora(folder)
    corpora["btc"] = _with_whole_handles(corpora["btc"])
    corpora |= {name: taught_corpus(folder, name) for name in taught}
    return {name: retokenized(relabelled(own, THREE_TYPES)) for name, own in corpora.items()}


def _fewnerd(folder: Path) -> Corpus:
    """Take the sentences in which its partial labels cover nearly every capitalised word."""

    def is_covered(words: list[str], tags: list) -> bool:
        pairs = zip(words[1:], tags[1:], strict=True)
        are_open = [tag is None for word, tag in pairs if word[0].isupper()]
        return any(tags) and 4 * sum(are_open) <= len(are_open)

    def read() -> Corpus:
        X, y = zip(
            *(pair for pair in zip(*fewnerd(), strict=True) if is_covered(*pair)), strict=True
        )
        return held_out().removed_from((X, y))

    return kept(folder / "fewnerd.joblib", read)


def tables(folder: Path) -> dict[str, WordVectors]:
    def make() -> dict[str, WordVectors]:
        taught = [taught_corpus(folder, name) for name in FIRST_TAUGHT]
        X, y = _fewnerd(folder)
        y = [
            [tag or ("O" if word.islower() else None) for word, tag in zip(*pair, strict=True)]
            for pair in zip(X, y, strict=True)
        ]
        corpus = joined([*labelled_corpora(folder).values(), *taught, (X, y)])
        words = table_without_addresses(WordVectors.load(data_path(VECTORS), max_words=N_WORDS))
        return {
            "en_words": narrowed(words, corpus, 32, 127),  # any wider, and it would be projected
            "en_pieces": narrowed(WordVectors.from_hub(BERT), corpus, 32, 128),
        }

    return kept(folder / "english_tables.joblib", make)


def _given(folder: Path, taught: Iterable[str]) -> dict[str, Corpus]:
    """Give every corpus with eleven types. Outside its own types, a corpus leaves a choice."""
    corpora = {
        name: (X, [[_NOT_THE_THREE if tag == "O" else tag for tag in tags] for tags in y])
        for name, (X, y) in labelled_corpora(folder).items()
    }
    return corpora | {name: taught_corpus(folder, name) for name in taught}


def first_student(folder: Path) -> SennaTagger:
    """Fit a quick tagger, which settles the open tags."""

    def fit() -> SennaTagger:
        corpora = _given(folder, TAUGHT)
        X, y = joined(sampled(own, 60_000) for own in corpora.values())
        vectors = list(tables(folder).values())
        return SennaTagger(word_vectors=vectors, max_iter=3, random_state=0).fit(X, y)

    return kept(folder / "english_first.joblib", fit)


def _sentences(folder: Path) -> tuple[Corpus, Corpus]:
    """Give the real sentences and the variants of them, with eleven types."""

    def make() -> tuple[Corpus, Corpus]:
        rng, first = random.Random(0), first_student(folder)
        corpora = _given(folder, TAUGHT) | {"fewnerd": _fewnerd(folder)}
        corpora = {name: settled(first, own) for name, own in corpora.items()}
        met = names_in(joined(own for name, own in corpora.items() if name != "btc"))
        names = open_names("en", {key: met[key] for key in (*THREE_TYPES, "PRODUCT")}, rng)
        frames = joined(corpora[name] for name in (*TAUGHT, "uner_ewt"))
        swapped = with_other_names(frames, names, _SWAPPED_TOKENS, rng)
        for name in "crossner", "redocred", "fewnerd":  # or encyclopaedias would outweigh the rest
            corpora[name] = sampled(corpora[name], 130_000)
        handles = _with_whole_handles(sampled(corpora["btc"], 50_000))
        real = joined(corpora.values())
        more = joined([swapped, handles, corpora["uner_ewt"]])
        return real, joined([more, recased(joined([real, more]), 0.12, 0.05, rng)])

    return kept(folder / "english_sentences.joblib", make)


def _three_types(folder: Path) -> SennaTagger:
    def fit() -> SennaTagger:
        student = SennaTagger(word_vectors=list(tables(folder).values()), random_state=0, **STUDENT)
        return student.fit(*relabelled(joined(_sentences(folder)), THREE_TYPES))

    return kept(folder / "en_entities.joblib", fit)


def _eleven_types(folder: Path) -> SennaTagger:
    """It starts from the weights for three, which saves half of the training."""

    def fit() -> SennaTagger:
        student = deepcopy(_three_types(folder)).set_params(**EXTENSION)
        return student.fit(*joined(_sentences(folder))).set_params(warm_start=False)

    return kept(folder / "en_entities_extended.joblib", fit)


def fitted_student(folder: Path, name: str) -> SennaTagger:
    student = _three_types(folder) if name == "en_entities" else _eleven_types(folder)
    return finished(student, _sentences(folder)[0], least_uses=2)
