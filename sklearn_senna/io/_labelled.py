"""Read any labelled files, each with its own reader."""

import inspect
import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from .._encoding.context import as_documents
from .._encoding.groups import numbered_groups
from .._utils.messages import counted, file_error
from .._utils.parameters import check_argument, one_of
from .._utils.types import FilePath, State
from ..exceptions import InputError, Reader
from ..tags import detect_scheme, tags_to_spans
from ..tags._span_lists import holds_spans, without_clashes
from ..tags._spelling import tag_counts
from ..text._tokenizer import GivenTokenizer
from ._annotations.brat import is_brat
from ._annotations.documents import Document
from ._annotations.reader import read_annotations
from ._conll import read_conll
from ._conllu import read_conllu
from ._csv import read_csv
from ._formats import format_of
from ._labelled_texts import class_folders, read_labelled_texts
from ._props import read_predicates, read_props
from ._reading import Reading, joined
from ._sentence_rows import parallel_files

_READERS: dict[str, Callable[..., Any]] = {
    "conll": read_conll,
    "conllu": read_conllu,
    "csv": read_csv,
    "props": read_props,
    "predicates": read_predicates,
    "annotations": read_annotations,
    "labelled_texts": read_labelled_texts,
}
_MOST_LISTED = 20


@dataclass(repr=False)
class LabelledData:
    """What :func:`~sklearn_senna.io.read_labelled` found.

    It unpacks as ``X, y``, and prints what was read.

    Attributes
    ----------
    X, y : list
        Sentences that know their documents, with tags or spans; or texts with their classes.
    kind : {"tags", "spans", "classes"}
        What ``y`` holds. Classes are ``str``, or all lists of them if some text has several.
    groups : ndarray of int
        Each sample's document, for a split that keeps documents whole.
    ids : list
        The id of each sample's record, or else its place.
    texts, spans : list or None
        Where the files hold raw texts: those, and each one's ``(start, end, label)`` in
        characters, as :func:`~sklearn_senna.evaluate` takes them.
    summaries : list of str
        For each file, how it was read and what it holds.

    Examples
    --------
    >>> X, y = read_labelled("train.conll")  # doctest: +SKIP
    """

    X: list[Any]
    y: list[Any]
    kind: str
    groups: np.ndarray
    ids: list[Hashable]
    documents: list[Document] | None  # the raw texts, with their records' other fields
    summaries: list[str]

    def __iter__(self) -> Iterator[list[Any]]:
        return iter((self.X, self.y))

    def __repr__(self) -> str:
        return "\n".join(self.summaries)

    @property
    def texts(self) -> list[str] | None:
        return [document.text for document in self.documents] if self.documents else None

    @property
    def spans(self) -> list[list[tuple[int, int, str]]] | None:
        return [[mark[:3] for mark in text.marks] for text in self.documents or ()] or None


def read_labelled(
    path: FilePath | Iterable[FilePath],
    *,
    format: str | None = None,
    kind: str | None = None,
    tokenizer: GivenTokenizer = None,
    encoding: str = "utf-8",
    **options: Any,
) -> LabelledData:
    r"""Read any labelled files, telling each one's reader from its name and its first lines.

    Parameters
    ----------
    path : path, or iterable of paths
        Files; or a folder of brat's, or one with a folder of texts for each class.
    format : str, optional
        The reader, without its ``read_``: ``"conll"``, ``"conllu"``, ``"csv"``, ``"props"``,
        ``"predicates"``, ``"annotations"`` or ``"labelled_texts"``.
    kind : {"tags", "spans", "predicates", "classes"}, optional
        What the labels are for, where that is known. ``"tags"`` refuses whole texts' classes,
        ``"spans"`` also keeps an export's overlapping spans, and ``"predicates"`` takes only
        those from a file of roles.
    tokenizer : Tokenizer or str, optional
        Splits the files that hold raw texts with spans.
    encoding : str, default="utf-8"
        Of the files.
    **options
        Other arguments of the reader. For classes, ``word`` and ``tag`` stand for ``text`` and
        ``label``. ``columns="all"`` is passed only to readers of column files and tables.

    Returns
    -------
    LabelledData
        Which unpacks as ``X, y``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "export.jsonl")
    >>> _ = path.write_text('{"text": "Orla left", "label": [[0, 4, "PER"]]}\n')
    >>> X, y = data = read_labelled(path)
    >>> y, data.texts, data.spans
    ([['B-PER', 'O']], ['Orla left'], [[(0, 4, 'PER')]])
    >>> folder.cleanup()
    """
    check_argument("format", format, one_of(None, *_READERS))
    check_argument("kind", kind, one_of(None, "tags", "spans", "predicates", "classes"))
    paths = [os.fspath(p) for p in ([path] if isinstance(path, str | os.PathLike) else path)]
    if not paths:
        raise ValueError("path is empty; give at least one file.")
    options["encoding"] = encoding
    if kind is None and (format == "labelled_texts" or (not format and _has_classes(paths[0]))):
        kind = "classes"
    if kind == "classes":
        return _read_classes(paths, options)
    if format == "labelled_texts":
        raise ValueError("labelled texts are for a classifier; here each token needs a tag.")
    try:
        return _read_sentences(paths, format, kind, tokenizer, options)
    except InputError as error:
        if kind or format or Reader("labelled_texts") not in error.arguments:
            raise
    return _read_classes(paths, options)


