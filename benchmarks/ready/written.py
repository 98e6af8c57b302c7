"""The model-written texts of entities, as sentences on our tokenizer's tokens."""

from functools import cache
from itertools import accumulate

from sklearn_senna.tags import Span

from ..written import Written, written_texts
from .corpus import Corpus, on_our_tokens

_HELD = 8  # one text in so many is for development


def written_lines(language: str, split: str) -> list[tuple[str, list[Span]]]:
    """Give each line of a language's "train" or "dev" texts, with its spans."""
    texts = [text for text in _texts() if text.language == language]
    chosen = (text for i, text in enumerate(texts, 1) if (i % _HELD == 0) == (split == "dev"))
    return [line for text in chosen for line in _lines(text)]


def written_corpus(language: str, split: str = "train") -> Corpus:
    return on_our_tokens(written_lines(language, split))


@cache
def _texts() -> list[Written]:
    return written_texts("entities")


def _lines(written: Written) -> list[tuple[str, list[Span]]]:
    lines = written.text.split("\n")
    found = []
    for line, shift in zip(
        lines, accumulate((len(line) + 1 for line in lines), initial=0), strict=False
    ):
        inside = (span for span in written.spans if 0 <= span.start - shift < len(line))
        found.append(
            (line, [Span(start - shift, end - shift, label) for start, end, label in inside])
        )
    return found
