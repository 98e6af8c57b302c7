"""Make the English models of entities from the labelled corpora and the teacher's answers."""

import random
from pathlib import Path

from sklearn_senna import SennaTagger, WordVectors

from ..corpora import BERT
from ..ready.corpus import THREE_TYPES, Corpus, joined, relabelled, retokenized, sampled
from ..ready.encodings import kept
from ..ready.lexicons import read_lexicon
from ..ready.students import finished, settled
from ..ready.teaching import with_only
from ..ready.variants import recased, with_other_names
from .amounts import invented_amounts
from .conventions import FURTHER_TYPES
from .labelled import fewnerd, held_out, labelled_corpora, with_whole_handles
from .teacher import taught_corpora

# A wider network, trained twice as long, did no better on development data.
STUDENT = {"max_iter": 3, "dropout": 0.25, "word_dropout": 0.4}
# The most tokens to take, or encyclopaedias would outweigh the rest.
_MOST_TOKENS = {"crossner": 70_000, "redocred": 100_000}
_NOT_THE_THREE = frozenset(["O", *(f"{p}-{label}" for label in FURTHER_TYPES for p in "BI")])


def _with_whole_handles(corpus: Corpus) -> Corpus:
    X, y = zip(*map(with_whole_handles, *corpus), strict=True)
    return list(X), list(y)


def for_other_models(folder: Path) -> dict[str, Corpus]:
    """Give the labelled and the taught corpora, with three types and on our tokens."""

    def make() -> dict[str, Corpus]:
        corpora = labelled_corpora(folder) | taught_corpora(folder)
        corpora["btc"] = _with_whole_handles(corpora["btc"])
        return {name: retokenized(relabelled(own, THREE_TYPES)) for name, own in corpora.items()}

    return kept(folder / "english_for_others.joblib", make)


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
        from ..ready.tables import Widths, learned_tables  # here, as only this needs PyTorch

        X, y = _fewnerd(folder)
        y = [
            [tag or ("O" if word.islower() else None) for word, tag in zip(*pair, strict=True)]
            for pair in zip(X, y, strict=True)
        ]
        corpus = joined([*labelled_corpora(folder).values(), *taught_corpora(folder).values()])
        corpus = joined([corpus, (X, y), recased(corpus, 0.1, 0.03, random.Random(0))])
        widths = Widths(words=47, learned_of_pieces=24, components_of_pieces=23)
        words, pieces = learned_tables(
            [read_lexicon("en_core_web_lg", 220_000)], WordVectors.from_hub(BERT), corpus, widths
        )
        return {"en_words": words, "en_pieces": pieces}

    return kept(folder / "english_tables.joblib", make)


def _labelled(folder: Path) -> Corpus:
    """Give the labelled corpora with eleven types. A first student settles what they leave open."""

    def make() -> Corpus:
        corpora = labelled_corpora(folder)
        written = corpora.pop("written")
        corpora |= {name: sampled(corpora[name], most) for name, most in _MOST_TOKENS.items()}
        handles = _with_whole_handles(sampled(corpora["btc"], 25_000))
        # The teacher's text has few tweets, and the web text is the nearest to our conventions.
        X, y = joined([*corpora.values(), corpora["btc"], corpora["uner_ewt"], handles])
        y = [[_NOT_THE_THREE if tag == "O" else tag for tag in tags] for tags in y]
        taught = sampled(joined(taught_corpora(folder).values()), 400_000)
        first_X, first_y = joined([(X, y), written, taught])
        first = SennaTagger(word_vectors=list(tables(folder).values()), max_iter=1, random_state=0)
        first.fit(first_X, list(map(list, first_y)))
        return joined([settled(first, (X, y)), written, written])

    return kept(folder / "english_settled.joblib", make)


def sentences(folder: Path, name: str) -> Corpus:
    """Give what a model learns from."""
    rng, labelled = random.Random(0), _labelled(folder)
    taught = joined(taught_corpora(folder).values())
    if name == "en_entities":
        corpus = joined([relabelled(labelled, THREE_TYPES), with_only(taught, THREE_TYPES)])
    else:
        amounts = with_other_names(taught, invented_amounts(rng), 20_000, rng, spacing=40)
        corpus = joined([labelled, taught, amounts])
    return joined([corpus, recased(corpus, 0.14, 0.07, rng)])


def fitted_student(folder: Path, name: str) -> SennaTagger:
    X, y = sentences(folder, name)

    def fit() -> SennaTagger:
        student = SennaTagger(word_vectors=list(tables(folder).values()), random_state=0, **STUDENT)
        return student.fit(X, y)

    return finished(kept(folder / f"{name}.joblib", fit), (X, y), least_uses=2, temperature=1.0)
