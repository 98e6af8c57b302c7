"""Real text with its labels, brought to this model's types, and with other people's names."""

import re
from collections.abc import Iterator
from random import Random

from sklearn_senna.tags import Span, spans_to_tags, tags_to_spans

from ..ready.corpus import Corpus
from ..redaction import TITLE, Case, privacy_cases
from .grammar import Piece, Writer
from .invented import respelled, tagged_lines

_TAB = {"PERSON": "PER", "CODE": "ID", "ORG": "ORG", "LOC": "LOC", "DATETIME": "DATE"}
# MEDDOCAN's labels, by their first word.
_MEDDOCAN = {
    **{"NOMBRE": "PER", "ID": "ID", "NUMERO": "ID", "CALLE": "ADDRESS", "FECHAS": "DATE"},
    **{"TERRITORIO": "LOC", "PAIS": "LOC", "HOSPITAL": "ORG", "INSTITUCION": "ORG"},
    "CENTRO": "ORG",
}
_BEFORE_BIRTH_DATE = re.compile(r"(?:born on|nacimiento:?)\s*\Z")
_MOST_BETWEEN = 3  # characters between two parts of an address
_LONGEST_FIELD = 45  # tokens in a line of a form
# The rules that stand in for a name of each type, and how often each does.
_STAND_INS = {
    "PER": {"full": 5, "first": 3, "last": 2},
    "LOC": {"loc": 3, "street": 1, None: 6},
    "ORG": {"org": 2, None: 8},
}
_MOST_JOINED = 3  # sentences in a line


def _relabelled(case: Case) -> Iterator[Span]:
    for start, end, old in sorted(case.spans):
        label = _TAB.get(old) or _MEDDOCAN.get(old.partition("_")[0])
        if label == "PER":
            start = TITLE.match(case.text, start, end).end()
        elif label == "DATE":
            is_birth = _BEFORE_BIRTH_DATE.search(case.text, max(start - 20, 0), start)
            label = "BIRTH_DATE" if is_birth else None
        elif label == "LOC" and case.text[start].isdigit():
            label = "ADDRESS"
        elif label in ("ORG", "LOC") and case.text[start:end].islower():
            label = None
        if label == "ID" and not re.search(r"\d", case.text[start:end]):
            label = None  # MEDDOCAN takes words such as "infant" for a patient's identifier
        if label and start < end:
            yield Span(start, end, label)


def _pieces(case: Case) -> list[Piece]:
    """Cut a text at its spans. A street and the places that follow it are one address."""
    pieces, done = [Piece("", None)], 0
    for start, end, label in _relabelled(case):
        if start < done:
            continue
        between, last = case.text[done:start], pieces[-1]
        is_near = len(between) <= _MOST_BETWEEN and "\n" not in between
        if last.label == "ADDRESS" and label in ("ADDRESS", "LOC") and is_near:
            pieces[-1] = last._replace(text=last.text + case.text[done:end])
        else:
            pieces += Piece(between, None), Piece(case.text[start:end], label)
        done = end
    return [*pieces, Piece(case.text[done:], None)]


def _disguised(piece: Piece, writer: Writer, rng: Random) -> Piece:
    """Give a person another name, of as many words and with the same initials, or other digits."""
    if piece.label == "PER":
        rules = iter(["given"])
        text = re.sub(
            r"\b[A-ZÀ-Ž]\w{2,}", lambda _: writer.text(next(rules, "surname")), piece.text
        )
        return piece._replace(text=text)
    if piece.label in ("ID", "ADDRESS"):
        return piece._replace(text=re.sub("[1-9]", lambda _: rng.choice("123456789"), piece.text))
    return piece


def privacy_corpus(name: str, n_copies: int, rng: Random) -> Corpus:
    """Give a training split in disguise, and further copies of its short lines with details."""
    cases = privacy_cases(name, "train")
    writer = Writer(cases[0].language, rng)
    X, y = [], []
    for copy in range(n_copies):
        documents = ([_disguised(piece, writer, rng) for piece in _pieces(case)] for case in cases)
        lines = zip(*tagged_lines(respelled(pieces, rng) for pieces in documents), strict=True)
        for words, tags in lines:
            has_details = not {"B-PER", "B-ID", "B-ADDRESS"}.isdisjoint(tags)
            if not copy or (has_details and len(words) <= _LONGEST_FIELD):
                X.append(words)
                y.append(tags)
    return X, y


def _with_handles(words: list[str], tags: list[str]) -> list[str]:
    """Make every handle a USERNAME, also where a corpus has split off its "@"."""
    tags = list(tags)
    for index, word in enumerate(words):
        is_split = index > 0 and words[index - 1] == "@" and tags[index] != "O"
        if is_split and tags[index - 1] != "O":
            tags[index - 1 : index + 1] = "B-USERNAME", "I-USERNAME"
        elif is_split or re.fullmatch(r"@\w+", word):
            tags[index] = "B-USERNAME"
    return spans_to_tags(tags_to_spans(tags), len(tags), "IOB2")


def _with_stand_ins(words: list[str], tags: list[str], writer: Writer, rng: Random) -> tuple:
    new_words, new_tags, done = [], [], 0
    for start, end, label in tags_to_spans(tags):
        rules = _STAND_INS.get(label, {None: 1})
        if rule := rng.choices(list(rules), rules.values())[0]:
            (name, *_), (name_tags, *_) = tagged_lines([writer.pieces(rule)])
            new_words += words[done:start] + name
            new_tags += tags[done:start] + name_tags
            done = end
    return new_words + words[done:], new_tags + tags[done:]


def _as_lines(pairs: list[tuple], rng: Random) -> Corpus:
    """Join some sentences, as a paragraph does, and change the case of some."""
    X, y = [], []
    while pairs:
        n_joined = rng.randint(1, _MOST_JOINED) if rng.random() < 0.3 else 1
        line = [pairs.pop() for _ in range(min(n_joined, len(pairs)))]
        pieces = [Piece(word, tag) for pair in line for word, tag in zip(*pair, strict=True)]
        words, tags = zip(*respelled(pieces, rng), strict=True)
        X.append(list(words))
        y.append(list(tags))
    return X, y


def names_corpus(language: str, corpus: Corpus, swapped: float, rng: Random) -> Corpus:
    """Give the sentences that have no open tag, with other names in the share ``swapped``."""
    writer = Writer(language, rng)
    pairs = []
    for words, tags in zip(*corpus, strict=True):
        if all(isinstance(tag, str) for tag in tags):
            pair = list(words), _with_handles(words, tags)
            pairs.append(_with_stand_ins(*pair, writer, rng) if rng.random() < swapped else pair)
    return _as_lines(pairs, rng)
