"""Read the exports of labelling tools.

Records (raw JSON values) become documents (a text with marks, its labelled spans of characters),
and those become sentences of tokens with tags.
"""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..._utils.messages import brief, counted, warn
from ..._utils.parameters import STRING, WORDS, check_argument, one_of
from ..._utils.text_files import unpacked_name
from ..._utils.types import FilePath
from ...exceptions import Argument, InputError, UnmarkedTextWarning
from ...tags import Span, spans_to_tags
from ...tags._span_lists import span_lists
from ...text._tokenizer import GivenTokenizer, Tokenizer, as_tokenizer
from .._label_names import features_of, with_label_names
from .._parquet import is_parquet, parquet_rows
from .._reading import Reading
from .._report import Report
from .._tokenized import TokenizedSentence
from .alignment import flat_marks, given_split, marked_sentences
from .brat import brat_documents, is_brat
from .doc_bin import doc_bin_documents
from .documents import CODE_POINTS, TOKENS, UTF16, Asked, Document, Record, as_whole_number, is_list
from .layouts import Findings, Layout
from .offsets import marks_in_indices
from .records import numbered_records, records_in_file, values_in_memory
from .token_rows import TokenRowReader, rewrite_as_iob2
from .tools import versions_in
from .versions import refuse_unclear_annotators, refuse_unopened, without_repeats


