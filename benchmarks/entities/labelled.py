"""The openly licensed corpora, brought to Universal NER's people, organisations and places.

A token whose tag the conventions leave open has the tag None, and nothing is learned from it.
"""

import re

from sklearn_senna.io import read_conll
from sklearn_senna.tags import spans_to_tags, tags_to_spans

from ..corpora import data_path, read_split

Corpus = tuple[list[list[str]], list[list]]

_SAME = {"PER": "PER", "ORG": "ORG", "LOC": "LOC"}
_CROSSNER = {
    **dict.fromkeys(("person", "politician", "writer", "musicalartist"), "PER"),
    **dict.fromkeys(("scientist", "researcher"), "PER"),
    **dict.fromkeys(("organisation", "politicalparty", "band", "university", "magazine"), "ORG"),
    **dict.fromkeys(("location", "country"), "LOC"),
    **dict.fromkeys(("astronomicalobject", "conference", "academicjournal"), None),
    # The names of these often hold a place or a body, which Universal NER would mark.
    **dict.fromkeys(("election", "award"), None),
}


def _relabelled(corpus: Corpus, labels: dict[str, str | None]) -> Corpus:
    """Rename spans. Those that ``labels`` lacks are no entities."""
    X, y = corpus
    result = []
    for old in y:
        spans = [span for span in tags_to_spans(old) if span.label in labels]
        known = [span._replace(label=labels[span.label]) for span in spans if labels[span.label]]
        tags = spans_to_tags(known, len(old), "IOB2")
        for start, end, label in spans:
            if labels[label] is None:
                tags[start:end] = [None] * (end - start)
        result.append(tags)
    return X, result


def joined(corpora: list[Corpus]) -> Corpus:
    return [s for X, _ in corpora for s in X], [tags for _, y in corpora for tags in y]


def _btc(section: str) -> Corpus:
    """A few rows have no word. They are left out, and their sentences kept."""
    X, y = [], []
    for block in data_path(f"btc/{section}.conll").read_text("utf-8").split("\n\n"):
        rows = [line.rsplit("\t", 1) for line in block.split("\n") if "\t" in line]
        if rows := [(word, tag) for word, tag in rows if word.strip()]:
            X.append([word for word, _ in rows])
            y.append([tag for _, tag in rows])
    return _relabelled((X, y), _SAME)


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
    return _relabelled(joined([read_conll(path) for path in paths]), _CROSSNER)


def _uner(split: str) -> Corpus:
    return _relabelled(read_conll(data_path(f"uner_ewt/{split}.iob2")), _SAME)


def training_corpora() -> dict[str, Corpus]:
    return {
        "btc": _tweets(),
        "crossner": _crossner(),
        "wikigold": _relabelled(read_conll(data_path("wikigold/all.txt")), _SAME),
        "uner_ewt": _uner("dev"),
    }


def evaluation_corpora(split: str) -> dict[str, Corpus]:
    """The development part of uner_ewt is trained on, so "dev" lacks that corpus."""
    conll = _relabelled(read_split("conll2003", split), _SAME)
    if split == "test":
        return {"uner_ewt": _uner("test"), "conll2003": conll, "btc": _btc("f")}
    X, y = _btc("h")
    return {"conll2003": conll, "btc": (X[len(X) // 2 :], y[len(X) // 2 :])}
