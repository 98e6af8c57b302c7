"""Write labelled data in another format or tag scheme."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .._encoding.predicates import PREDICATE_COLUMN
from .._utils.messages import warn
from .._utils.output import write_output
from .._utils.parameters import check_argument, one_of
from .._utils.types import FilePath, Json, State
from ..exceptions import Argument, InputError
from ..tags import SCHEMES, Entity, Span, convert_partial_tags, detect_scheme, tags_to_spans
from ..tags._span_lists import checked_spans
from ..tags._spelling import tag_counts
from ..text._bulk import Splits
from ._analyses.columns import props_columns, tab_separated
from ._annotations.tasks import UNITS, TaskWriter
from ._annotations.writer import write_tasks
from ._labelled import LabelledData
from ._records.json_lines import to_json
from ._report import about_record
from ._write import write_conll


def write_labelled(
    path: FilePath, data: LabelledData, *, format: str | None = None, scheme: str | None = None
) -> None:
    r"""Write labelled data in another format, as ``senna convert`` does.

    Parameters
    ----------
    path : path
        The file, which is written whole or not at all. ``"-"`` is standard output.
    data : LabelledData
        Sentences with their tags or spans, as :func:`read_labelled` gives them.
    format : {"conll", "jsonl", "props", "doccano", "label_studio", "prodigy"}, optional
        By default ``"jsonl"`` for a file named so, ``"props"`` for semantic roles, and else
        ``"conll"``. A labelling tool gets the raw texts, or else each sentence joined by spaces.
    scheme : {"IOB1", "IOB2", "IOBES", "BILOU", "BMES"}, optional
        Rewrite span tags in this scheme.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn_senna.io import read_labelled
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "train.txt")
    >>> _ = path.write_text("Orla B-PER\nleft O\n")
    >>> write_labelled("-", read_labelled(path), format="jsonl", scheme="BILOU")
    {"tokens": ["Orla", "left"], "tags": ["U-PER", "O"]}
    >>> folder.cleanup()
    """
    check_argument("format", format, one_of(None, "conll", "jsonl", "props", *UNITS))
    check_argument("scheme", scheme, one_of(None, *SCHEMES))
    if data.kind == "classes":
        raise ValueError("these are whole texts with classes; write them with write_records.")
    has_roles = all(isinstance(row[0], dict) and PREDICATE_COLUMN in row[0] for row in data.X)
    format = format or _format_by_name(path, has_roles)
    if format == "props" and (scheme or not has_roles):
        raise ValueError("props holds semantic roles, as brackets. Choose another format.")
    y = _converted(data, format, scheme)
    if has_roles:
        lost = "lemmas become words" if format == "props" else "only V tags mark the predicates"
        warn(UserWarning(f"any sentence with no predicate is left out, and {lost}."))
    sentences = list(map(_columns, data.X))
    if format == "jsonl":
        row = _row_of_spans if data.kind == "spans" else _row_of_tags
        write_output(path, (to_json(fields) + "\n" for fields in map(row, sentences, y)))
    elif format == "props":
        write_output(path, _props(sentences, y, data.groups.tolist()))
    elif format == "conll":
        _write_columns(path, data.X, y, data.groups.tolist())
    else:
        write_tasks(path, format, _tasks(format, data, sentences, y))


def _format_by_name(path: FilePath, has_roles: bool) -> str:
    suffixes = set(Path(str(path).lower()).suffixes)
    if suffixes & {".csv", ".conllu", ".json", ".parquet"}:
        raise InputError(
            f"it cannot tell what {path} should hold.", "Give ", Argument("format"), "."
        )
    if ".jsonl" in suffixes:
        return "jsonl"
    return "props" if has_roles or ".props" in suffixes else "conll"


def _converted(data: LabelledData, format: str, scheme: str | None) -> list[Any]:
    """Give the labels in the scheme that is asked for, or that the format needs."""
    y = data.y
    if data.kind == "spans" and scheme:
        problem = "spans that may overlap are written as layers of IOB2."
        raise InputError(problem, "Drop ", Argument("scheme"), ".")
    if data.kind == "tags" and (scheme or format in UNITS):
        source = detect_scheme(y)
        if not source and tag_counts(y).keys() != {"O"}:
            advice = "Choose the tags' column with ", Argument("tag"), "."
            raise InputError("the tags mark no spans.", *advice)
        y = [convert_partial_tags(tags, scheme or "IOB2", source) for tags in y]
    if format != "jsonl" and any(None in tags for tags in y):
        problem = f"some tokens are unlabelled, which {format} cannot hold."
        raise InputError(problem, "Give ", Argument("format", "jsonl"), ".")
    return y


def _columns(tokens: Sequence[Any]) -> State:
    """Give a sentence's values by column, less the predicate column, which V tags make needless."""
    if not isinstance(tokens[0], dict):
        return {"word": list(tokens)}
    return {name: [row[name] for row in tokens] for name in tokens[0] if name != PREDICATE_COLUMN}


