"""The model-written messages and records, several times over with other details in them."""

import re
from random import Random

from ..ready.corpus import Corpus
from ..written import Written, written_texts
from .grammar import LABELS, Piece, Writer
from .invented import SHARES, respelled, tagged_lines

# Numbers that no pattern may fit are the tagger's. Addresses of mail and of the web are not.
_LABELS = {label: label for label in LABELS} | dict.fromkeys(("PHONE", "CARD", "IBAN"), "ID")
# The rule that can stand in for each kind of detail.
_STAND_INS = {"ORG": "org", "LOC": "town", "USERNAME": "handle", "SECRET": "secret", "ID": "id"}
_SWAPPED = 0.4


def _pieces(written: Written) -> list[Piece]:
    pieces, done = [], 0
    for start, end, label in written.spans:
        pieces += Piece(written.text[done:start], None), Piece(written.text[start:end], label)
        done = end
    return [*pieces, Piece(written.text[done:], None)]


def _other_name(name: str, writer: Writer) -> str:
    """Give a name of as many words, in the same case and with the same initials."""
    if re.fullmatch("[\u4e00-\u9fff]+", name):
        return writer.text("local_name" if len(name) > 1 else "native_surname")
    rules = iter(["given"])

    def other_word(word: re.Match) -> str:
        recase = str.lower if word[0].islower() else str.upper if word[0].isupper() else str
        return recase(writer.text(next(rules, "surname")))

    return re.sub(r"[^\W\d_]{4,}", other_word, name)


def _disguised(piece: Piece, writer: Writer, rng: Random) -> Piece:
    text, label = piece
    if label == "PER":
        text = _other_name(text, writer)
    elif label in _STAND_INS and rng.random() < _SWAPPED and not text.isdigit():
        text = "@" * text.startswith("@") + writer.text(_STAND_INS[label])
    elif label and label != "BIRTH_DATE":
        text = re.sub("[1-9]", lambda _: rng.choice("123456789"), text)
    return Piece(text, label)


def written_corpus(n_copies: int, rng: Random) -> Corpus:
    """Give the texts as they were written, and then in disguise."""
    writers = {language: Writer(language, rng) for language in SHARES}
    documents = []
    for written in written_texts("details"):
        documents.append(pieces := _pieces(written))
        for _ in range(n_copies - 1):
            disguised = [_disguised(piece, writers[written.language], rng) for piece in pieces]
            documents.append(respelled(disguised, rng))
    return tagged_lines(
        [Piece(text, _LABELS.get(label)) for text, label in pieces] for pieces in documents
    )
