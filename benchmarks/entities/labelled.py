"""The English corpora, brought to the ready models' types.

A token whose tag the conventions leave open has the tag None.
"""

import gzip
import json
import re
from functools import cache
from pathlib import Path

from sklearn_senna.io import read_conll
from sklearn_senna.tags import Span

from ..corpora import data_path, read_split
from ..ready.corpus import THREE_TYPES, Corpus, joined, outermost, relabelled, tags_of
from ..ready.encodings import kept
from ..ready.held_out import HeldOut
from ..ready.written import written_corpus

_CROSSNER = {
    **dict.fromkeys(("person", "politician", "writer", "musicalartist"), "PER"),
    **dict.fromkeys(("scientist", "researcher"), "PER"),
    **dict.fromkeys(("organisation", "politicalparty", "band", "university", "magazine"), "ORG"),
    **dict.fromkeys(("location", "country"), "LOC"),
    **dict.fromkeys(("album", "book", "poem", "song"), "WORK"),
    **{"event": "EVENT", "product": "PRODUCT"},
    **dict.fromkeys(("astronomicalobject", "conference", "academicjournal"), None),
    # The names of these often hold a place or a body, which Universal NER would mark.
    **dict.fromkeys(("election", "award"), None),
}
# By the start of Few-NERD's fine types. The first that fits counts.
_FEWNERD = {
    **dict.fromkeys(("product_food", "product_weapon", "event_election"), None),
    **dict.fromkeys(("building_hotel", "building_restaurant", "building_hospital"), None),
    **{"person": "PER", "organization": "ORG", "location": "LOC", "building": "LOC"},
    **{"art": "WORK", "event": "EVENT", "product": "PRODUCT", "other": None},
}
WORLDWIDE = {
    **{"Person": "PER", "Organization": "ORG", "Location": "LOC", "Facility": "LOC"},
    **{"Date": "DATE", "Money": "MONEY", "NORP": "NORP", "Product": "PRODUCT"},
}


def _rows(text: str) -> Corpus:
    """Read a word and a tag a row. Rows with no word are left out, and their sentences kept."""
    X, y = [], []
    for block in text.split("\n\n"):
        rows = [line.split("\t")[:2] for line in block.split("\n") if "\t" in line]
        if rows := [(word, tag) for word, tag in rows if word.strip() and word != "-DOCSTART-"]:
            X.append([word for word, _ in rows])
            y.append([tag for _, tag in rows])
    return X, y


def _unpacked(relative: str) -> str:
    return gzip.decompress(data_path(relative).read_bytes()).decode()


def _btc(section: str) -> Corpus:
    return relabelled(_rows(data_path(f"btc/{section}.conll").read_text("utf-8")), THREE_TYPES)


def _tweets() -> Corpus:
    """Some sections mark no handles, so a handle without a label says nothing."""
    X, y = _btc("h")
    half = len(X) // 2
    X, y = joined([*map(_btc, "abeg"), (X[:half], y[:half])])
    for words, tags in zip(X, y, strict=True):
        for index, word in enumerate(words):
            is_handle = word.startswith("@") or words[index - 1 : index] == ["@"]
            if is_handle and tags[index] == "O":
                tags[index] = None
    return X, y


def with_whole_handles(words: list[str], tags: list) -> tuple[list[str], list]:
    """Join "@" to the name after it, as the tokenizer would."""
    new_words, new_tags = [], []
    for word, tag in zip(words, tags, strict=True):
        if new_words[-1:] == ["@"] and re.fullmatch(r"\w+", word):
            new_words[-1], new_tags[-1] = f"@{word}", tag and tag.replace("I-", "B-")
        else:
            new_words.append(word)
            new_tags.append(tag)
    return new_words, new_tags


def _crossner() -> Corpus:
    paths = sorted(data_path("crossner").glob("*/*.txt"))
    return relabelled(joined(read_conll(path) for path in paths), _CROSSNER)


def _uner(split: str) -> Corpus:
    return relabelled(read_conll(data_path(f"uner_ewt/{split}.iob2")), THREE_TYPES)


def _redocred() -> Corpus:
    X, y = [], []
    for part in "dev", "test":
        for paragraph in json.loads(_unpacked(f"redocred/{part}.json.gz")):
            mentions = [m for entity in paragraph["vertexSet"] for m in entity]
            for number, words in enumerate(paragraph["sents"]):
                spans = [Span(*m["pos"], m["type"]) for m in mentions if m["sent_id"] == number]
                if all(map(str.strip, words)):
                    X.append(words)
                    y.append(tags_of(outermost(spans), len(words)))
    return relabelled((X, y), THREE_TYPES)


def fewnerd() -> Corpus:
    """Each file marks only some of the types, so a token without a label may be anything."""
    parts = ("dev", "test", "big_test")
    X, y = joined(_rows(_unpacked(f"fewnerd_part/{part}.tsv.gz")) for part in parts)
    labels = {
        fine: next(label for start, label in _FEWNERD.items() if fine.startswith(start))
        for fine in {tag[2:] for tags in y for tag in tags if tag != "O"}
    }
    X = [['"' if word in ("``", "''") else word for word in words] for words in X]
    return X, [
        [None if tag == "O" else tag for tag in tags] for tags in relabelled((X, y), labels)[1]
    ]


def training_corpora() -> dict[str, Corpus]:
    """Give those that mark every person, organisation and place."""
    return {
        "btc": _tweets(),
        "crossner": _crossner(),
        "wikigold": relabelled(read_conll(data_path("wikigold/all.txt")), THREE_TYPES),
        "redocred": _redocred(),
        "uner_ewt": _uner("dev"),
        "written": written_corpus("en"),
    }


def worldwide(split: str) -> Corpus:
    """Give its outer spans, of seven types."""
    return relabelled(as_labelled(split)["worldwide"], WORLDWIDE)


@cache
def as_labelled(split: str) -> dict[str, Corpus]:
    """Give the corpora to score on, with all their types.

    The development split of uner_ewt is its only one to train on, so "dev" lacks it.
    """
    X, y = _btc("h")
    corpora = {"uner_ewt": _uner("test")} if split == "test" else {}
    return corpora | {
        "conll2003": read_split("conll2003", split),
        "btc": _btc("f") if split == "test" else (X[len(X) // 2 :], y[len(X) // 2 :]),
        "worldwide": _rows(_unpacked(f"worldwide/{split}.tsv.gz")),
    }


@cache
def evaluation_corpora(split: str) -> dict[str, Corpus]:
    """Give the corpora to score on, with three types."""
    corpora = as_labelled(split) | {"worldwide": worldwide(split)}
    return {name: relabelled(corpus, THREE_TYPES) for name, corpus in corpora.items()}


@cache
def held_out() -> HeldOut:
    splits = ("dev", "test")
    corpora = [corpus for split in splits for corpus in evaluation_corpora(split).values()]
    return HeldOut(joined(corpora + [read_split("wnut17", split) for split in splits])[0])


def labelled_corpora(folder: Path) -> dict[str, Corpus]:
    """Give the training corpora, less any sentence that is held out."""

    def read() -> dict[str, Corpus]:
        return {name: held_out().removed_from(own) for name, own in training_corpora().items()}

    return kept(folder / "english_labelled.joblib", read)
