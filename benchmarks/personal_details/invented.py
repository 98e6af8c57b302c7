"""Labelled lines from the frames, split as they will be in use."""

from collections.abc import Iterable
from random import Random

from sklearn_senna import Tokenizer
from sklearn_senna.tags import Span, spans_to_tags

from ..ready.corpus import Corpus
from .grammar import Piece, Writer, joined
from .spelling import without_accents

# A field's name must stay in one sentence with its value, whatever dot or tab parts them.
TOKENIZER = Tokenizer(split_lines="only")
# Each language's share of the invented text.
SHARES = {
    **{"en": 0.36, "de": 0.07, "es": 0.07, "fr": 0.07, "zh": 0.07, "ru": 0.06},
    **dict.fromkeys(("it", "nl", "pt", "sv", "da", "pl"), 0.05),
}
_RESPELLINGS = {str: 0.83, str.lower: 0.1, str.upper: 0.035, without_accents: 0.035}


def tagged_lines(documents: Iterable[list[Piece]]) -> Corpus:
    """Split texts into lines of tokens. A token takes the first label that it touches."""
    X, y = [], []
    for pieces in documents:
        text = "".join(piece.text for piece in pieces)
        owners = [piece if piece.label else None for piece in pieces for _ in piece.text]
        for extents in TOKENIZER.sentences(text, offsets=True):
            spans: list[Span] = []
            previous = None
            for index, (start, end) in enumerate(extents):
                piece = next(filter(None, owners[start:end]), None)
                if piece and piece is previous:
                    spans[-1] = spans[-1]._replace(end=index + 1)
                elif piece:
                    spans.append(Span(index, index + 1, piece.label))
                previous = piece
            X.append([text[start:end] for start, end in extents])
            y.append(spans_to_tags(spans, len(extents), "IOB2"))
    return X, y


def respelled(pieces: list[Piece], rng: Random) -> list[Piece]:
    """Now and then, put a text in lower case or capitals, or drop its accents."""
    (respell,) = rng.choices(list(_RESPELLINGS), _RESPELLINGS.values())
    return [Piece(respell(text), label) for text, label in pieces]


def invented_corpus(n_tokens: int, rng: Random) -> Corpus:
    X, y = [], []
    for language, share in SHARES.items():
        writer, n_wanted = Writer(language, rng), share * n_tokens
        while n_wanted > 0:
            documents = (respelled(joined(writer.pieces("document")), rng) for _ in range(100))
            lines, tags = tagged_lines(documents)
            X += lines
            y += tags
            n_wanted -= sum(map(len, lines))
    return X, y
