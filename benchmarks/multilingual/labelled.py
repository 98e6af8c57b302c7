"""The corpora of other languages, brought to people, organisations and places."""

import gzip
import json
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from sklearn_senna.tags import Span, tags_to_spans

from ..corpora import data_path
from ..ready.corpus import THREE_TYPES, Corpus, in_characters, outermost, relabelled, tags_of
from ..ready.held_out import HeldOut

# Those with training, development and test splits of a word and a tag a row.
SPLIT = (
    *("da_uner", "hr_uner", "pt_uner", "sk_uner", "sr_uner", "sv_uner", "zh_uner"),
    *("zh_simplified_uner", "fi_turku", "hu_nerkor", "ja_gsd", "tr_wikiner"),
)
TRAINING = ("de_germeval", *SPLIT, "no_norne", "ro_ronec")
EVALUATION = {
    "dev": ("de_germeval", *SPLIT),
    "test": ("de_pud", "ru_pud", "fr_fenec", "de_germeval", *SPLIT),
}
_LABELS = {
    **THREE_TYPES,
    **dict.fromkeys(("GPE", "GPE_LOC", "GPE_ORG", "FAC", "FACILITY"), "LOC"),
    "PERSON": "PER",
    "ORGANIZATION": "ORG",
}
_FORMS = ("o", "a", "os", "as")
_DEMONSTRATIVES = [
    *(f"{stem}{end}" for stem in ("est", "ess", "aquel", "el") for end in ("e", "a", "es", "as")),
    *("isso", "isto"),
]
# The Portuguese treebank writes "do" as "de o", which no raw text does.
_CONTRACTIONS = {
    **{("de", word): f"d{word}" for word in (*_FORMS, *_DEMONSTRATIVES)},
    **{("em", word): f"n{word}" for word in (*_FORMS, *_DEMONSTRATIVES, "um", "uma")},
    **{("por", word): f"pel{word}" for word in _FORMS},
    **dict(zip((("a", word) for word in _FORMS), ("ao", "à", "aos", "às"), strict=True)),
}


def _blocks(name: str) -> Iterator[list[list[str]]]:
    """Give each sentence's rows, without comments and rows that have no word."""
    with gzip.open(data_path(f"languages/{name}.gz"), "rt", encoding="utf-8") as file:
        for is_blank, lines in groupby(file, str.isspace):
            rows = [line.rstrip("\n").split("\t") for line in lines]
            rows = [row for row in rows if len(row) > 1 and row[0].strip()]
            if rows and not is_blank:
                yield rows


def _columns(name: str, word: int, tag: int) -> Corpus:
    blocks = [[row for row in rows if not word or row[0].isdigit()] for rows in _blocks(name)]
    X = [[row[word] for row in rows] for rows in blocks if rows]
    tags = ([row[tag].rpartition("name=")[2] for row in rows] for rows in blocks if rows)
    return X, [[tag if "-" in tag else "O" for tag in sentence] for sentence in tags]


def _germeval_training() -> Corpus:
    """Compounds such as "EU-Gipfel" are unmarked, though we split them: they are left open."""
    X, y = [], []
    for rows in _blocks("de_germeval/train_per_type.tsv"):
        words, *layers = map(list, zip(*rows, strict=True))
        spans = outermost([span for tags in layers for span in tags_to_spans(tags)])
        tags = tags_of([span for span in spans if span.label in THREE_TYPES], len(words))
        X.append(words)
        y.append(
            [
                None if tag == "O" and "-" in word[1:-1] and word[0].isupper() else tag
                for word, tag in zip(words, tags, strict=True)
            ]
        )
    return X, y


def _ronec() -> Corpus:
    """It marks common nouns too, such as "the minister", so only capitalised spans are sure."""
    X, y = relabelled(_columns("ro_ronec/all.conllup", 1, 10), _LABELS)
    for words, tags in zip(X, y, strict=True):
        for start, end, _ in tags_to_spans(tags):
            capitals = [word[0].isupper() for word in words[start:end]]
            if not (start and capitals[0] and capitals[-1]):
                tags[start:end] = [None if any(capitals) else "O"] * (end - start)
    return X, y


def _contracted(words: list[str], tags: list[str]) -> tuple[list[str], list[str]]:
    new_words, new_tags = words[:1], tags[:1]
    for word, tag in zip(words[1:], tags[1:], strict=True):
        whole = _CONTRACTIONS.get((new_words[-1].lower(), word))
        if whole and not tag.startswith("B-") and tag[2:] == new_tags[-1][2:]:
            new_words[-1] = whole.title() if new_words[-1].istitle() else whole
        else:
            new_words.append(word)
            new_tags.append(tag)
    return new_words, new_tags


@cache
def read_corpus(name: str, split: str) -> Corpus:
    """Give it on its own tokens."""
    if name == "ro_ronec":
        return _ronec()
    if name == "no_norne":
        return relabelled(_columns("no_norne/all.conllu", 1, 9), _LABELS)
    if name == "de_germeval" and split == "train":
        return _germeval_training()
    word, tag = (1, 2) if name == "de_germeval" else (0, 1)
    return relabelled(_columns(f"{name}/{split}.tsv", word, tag), _LABELS)


def as_written(name: str, split: str) -> Corpus:
    """Give it with words as raw text has them."""
    X, y = read_corpus(name, split)
    if name == "pt_uner":
        X, y = map(list, zip(*map(_contracted, X, y), strict=True))
    return X, y


def _fenec() -> list[tuple[str, list[Span]]]:
    """Take the outermost people, organisations and places, without groups and web addresses."""
    labels = {"pers.ind": "PER", "org.ent": "ORG", "org.adm": "ORG", "loc.add.elec": None}
    texts = []
    with gzip.open(data_path("languages/fr_fenec/test.jsonl.gz"), "rt", encoding="utf-8") as file:
        for record in map(json.loads, file):
            spans = []
            for span in record["spans"]:
                default = "LOC" if span["label"].startswith("loc.") else None
                if label := labels.get(span["label"], default):
                    spans.append(Span(span["start"], span["end"], label))
            texts.append((record["text"], outermost(spans)))
    return texts


def raw_texts(name: str, split: str) -> list[tuple[str, list[Span]]]:
    """Give texts, and their entities in characters."""
    return _fenec() if name == "fr_fenec" else list(map(in_characters, *as_written(name, split)))


@cache
def held_out() -> HeldOut:
    corpora = [(name, split) for split, names in EVALUATION.items() for name in names]
    texts = (text for corpus in corpora for text, _ in raw_texts(*corpus))
    return HeldOut([line] for text in texts for line in text.splitlines())