def read_annotations(
    source: FilePath | Iterable[Any],
    *,
    tokenizer: GivenTokenizer = None,
    overlap: str = "error",
    empty: str = "auto",
    unmarked: str = "outside",
    offsets: str = "auto",
    ends: str = "auto",
    label_names: Sequence[str] | Mapping[int, str] | None = None,
    text_key: str | None = None,
    label_key: str | Sequence[str] | None = None,
    annotator: str | Sequence[str] | None = None,
    encoding: str = "utf-8",
    return_groups: bool = False,
    return_ids: bool = False,
    on_error: str = "raise",
) -> tuple[Any, ...]:
    """Read texts with labelled spans as sentences of tokens with IOB2 tags.

    Spans are found by their shape, two offsets and a label, under any keys and at any depth. A
    sentence never ends inside a span, and a token is split where a span starts or ends inside it.
    Whatever is changed or left out is counted in a warning.

    Parameters
    ----------
    source : path, iterable of records, DataFrame or Dataset
        A file of JSON, JSON lines, CSV, Parquet, PubTator or a Python literal; a ``.zip`` of JSON
        files; spaCy's ``.spacy``; brat's ``.ann`` or ``.txt`` file, or a folder of them; or the
        same records in memory, as dicts, ``(text, spans)`` pairs or a table's rows.
    tokenizer : Tokenizer or str, optional
        Splits the texts; by default ``Tokenizer()``. A tagger that is fitted on the sentences
        takes it over. Records that come as tokens are not split again.
    overlap : {"error", "longest", "keep"}, default="error"
        Whether overlapping spans are refused, or the longer is kept (of equals, the earlier), or
        all are. With ``"keep"``, ``y`` holds lists of spans, for a ``SpanTagger``.
    empty : {"auto", "keep", "drop", "unlabelled"}, default="auto"
        For a text with no span, which nobody may have opened: keep it as all ``O``, leave it out,
        or give its tokens the tag None. ``"auto"`` keeps such texts with a warning, but refuses
        many of them in long runs.
    unmarked : {"outside", "unlabelled"}, default="outside"
        Whether a token in no span is ``O``, or None because the texts are only half labelled.
    offsets : {"auto", "code_points", "utf-16", "tokens"}, default="auto"
        What offsets count; the first two differ after an emoji. By default, what fits the spans'
        own texts and the words best; of equals UTF-16 for doccano, and else code points.
    ends : {"auto", "excluded", "included"}, default="auto"
        Whether a span's last offset lies after it or in it. By default what fits best, or
        ``"excluded"`` if ``offsets`` is given.
    label_names : list of str or dict of int to str, optional
        The names of numbered labels. By default those that Hugging Face keeps in a Dataset, in a
        Parquet file, or in a ``dataset_info.json`` beside the file.
    text_key : str, optional
        The key of the text or the tokens, where it cannot be told.
    label_key : str or list of str, optional
        The key of the spans or tags, or several to join. In Label Studio's JSON it is the name of
        a control, and in a ``.spacy`` file ``"ents"`` or that of a span group.
    annotator : str or list of str, optional
        Whose files in doccano's zip count, by their names without ``.jsonl``. By default all,
        unless pre-labels or corrections could be mistaken.
    return_groups, return_ids : bool, default=False
        Whether to return ``groups`` too, and ``ids``.
    encoding, on_error
        As for :func:`read_conll`. What may be left out is a record.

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
    """
    check_argument("overlap", overlap, one_of("error", "longest", "keep"))
    check_argument("empty", empty, one_of("auto", "keep", "drop", "unlabelled"))
    check_argument("unmarked", unmarked, one_of("outside", "unlabelled"))
    check_argument("offsets", offsets, one_of("auto", CODE_POINTS, UTF16, TOKENS))
    check_argument("ends", ends, one_of("auto", "excluded", "included"))
    check_argument("text_key", text_key, one_of(None) | STRING)
    check_argument("label_key", label_key, one_of(None) | STRING | WORDS)
    check_argument("annotator", annotator, one_of(None) | STRING | WORDS)
    as_spans = overlap == "keep"
    if as_spans and "unlabelled" in (empty, unmarked):
        raise ValueError(
            "a list of spans cannot mark tokens as unlabelled, so overlap='keep' does not go with "
            "'unlabelled'. Pass empty='drop', or overlap='longest'."
        )
    splitter, report = as_tokenizer(tokenizer), Report(on_error, "record")
    asked = Asked(text_key, _as_list(label_key), _checked_names(label_names), offsets, ends)

    def with_flat_marks(document: Document) -> Document:
        if document.sentences is None:
            document = document._replace(marks=marks_in_indices(document, offsets, report))
        return document._replace(marks=flat_marks(document, overlap, report))

    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if path and is_brat(path):
        found: Iterable[Document] = brat_documents(path, encoding, report)
    elif path and unpacked_name(path).suffix == ".spacy":
        found = doc_bin_documents(path, asked.label_keys, as_spans, report)
    else:
        records = _records(path or source, encoding, label_names is None, report)
        found = _documents(_by_annotators(records, _as_list(annotator)), asked, report)
    documents = report.each(with_flat_marks, found)
    if annotator is None:
        refuse_unclear_annotators(documents)
    documents = without_repeats(documents, report, as_spans)
    documents = _with_unmarked_texts(documents, empty, unmarked)
    tag_rows = [document.tags for document in documents if document.tags is not None]
    rewrite_as_iob2(tag_rows)
    X, y, groups, ids = _samples(documents, splitter, tokenizer is not None, report, as_spans)
    report.warn()
    extras = [np.array(groups, np.intp)] * return_groups + [ids] * return_ids
    reading = Reading([X, y, *extras])
    reading.ids, reading.layout = ids, "records of tokens and tags"
    if not tag_rows:
        reading.documents = documents
        reading.layout = f"{counted(len(documents), 'text')} with spans"
    return reading