def _with_columns(row: State, columns: State) -> State:
    others = {name: cells for name, cells in columns.items() if name != "word"}
    if taken := others.keys() & row.keys():
        raise ValueError(f"the output uses the name {min(taken)!r}; give that column another.")
    return row | others


def _row_of_tags(columns: State, tags: list[str]) -> State:
    return _with_columns({"tokens": columns["word"], "tags": tags}, columns)


def _joined(words: list[str], labels: list[Any]) -> tuple[Splits, list[Entity]]:
    """Join words with spaces, and give their tags or spans as entities of that text."""
    splits = Splits.of_joined([words])
    entities = []
    for first, stop, label in checked_spans(labels):
        start, end = int(splits.starts[first]), int(splits.ends[stop - 1])
        entities.append(Entity(start, end, label, splits.texts[0][start:end], 1.0))
    return splits, entities


def _row_of_spans(columns: State, spans: list[Span]) -> State:
    """Write spans as Prodigy has them, which leaves no doubt about what the offsets count."""
    splits, entities = _joined(columns["word"], spans)
    tokens = enumerate(zip(splits.words, splits.starts, splits.ends, strict=True))
    row = {
        "text": splits.texts[0],
        "tokens": [{"text": word, "start": a, "end": b, "id": id} for id, (word, a, b) in tokens],
        "spans": [{"start": a, "end": b, "label": label} for a, b, label, *_ in entities],
    }
    return _with_columns(row, columns)


def _write_columns(path: FilePath, X: list[Any], y: list[Any], groups: list[int]) -> None:
    has_documents = len(set(groups)) < len(groups) and groups == sorted(groups)
    # Several files may have different columns, and a gap is an empty cell.
    names = list(dict.fromkeys(name for tokens in X for name in _columns(tokens[:1])))
    gaps = dict.fromkeys(names)
    X = [[gaps | (t if isinstance(t, dict) else {"word": t}) for t in tokens] for tokens in X]
    write_conll(path, X, y, columns=names, groups=groups if has_documents else None)


def _props(sentences: list[State], y: list[Any], groups: list[int]) -> Iterator[str]:
    """Write each sentence once, with the roles of all its predicates."""
    by_sentence: dict[int, tuple[State, list[list[Span]]]] = {}
    for group, columns, tags in zip(groups, sentences, y, strict=True):
        by_sentence.setdefault(group, (columns, []))[1].append(tags_to_spans(tags))
    for columns, roles in by_sentence.values():
        yield tab_separated([*columns.values(), *props_columns(columns["word"], roles)])


def _tasks(format: str, data: LabelledData, sentences: list[State], y: list[Any]) -> Iterator[Json]:
    """Give a labelling tool's records: one for each raw text, or else for each sentence."""
    writer = TaskWriter(format, is_gold=True)
    for text in data.documents or ():
        entities = [Entity(*mark[:3], text.text[mark.start : mark.end], 1.0) for mark in text.marks]
        with about_record(text.where):
            yield writer.task(text.text, entities, text.fields)
    if not data.documents:
        for columns, labels in zip(sentences, y, strict=True):
            splits, entities = _joined(columns["word"], labels)
            yield writer.task(splits.texts[0], entities, {})
