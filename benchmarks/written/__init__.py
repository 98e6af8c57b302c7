"""Texts that a language model wrote and labelled. README.rst gives their format."""

import re
from pathlib import Path
from typing import NamedTuple

from sklearn_senna.tags import Span

FOLDER = Path(__file__).parent
_MARKED = re.compile(r"⟦(\w+)\|(.*?)⟧")


class Written(NamedTuple):
    text: str
    spans: list[Span]
    language: str


def read_written(path: Path) -> list[Written]:
    _, *parts = re.split(r"(?m)^==== (\w+).*\n", path.read_text("utf-8"))
    texts = []
    for language, marked in zip(parts[::2], parts[1::2], strict=True):
        spans, n_removed = [], 0
        for match in _MARKED.finditer(marked):
            start = match.start() - n_removed
            spans.append(Span(start, start + len(match[2]), match[1]))
            n_removed += len(match[0]) - len(match[2])
        texts.append(Written(_MARKED.sub(r"\2", marked), spans, language))
    return texts


def written_texts(kind: str) -> list[Written]:
    """Give all the texts in one of the folders here."""
    return [text for path in sorted((FOLDER / kind).glob("*.txt")) for text in read_written(path)]
