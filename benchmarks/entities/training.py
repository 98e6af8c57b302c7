"""Make the English models of entities from the labelled corpora and the teacher's answers."""

import random
from collections.abc import Iterable
from pathlib import Path

from sklearn_senna import SennaTagger, WordVectors

from ..corpora import BERT, VECTORS, data_path
from ..ready.corpus import THREE_TYPES, Corpus, joined, relabelled, retokenized, sampled
from ..ready.encodings import kept
from ..ready.students import finished
from ..ready.tables import narrowed
from ..ready.variants import recased, with_other_names
from ..ready.vocabularies import table_without_addresses
from .amounts import invented_amounts
from .conventions import FURTHER_TYPES
from .labelled import fewnerd, held_out, training_corpora, with_whole_handles
from .teacher import taught_corpus

# The parts of the unlabelled text from which the tables learn, and all that the teacher labels.
FIRST_TAUGHT = ("wikinews_0", "news_0", "ud_ewt_0")
TAUGHT = (*FIRST_TAUGHT, "news_1", "wikinews_1", "ud_ewt_1")
# A wider network, trained longer and on swapped names too, did worse on development data.
STUDENT = {"max_iter": 3, "word_dropout": 0.3, "random_state": 0}
N_WORDS = 120_000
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


def _sentences(folder: Path, name: str) -> Corpus:
    """Give what a model learns from. Outside its own types, a labelled corpus leaves a choice."""
    rng, corpora = random.Random(0), labelled_corpora(folder)
    for key in "crossner", "redocred":  # or encyclopaedias would outweigh the rest
        corpora[key] = sampled(corpora[key], 70_000)
    handles = _with_whole_handles(sampled(corpora["btc"], 25_000))
    X, y = joined([*corpora.values(), handles])
    taught = joined(taught_corpus(folder, key) for key in TAUGHT)
    if name == "en_entities":
        corpus = relabelled(joined([(X, y), taught]), THREE_TYPES)
    else:
        y = [[_NOT_THE_THREE if tag == "O" else tag for tag in tags] for tags in y]
        amounts = with_other_names(taught, invented_amounts(rng), 20_000, rng, spacing=40)
        corpus = joined([(X, y), taught, amounts])
    return joined([corpus, recased(corpus, 0.14, 0.07, rng)])


def fitted_student(folder: Path, name: str) -> SennaTagger:
    X, y = _sentences(folder, name)

    def fit() -> SennaTagger:
        return SennaTagger(word_vectors=list(tables(folder).values()), **STUDENT).fit(X, y)

    return finished(
        kept(folder / f"{name}_student.joblib", fit), (X, y), least_uses=2, temperature=1.0
    )
