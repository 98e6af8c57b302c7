"""How much a threshold finds beyond the best path, and how many names a redaction covers."""

from itertools import accumulate
from pathlib import Path

from sklearn_senna import Tokenizer, extract, redact
from sklearn_senna.tags import tags_to_spans

from .. import tagging
from ..corpora import read_split
from ..measure import print_row
from .labelled import evaluation_corpora

_THRESHOLDS = (None, 0.3, 0.1, 0.03, 0.01)
_BLOT = "\u2588"


def _in_characters(words: list[str], tags: list[str]) -> set[tuple[int, int, str]]:
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    return {(starts[first], starts[stop] - 1, label) for first, stop, label in tags_to_spans(tags)}


def of_redaction(split: str) -> None:
    """A name counts only if none of its letters is left. Each sentence is a text of its own."""
    print_row("redaction", "threshold", "names hidden", "other words")
    for name, (X, y) in evaluation_corpora(split).items():
        texts, spans = list(map(" ".join, X)), list(map(_in_characters, X, y))
        for threshold in (None, 0.1, 0.01):
            redacted = redact(
                None, texts, replacement=lambda e: _BLOT * len(e.text), threshold=threshold
            )
            hidden = [
                not any(map(str.isalnum, text[start:end]))
                for text, own in zip(redacted, spans, strict=True)
                for start, end, label in own
                if label == "PER" and text[start:end] != "@"
            ]
            others = [
                _BLOT in text[start : start + len(word)]
                for text, words, tags in zip(redacted, X, y, strict=True)
                for start, word, tag in zip(
                    [0, *accumulate(len(w) + 1 for w in words)], words, tags, strict=False
                )
                if tag == "O"
            ]
            shares = (f"{sum(flags) / len(flags):.1%}" for flags in (hidden, others))
            print_row(name, str(threshold), *shares)


def by_threshold(split: str, folder: Path) -> None:
    tagger = tagging.fit_default(folder, "conll2003", split, 0).model()
    tagger.set_params(tokenizer=Tokenizer("whitespace", split_lines=True))
    X, y = read_split("conll2003", split)
    true = {(at, *span) for at, own in enumerate(map(_in_characters, X, y)) for span in own}
    print_row("default tagger, CoNLL-2003", "threshold", "precision", "recall")
    for overlap in ("likeliest", "keep"):
        for threshold in _THRESHOLDS:
            found = extract(tagger, map(" ".join, X), threshold=threshold, overlap=overlap)
            found = {(at, *entity[:3]) for at, own in enumerate(found) for entity in own}
            shares = (f"{100 * len(found & true) / len(side):.2f}" for side in (found, true))
            print_row(f"overlap={overlap}", str(threshold), *shares)