def _as_list(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _checked_names(label_names: Any) -> dict[Any, str] | None:
    if label_names is None:
        return None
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


def _records(source: Any, encoding: str, names_labels: bool, report: Report) -> list[Record]:
    """Give a source's records, with the names that it keeps for numbered labels if wanted."""
    if not isinstance(source, Path):
        records = numbered_records("", values_in_memory(source))
    elif is_parquet(source):
        records = numbered_records(f"{source}, ", parquet_rows(source))
    else:
        records = records_in_file(source, encoding, report)
    features = features_of(source) if names_labels else None
    return [_with_id(r._replace(fields=with_label_names(r.fields, features))) for r in records]


def _with_id(record: Record) -> Record:
    """Add a record's id to its place, for messages."""
    where = record.where if record.id is None else f"{record.where} (id {brief(record.id)})"
    return record._replace(where=where)


def _by_annotators(records: list[Record], annotators: Sequence[str]) -> list[Record]:
    """Keep the records in the named files of an archive."""
    present = sorted({record.annotator for record in records if record.annotator})
    if unknown := [name for name in annotators if name not in present]:
        problem = f"annotator is {unknown[0]!r}, but the source has the files {brief(present)}."
        raise InputError(problem, "It names files in a zip archive.")
    return [record for record in records if not annotators or record.annotator in annotators]


def _documents(records: Sequence[Record], asked: Asked, report: Report) -> list[Document]:
    """Read each record as tagged tokens, or else as a text with spans."""
    versions = chain.from_iterable(report.each(partial(versions_in, report=report), records))
    searched = report.each(partial(Findings, asked=asked), versions)
    has_spans = any(any(findings.spans.values()) for findings in searched)
    token_rows = TokenRowReader([findings.version for findings in searched], asked, has_spans)
    items = report.each(lambda findings: token_rows.read(findings.version) or findings, searched)
    if others := [item for item in items if isinstance(item, Findings)]:
        layout = Layout(others, asked, report)
    return report.each(lambda i: layout.document(i) if isinstance(i, Findings) else i, items)


def _with_unmarked_texts(documents: list[Document], empty: str, unmarked: str) -> list[Document]:
    """Do as the caller says with texts that have no span, and with the tokens outside spans."""
    if empty == "drop":
        documents = [d for d in documents if d.marks or d.tags is not None]
    if unmarked == "unlabelled":
        return [document._replace(is_partial=True) for document in documents]
    if empty == "unlabelled":
        return [d if d.marks else d._replace(is_partial=True) for d in documents]
    blank = [d.where for d in documents if d.text.strip() and not (d.marks or d.is_partial)]
    if empty == "auto" and blank:
        refuse_unopened(documents)
        what = f"{counted(len(blank), 'text')} with no span read as all 'O'. The first: {blank[0]}."
        choices = Argument("empty", "drop"), " or ", Argument("empty", "unlabelled"), "."
        warn(UnmarkedTextWarning(what, "If nobody has labelled them yet, pass ", *choices))
    return documents


def _samples(
    documents: list[Document], tokenizer: Tokenizer, is_chosen: bool, report: Report, as_spans: bool
) -> tuple[list[list[str]], list[list[Any]], list[int], list[Hashable]]:
    """Give the tokens, the labels, the group and the id of each sentence."""
    raw = [document for document in documents if document.sentences is None]
    splits = iter(tokenizer._split([document.text for document in raw]))
    if any(document.has_sentence_lines for document in raw) and not tokenizer.split_lines:
        tokenizer, is_chosen = copy(tokenizer).set_params(split_lines=True), True
    X, y, groups, ids = [], [], [], []
    group_numbers: dict[Hashable, int] = {}
    for document in documents:
        identity, given = document.identity or object(), document.sentences
        if identity in group_numbers:
            what = "of a text read too, each in the group of the first"
            report.note(document.where, "further version", what)
        if document.is_partial and as_spans:
            what = "with only some spans judged, read as if it had no others"
            advice = "To leave its other tokens unlabelled, pass ", Argument("overlap", "longest")
            report.note(document.where, "text", what, *advice, ".")
        if given and document.tags is not None:
            samples = [(given[0], document.tags)] if given[0] else []
        else:
            split = next(splits) if given is None else given_split(given)
            samples = [
                (tokens, spans if as_spans else _tags(document, spans, len(tokens)))
                for tokens, spans in marked_sentences(document, split, tokenizer, report)
            ]
        for tokens, labels in samples:
            X.append(TokenizedSentence(tokens, tokenizer) if is_chosen and not given else tokens)
            y.append(labels)
            groups.append(group_numbers.setdefault(identity, len(group_numbers)))
            ids.append(document.name)
    return X, span_lists(y, "the records") if as_spans else y, groups, ids


def _tags(document: Document, spans: Sequence[Span], n_tokens: int) -> list[Any]:
    tags = spans_to_tags(spans, n_tokens)
    return [None if tag == "O" else tag for tag in tags] if document.is_partial else tags
