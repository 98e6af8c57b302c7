"""Read the exports of labelling tools."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..._utils.messages import brief, counted
from ..._utils.parameters import STRING, check_argument, one_of
from ..._utils.types import FilePath, Json
from ...tags import spans_to_tags
from ...tags._span_lists import span_lists
from ...text._tokenizer import GivenTokenizer, Tokenizer, as_tokenizer
from .._bad_records import BadRecords
from .._reading import Reading
from .alignment import flat_marks, marked_sentences
from .brat import brat_documents, is_brat
from .documents import (
    CODE_POINTS,
    TOKENS,
    UTF16,
    Document,
    TokenRow,
    about_record,
    as_whole_number,
    is_list,
)
from .keys import doccano_key
from .layouts import LayoutReader
from .notes import Note, Notes
from .offsets import marks_in_indices
from .records import records_in_file, records_in_memory
from .token_rows import TokenRowReader, rewrite_as_iob2
from .versions import without_repeats


def read_annotations(
    source: FilePath | Iterable[Any],
    *,
    tokenizer: GivenTokenizer = None,
    overlap: str = "error",
    empty: str = "keep",
    unmarked: str = "outside",
    offsets: str = "auto",
    label_names: Sequence[str] | Mapping[int, str] | None = None,
    text_key: str | None = None,
    label_key: str | None = None,
    encoding: str = "utf-8",
    return_groups: bool = False,
    return_ids: bool = False,
    on_error: str = "raise",
) -> tuple[Any, ...]:
    """Read texts with labelled spans as sentences of tokens with IOB2 tags.

    The layouts of doccano, Label Studio, Prodigy, brat, PubTator, DataTurks, NER Annotator, spaCy
    and Hugging Face datasets are told apart by their keys. A sentence never ends inside a span,
    and a token is split where a span starts or ends inside it. Whatever is changed or left out is
    counted in a warning.

    Parameters
    ----------
    source : path, iterable of records, DataFrame or Dataset
        A file of JSON, JSON lines, CSV, PubTator or a Python literal, perhaps compressed; a
        ``.zip`` of JSON files; spaCy's ``.spacy``, with the ``spacy`` extra; brat's
        ``.ann`` or ``.txt`` file, or a folder of them; or the same records in memory, as dicts,
        ``(text, spans)`` pairs or a table's rows.
    tokenizer : Tokenizer or str, optional
        Splits the texts; by default ``Tokenizer()``. Give the tagger the same one. Rows that
        come as tokens and tags are not split again.
    overlap : {"error", "longest", "keep"}, default="error"
        Whether overlapping spans are refused, or the longer is kept (of equals, the earlier), or
        all are. With ``"keep"``, ``y`` holds lists of spans, for a ``SpanTagger``.
    empty : {"keep", "drop", "unlabelled"}, default="keep"
        For a text with no span, which nobody may have looked at: keep it, with a warning if that
        makes it all ``O``; leave it out; or give its tokens the tag None.
    unmarked : {"outside", "unlabelled"}, default="outside"
        Whether a token in no span is ``O``, or None because the texts are only half labelled.
    offsets : {"auto", "code_points", "utf-16", "tokens"}, default="auto"
        What offsets count; the first two differ after an emoji. With ``"auto"`` a span's own text
        decides where the export has it. Otherwise the tool's unit holds, UTF-16 for doccano and
        code points for the rest, unless the other one fits the words better.
    label_names : list of str or dict of int to str, optional
        The names of numbered labels. For Hugging Face rows they come by default from the
        Dataset's features, or from a ``dataset_info.json`` beside the file.
    text_key, label_key : str, optional
        The keys of the text (or tokens) and of the spans (or tags), where they cannot be told.
        In Label Studio's JSON, ``label_key`` is the name of a ``Labels`` control.
    encoding : str, default="utf-8"
        The files' encoding.
    return_groups, return_ids : bool, default=False
        Whether to return ``groups`` too, and ``ids``.
    on_error : {"raise", "skip"}, default="raise"
        Whether a record that cannot be read stops the reading, or is left out, with one warning
        that counts and locates them all.

    Returns
    -------
    X : list of lists of str
        Each sentence's tokens.
    y : list of lists of str, None or Span
        Each sentence's tags, where None is an unlabelled token; or its spans.
    groups : ndarray of int
        Each sentence's text, numbered from 0. Several people's versions of a text share a
        group. Only with ``return_groups=True``.
    ids : list
        The ``"id"`` of each sentence's record, or else its place in the file, for
        :func:`~sklearn_senna.inspection.error_report`. Only with ``return_ids=True``.

    See Also
    --------
    write_annotations : Send predictions back to a labelling tool.

    Examples
    --------
    >>> records = [{"text": "Orla left. Tarnmouth slept.", "label": [[0, 4, "PER"]]}]
    >>> X, y = read_annotations(records)
    >>> X
    [['Orla', 'left', '.'], ['Tarnmouth', 'slept', '.']]
    >>> y
    [['B-PER', 'O', 'O'], ['O', 'O', 'O']]
    >>> read_annotations(records, unmarked="unlabelled")[1]
    [['B-PER', None, None], [None, None, None]]
    """
    check_argument("overlap", overlap, one_of("error", "longest", "keep"))
    check_argument("empty", empty, one_of("keep", "drop", "unlabelled"))
    check_argument("unmarked", unmarked, one_of("outside", "unlabelled"))
    check_argument("offsets", offsets, one_of("auto", CODE_POINTS, UTF16, TOKENS))
    check_argument("text_key", text_key, one_of(None) | STRING)
    check_argument("label_key", label_key, one_of(None) | STRING)
    as_spans = overlap == "keep"
    if as_spans and "unlabelled" in (empty, unmarked):
        raise ValueError(
            "a list of spans cannot mark tokens as unlabelled, so overlap='keep' does not go with "
            "'unlabelled'. Pass empty='drop', or overlap='longest'."
        )
    tokenizer, notes = as_tokenizer(tokenizer), Notes()
    names = None if label_names is None else _checked_names(label_names)
    bad = BadRecords(on_error, "record")

    def placed_marks(item: Document | TokenRow) -> Document | TokenRow:
        if isinstance(item, TokenRow):
            return item
        with about_record(item.where):
            if item.split is None:
                item = item._replace(marks=marks_in_indices(item, offsets, notes))
            return item._replace(marks=flat_marks(item, overlap, notes))

    read = _read_items(source, text_key, label_key, names, offsets, encoding, notes, bad)
    items: list[Document | TokenRow] = []
    for item in without_repeats(bad.good(placed_marks, read), notes, as_spans):
        if isinstance(item, Document):
            if not item.marks and empty == "drop":
                continue
            if unmarked == "unlabelled" or (not item.marks and empty == "unlabelled"):
                item = item._replace(is_partial=True)
        items.append(item)
    rows = [item for item in items if isinstance(item, TokenRow)]
    rewrite_as_iob2(rows)
    X, y, groups, ids = _samples(items, tokenizer, notes, as_spans)
    notes.warn()
    bad.warn()
    layout = "records of tokens and tags" if rows else f"{counted(len(items), 'text')} with spans"
    parts: list[object] = [X, y]
    if return_groups:
        parts.append(np.array(groups, np.intp))
    if return_ids:
        parts.append(ids)
    reading = Reading(parts)
    reading.layout, reading.ids = layout, ids
    if not rows:
        reading.documents = [item for item in items if isinstance(item, Document)]
    return reading


def _checked_names(label_names: Any) -> dict[Any, str]:
    names = dict(enumerate(label_names)) if is_list(label_names) else label_names
    if not isinstance(names, Mapping) or not all(
        as_whole_number(number) is not None and isinstance(name, str) and name
        for number, name in names.items()
    ):
        raise ValueError(
            "label_names must be a list of names, or a dict from numbers to names. "
            f"Got {brief(label_names)} instead."
        )
    return {as_whole_number(number): str(name) for number, name in names.items()}


def _read_items(
    source: Any,
    text_key: str | None,
    label_key: str | None,
    label_names: Mapping[int, str] | None,
    offsets: str,
    encoding: str,
    notes: Notes,
    bad: BadRecords,
) -> Iterator[Document | TokenRow]:
    if isinstance(source, str | os.PathLike):
        source = Path(source)
        if is_brat(source):
            yield from brat_documents(source, encoding, notes, bad)
            return
        records = records_in_file(source, encoding, bad)
    else:
        records = records_in_memory(source)
    layouts = LayoutReader(text_key, label_key, label_names, offsets, notes)
    token_rows = TokenRowReader(source, text_key, label_key, label_names)
    all_records = list(records)
    keys = (doccano_key(record) for _, record in all_records if isinstance(record, Mapping))
    layouts.own_key = next(filter(None, keys), None)
    for where, record in all_records:
        name = None
        if isinstance(record, Mapping):
            if all(value is None for value in record.values()):  # a table's empty row
                continue
            if (name := _id_of(record)) is not None:
                where += f" (id {brief(name)})"
        items: Sequence[Document | TokenRow] = []
        with bad.guard(), about_record(where):
            row = token_rows.row(record)
            if row is None:
                items = list(layouts.documents(where, record))
            else:
                items = [row._replace(name=where if name is None else name)]
        yield from items


def _id_of(record: Json) -> int | str | None:
    """The id that came with a text goes before the one that Label Studio gave its task."""
    data = record.get("data")
    given = data["id"] if isinstance(data, Mapping) and "id" in data else record.get("id")
    if (number := as_whole_number(given)) is not None:
        return number
    return given if isinstance(given, str) and given else None


def _samples(
    items: Sequence[Document | TokenRow], tokenizer: Tokenizer, notes: Notes, as_spans: bool
) -> tuple[list[list[str]], list[list[Any]], list[int], list[Hashable]]:
    texts = [item.text for item in items if isinstance(item, Document) and item.split is None]
    splits = iter(tokenizer._split(texts))
    X, y, groups, ids = [], [], [], []
    numbers: dict[Hashable, int] = {}
    for item in items:
        identity: Hashable = object()
        if isinstance(item, TokenRow):
            rows, is_partial = [item] if item.tokens else [], False
        else:
            marked = marked_sentences(item, item.split or next(splits), tokenizer, notes)
            rows = [
                TokenRow(tokens, spans if as_spans else spans_to_tags(spans, len(tokens)))
                for tokens, spans in marked
            ]
            identity, is_partial = item.identity or identity, item.is_partial
            if rows and not item.marks and not is_partial:
                notes.add(Note.EMPTY, item.where)
            if is_partial and as_spans:
                notes.add(Note.HALF_LABELLED, item.where)
            if identity in numbers:
                notes.add(Note.REPEATED, item.where)
        for tokens, tags, _ in rows:
            X.append(tokens)
            y.append([None if tag == "O" else tag for tag in tags] if is_partial else tags)
            groups.append(numbers.setdefault(identity, len(numbers)))
            ids.append(item.name)
    return X, span_lists(y, "the records") if as_spans else y, groups, ids
