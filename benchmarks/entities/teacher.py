"""The English teacher: spaCy's en_core_web_trf, voting with a tagger over that model's encoder.

spaCy's recogniser knows all eleven types, by OntoNotes' conventions. The tagger learns ours from
the labelled corpora, for people, organisations and places, and also knows tweets.
"""

from functools import cache
from pathlib import Path

import numpy as np

from sklearn_senna import SennaTagger
from sklearn_senna._encoding.soft import SoftTags
from sklearn_senna.tags import convert_tags

from ..ready.corpus import THREE_TYPES, Corpus, Sentences, joined, relabelled, sampled
from ..ready.encodings import kept, with_vectors
from ..ready.teaching import likeliest_tags, soft_tags
from .conventions import FURTHER_TYPES, from_ontonotes
from .labelled import held_out, labelled_corpora
from .ontonotes import ontonotes_tags, vectors_of
from .unlabelled import unlabelled_texts

# How many tokens of each labelled corpus the tagger learns from.
LABELS = {
    **{"uner_ewt": 30_000, "written": 40_000, "wikigold": 40_000, "btc": 60_000},
    **{"crossner": 30_000, "redocred": 30_000},
}
_SPACY_SHARE = 0.2  # of the vote
_FURTHER_TAGS = [f"{prefix}-{label}" for label in FURTHER_TYPES for prefix in "BIES"]


@cache
def _texts(folder: Path) -> dict[str, Sentences]:
    return kept(folder / "english_texts.joblib", unlabelled_texts)


def read_by_spacy(folder: Path, name: str, X: Sentences) -> list[list[dict]]:
    """Give tokens that hold the encoder's vectors and the recogniser's tags."""
    vectors = kept(folder / "roberta" / f"{name}.joblib", lambda: (X, vectors_of(X, folder)))[-1]
    tags = kept(folder / "ontonotes" / f"{name}.joblib", lambda: ontonotes_tags(X, vectors))
    return [
        [token | {"ontonotes": tag} for token, tag in zip(*pair, strict=True)]
        for pair in zip(with_vectors(X, vectors), tags, strict=True)
    ]


def fitted_tagger(folder: Path) -> SennaTagger:
    def fit() -> SennaTagger:
        parts = []
        for name, n_tokens in LABELS.items():
            X, y = relabelled(sampled(labelled_corpora(folder)[name], n_tokens), THREE_TYPES)
            # The smallest are the nearest to our conventions, so they count twice.
            n_copies = 2 if name in ("uner_ewt", "written") else 1
            parts += [(read_by_spacy(folder, f"labelled_{name}", X), y)] * n_copies
        tagger = SennaTagger(window_size=3, word_dropout=0.5, max_iter=3, random_state=0)
        return tagger.fit(*joined(parts))

    return kept(folder / "english_teacher.joblib", fit)


def _vote(tokens: list[dict], ours: SoftTags, spacy_share: float) -> SoftTags:
    """Mix the two answers. A further type takes its probability from that of being no entity."""
    words = [token["word"] for token in tokens]
    theirs = convert_tags([from_ontonotes(words, [t["ontonotes"] for t in tokens])], "IOBES")[0]
    names = [*ours.names, *_FURTHER_TAGS]
    outside = names.index("O")
    marginals = np.pad(ours.marginals.astype(np.float32), [(0, 0), (0, len(_FURTHER_TAGS))])
    for row, word, tag in zip(marginals, words, theirs, strict=True):
        if not word.startswith("@"):  # OntoNotes has no handles
            row *= 1 - spacy_share
            row[outside if tag in _FURTHER_TAGS else names.index(tag)] += spacy_share
        if tag in _FURTHER_TAGS:
            row[names.index(tag)], row[outside] = row[outside], 0
    return SoftTags(likeliest_tags(marginals, names), marginals.astype(np.float16), names)


def answers(folder: Path, tokens: list[list[dict]], spacy_share: float = _SPACY_SHARE) -> list:
    ours = soft_tags(fitted_tagger(folder), tokens)
    return [_vote(*pair, spacy_share) for pair in zip(tokens, ours, strict=True)]


def taught_corpus(folder: Path, name: str) -> Corpus:
    """Give a part of the unlabelled text, with the probabilities of eleven types."""

    def teach() -> Corpus:
        X = _texts(folder)[name]
        return held_out().removed_from((X, answers(folder, read_by_spacy(folder, name, X))))

    return kept(folder / "english_answers" / f"{name}.joblib", teach)


def taught_corpora(folder: Path) -> dict[str, Corpus]:
    return {name: taught_corpus(folder, name) for name in _texts(folder)}