def _has_classes(path: str) -> bool:
    """Tell whether a path has a subfolder for each class, and is no folder of brat's files."""
    return bool(class_folders(path)) and not any(Path(path).rglob("*.ann"))


def _read(path: str, format: str, options: State, **fixed: bool) -> Reading:
    """Call a format's reader. Refuse options that it does not take, and a file with no labels."""
    accepted = list(inspect.signature(_READERS[format]).parameters)[1:]
    accepted = [name for name in accepted if not name.startswith("return_")]
    if unknown := options.keys() - accepted:
        raise file_error(
            path,
            f"it is read as {format}, which takes {', '.join(accepted)} but no {min(unknown)!r}.",
            "Drop that option, or name another format.",
        )
    reading = _READERS[format](path, **options, **fixed)
    if not reading[0] or reading[1] is None:
        unit = "text" if format == "labelled_texts" else "sentence"
        raise ValueError(f"{path}, read as {format}, has no labelled {unit}.")
    return reading


def _read_classes(paths: list[str], options: State) -> LabelledData:
    options = {{"word": "text", "tag": "label"}.get(name, name): v for name, v in options.items()}
    readings = [(path, _read(path, "labelled_texts", options, return_ids=True)) for path in paths]
    texts, labels, ids = ([item for _, found in readings for item in found[i]] for i in range(3))
    lists = [list(map(str, _listed(label))) for label in labels]
    y = lists if any(len(names) != 1 for names in lists) else [names[0] for names in lists]
    summaries = [f"{path} as {r.layout}; {_summary_of_classes(*r[:2])}" for path, r in readings]
    return LabelledData(texts, y, "classes", np.arange(len(y)), ids, None, summaries)


def _read_sentences(
    paths: list[str],
    format: str | None,
    kind: str | None,
    tokenizer: GivenTokenizer,
    options: State,
) -> LabelledData:
    readings: list[tuple[str, Reading]] = []
    pairs = set()
    for path in paths:
        file, given = Path(path), dict(options)
        name = format or ("annotations" if is_brat(file) else format_of(file, options["encoding"]))
        if name == "annotations":
            given = {"tokenizer": tokenizer} | ({"overlap": "keep"} if kind == "spans" else {})
            given |= options
        if given.get("columns") == "all" and name not in ("conll", "csv"):
            del given["columns"]
        name = "predicates" if (name, kind) == ("props", "predicates") else name
        reading = _read(path, name, given, return_groups=True)
        if "beside it" in reading.layout:  # seq.in and seq.out are one corpus, if both are named
            if parallel_files(path) in pairs:
                continue
            pairs.add(parallel_files(path))
        readings.append((path, reading))
    X, y, groups = joined(reading for _, reading in readings)
    ids: list[Hashable] = []
    document_ids: list[Hashable] = []
    for number, (path, reading) in enumerate(readings):
        ids += reading.ids or (f"{path}, sentence {index}" for index in range(len(reading[0])))
        document_ids += ((number, 0 if reading.is_one_document else g) for g in reading[2].tolist())
    X = list(as_documents(map(list, X), numbered_groups(document_ids, len(X)).tolist()))
    by_file = [reading.documents for _, reading in readings]
    documents = None if None in by_file else [text for texts in by_file for text in texts or ()]
    kind = "spans" if holds_spans(y) or not any(y) else "tags"
    summaries = [f"{path} as {r.layout}; {_summary_of_sentences(*r[:2])}" for path, r in readings]
    return LabelledData(X, y, kind, groups, ids, documents, summaries)


def _listed(label: object) -> list[Any]:
    return label if isinstance(label, list) else [label]


def _commonest(labels: Iterable[Any]) -> str:
    counts = Counter(labels)
    listed = [f"{name or '_'} {count:,}" for name, count in counts.most_common(_MOST_LISTED)]
    return ", ".join([*listed, "..."] if len(counts) > _MOST_LISTED else listed)


def _summary_of_classes(texts: list[str], labels: list[Any]) -> str:
    names = map(str, chain.from_iterable(map(_listed, labels)))
    return f"{counted(len(texts), 'text')} to classify: {_commonest(names)}"


def _summary_of_sentences(X: list[Any], y: list[Any]) -> str:
    sizes = f"{counted(len(X), 'sentence')}, {counted(sum(map(len, X)), 'token')}"
    if holds_spans(y):
        labels = [span.label for spans in y for span in spans]
        n_overlaps = sum(len(spans) - len(without_clashes(spans)) for spans in y)
        spans = f"{counted(len(labels), 'span')}, {n_overlaps:,} over others"
    elif scheme := detect_scheme(y):
        filled = (["O" if tag is None else tag for tag in tags] for tags in y)
        labels = [span.label for tags in filled for span in tags_to_spans(tags, scheme=scheme)]
        spans = f"{scheme}, {counted(len(labels), 'span')}"
    else:
        return f"{sizes}; plain tags: {_commonest(tag_counts(y))}"
    return f"{sizes}; {spans}: {_commonest(labels)}"
