"""senna convert"""

import json
import tempfile
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from .._encoding.predicates import PREDICATE_COLUMN
from .._utils.text_files import replace_file
from .._utils.types import FilePath, Json, Sentence, State, Tags
from ..io import write_conll
from ..io._annotations.documents import Document, Mark, about_record
from ..io._annotations.tasks import UNITS, TaskWriter
from ..io._annotations.writer import write_tasks
from ..tags import Entity, Span, convert_partial_tags, tags_to_spans
from ..tags._span_lists import checked_spans, holds_spans
from ..tags._spelling import tag_counts
from ..text._tokenizer import Split
from ._corpora import check_output, read_corpus, scheme_of
from ._formats import props_columns, tab_separated
from ._terminal import write


def _columns(tokens: Sequence[Any]) -> dict[str, list[str]]:
    """Give a sentence by columns, the words first. The V tags stand for the predicate's."""
    if not isinstance(tokens[0], dict):
        return {"word": list(tokens)}
    return {name: [row[name] for row in tokens] for name in tokens[0] if name != PREDICATE_COLUMN}


def _text_and_entities(words: list[str], tags: Tags) -> tuple[str, list[Entity]]:
    text, split = Split.joined(words)
    return text, split.entities(text, [(span, 1.0) for span in checked_spans(tags)])


def _row_of_tags(words: list[str], tags: Tags) -> State:
    return {"tokens": words, "tags": tags}


def _row_of_spans(words: list[str], spans: Tags) -> State:
    """As Prodigy has them, which leaves no doubt about what the offsets count."""
    text, entities = _text_and_entities(words, spans)
    extents = enumerate(Split.joined(words)[1].extents)
    return {
        "text": text,
        "tokens": [{"text": words[at], "start": a, "end": b, "id": at} for at, (a, b) in extents],
        "spans": [{"start": one.start, "end": one.end, "label": one.label} for one in entities],
    }


def _write(
    path: FilePath, format: str, X: list[Sentence], y: list[list[str]], groups: list[int]
) -> None:
    pairs = list(zip(map(_columns, X), y, strict=True))
    if format == "conll":
        documents = groups if len(set(groups)) < len(groups) and groups == sorted(groups) else None
        write_conll(path, X, y, columns=list(pairs[0][0]), groups=documents)
    elif format == "jsonl":
        row = _row_of_spans if holds_spans(y) else _row_of_tags
        rows = (row(columns.pop("word"), labels) | columns for columns, labels in pairs)
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        replace_file(path, "".join(lines).encode(errors="backslashreplace"))
    else:
        sentences: dict[int, tuple[dict[str, list[str]], list[list[Span]]]] = {}
        for group, (columns, tags) in zip(groups, pairs, strict=True):
            sentences.setdefault(group, (columns, []))[1].append(tags_to_spans(tags))
        blocks = (
            tab_separated([*columns.values(), *props_columns(columns["word"], frames)])
            for columns, frames in sentences.values()
        )
        replace_file(path, "".join(blocks).encode())


def _as_texts(X: list[Sentence], y: list[Tags]) -> Iterator[Document]:
    for number, (tokens, tags) in enumerate(zip(X, y, strict=True)):
        text, entities = _text_and_entities(_columns(tokens)["word"], tags)
        yield Document(f"sentence {number}", text, [Mark(*entity[:3]) for entity in entities])


def _tasks(format: str, texts: Iterable[Document]) -> Iterator[Json]:
    writer = TaskWriter(format, is_gold=True)
    for one in texts:
        entities = [Entity(*mark[:3], one.text[mark.start : mark.end], 1.0) for mark in one.marks]
        with about_record(one.where):
            yield writer.task(one.text, entities, one.fields)


def _format(arguments: Namespace, has_roles: bool) -> str:
    suffixes = set(Path((arguments.output or "").lower()).suffixes)
    if arguments.format:
        return arguments.format
    if suffixes & {".csv", ".conllu", ".json"}:
        raise ValueError(f"it cannot tell what {arguments.output} should hold. Give --format.")
    if ".jsonl" in suffixes:
        return "jsonl"
    return "props" if has_roles or ".props" in suffixes else "conll"


def run(arguments: Namespace) -> None:
    if arguments.output:
        check_output(arguments)
    if taken := dict(arguments.column).keys() & {"tokens", "tags", PREDICATE_COLUMN}:
        raise ValueError(f"the output uses the name {min(taken)!r}; give that --column another.")
    X, y, numbers, _, texts = read_corpus(arguments.files, arguments, arguments.tokenizer)
    groups = numbers.tolist()
    has_roles = all(isinstance(row[0], dict) and PREDICATE_COLUMN in row[0] for row in X)
    format = _format(arguments, has_roles)
    if format == "props" and (arguments.scheme or not has_roles):
        raise ValueError("props holds semantic roles, as brackets. Choose another --format.")
    has_lists = holds_spans(y) or not any(y)
    if has_lists and arguments.scheme:
        raise ValueError("spans that may overlap are written as layers of IOB2; drop --scheme.")
    scheme = None if has_lists else scheme_of(y)
    needs_spans = not has_lists and (arguments.scheme or format in UNITS)
    if needs_spans and not scheme and tag_counts(y).keys() != {"O"}:
        raise ValueError("the tags mark no spans. Choose the tags' column with --tag.")
    if has_roles:
        lost = "lemmas become words" if format == "props" else "only V tags mark the predicates"
        warnings.warn(f"any sentence with no predicate is left out, and {lost}.", stacklevel=1)
    if needs_spans:
        y = [convert_partial_tags(tags, arguments.scheme or "IOB2", scheme) for tags in y]
    if format != "jsonl" and any(None in tags for tags in y):
        raise ValueError(
            f"some tokens are unlabelled, which {format} cannot hold. Give --format jsonl."
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(arguments.output or Path(folder, "converted"))
        if format in UNITS:
            write_tasks(path, format, _tasks(format, texts or _as_texts(X, y)))
        else:
            _write(path, format, X, y, groups)
        if not arguments.output:
            write(path.read_bytes().decode())
