"""The English teacher's answers, of eleven types."""

from functools import cache
from pathlib import Path

from ..ready.corpus import Corpus, Sentences
from ..ready.encodings import kept
from .conventions import from_ontonotes
from .labelled import held_out
from .ontonotes import ontonotes_tags, vectors_of
from .unlabelled import unlabelled_texts


@cache
def _texts(folder: Path) -> dict[str, Sentences]:
    return kept(folder / "english_texts.joblib", unlabelled_texts)


def _with_open_handles(words: list[str], tags: list) -> list:
    """OntoNotes has no handles, so the labelled tweets decide what they are."""
    tags = [None if word.startswith("@") else tag for word, tag in zip(words, tags, strict=True)]
    pairs = zip(["O", *tags], tags, strict=False)
    return [tag.replace("I-", "B-") if tag and not before else tag for before, tag in pairs]


def taught_corpus(folder: Path, name: str) -> Corpus:
    def encode() -> tuple:
        return _texts(folder)[name], vectors_of(_texts(folder)[name], folder)

    def teach() -> Corpus:
        X, vectors = kept(folder / "roberta" / f"{name}.joblib", encode)
        return held_out().removed_from((X, ontonotes_tags(X, vectors)))

    X, y = kept(folder / "english_taught" / f"{name}.joblib", teach)
    return X, list(map(_with_open_handles, X, map(from_ontonotes, X, y)))
