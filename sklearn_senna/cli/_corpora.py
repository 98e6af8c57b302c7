"""Read labelled files, each with its own reader, and say what was read."""

import inspect
import sys
import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import in_documents, io
from .._utils.messages import counted
from .._utils.output import check_not_input
from .._utils.text_files import check_writable
from .._utils.types import Tags
from ..exceptions import UnmarkedTextWarning
from ..io._annotations.documents import Document
from ..io._formats import format_of
from ..io._reading import Reading, joined
from ..io._sentence_rows import parallel_files
from ..tags import detect_scheme, tags_to_spans
from ..tags._span_lists import holds_spans, without_clashes
from ..tags._spelling import IO, looks_like_io, tag_counts
from ..text._tokenizer import GivenTokenizer
from ._options import labelled_path
from ._terminal import printable

_MOST_LISTED = 20


class Labelled(NamedTuple):
    X: list[Any]
    y: list[Any]  # tags, or lists of spans
    groups: np.ndarray
    ids: list[Hashable]  # of each sentence's record
    texts: list[Document] | None  # where all the files hold raw texts with their spans


def _read(
    path: str, arguments: Namespace, tokenizer: GivenTokenizer, kind: str | None, may_overlap: bool
) -> Reading:
    found = arguments.input_format or format_of(Path(path), arguments.encoding)
    if found == "labelled_texts":
        raise ValueError("labelled texts are for a classifier; here each token needs a tag.")
    reader = getattr(io, f"read_{kind if kind and found == 'props' else found}")
    accepted = list(inspect.signature(reader).parameters)[1:]
    accepted = [name for name in accepted if not name.startswith("return_")]
    names = "word", "tag", "overlap", "empty", "encoding", "on_error"
    named = {name: vars(arguments)[name] for name in names}
    named["columns"] = dict(arguments.column) or None
    if "tokenizer" in accepted:
        named["tokenizer"] = tokenizer
    if may_overlap and "overlap" in accepted:
        named["overlap"] = arguments.overlap or "keep"
    options = {name: v for name, v in named.items() if v is not None} | dict(arguments.read)
    if "encoding" in dict(arguments.read):
        raise ValueError("name the encoding with --encoding.")
    if unknown := options.keys() - accepted:
        raise ValueError(
            f"{path} is read as {found}, which takes {', '.join(accepted)} but no "
            f"{min(unknown)!r}. Drop that option, or name another --input-format."
        )
    if arguments.empty == "keep":  # whoever says so has looked at them
        warnings.simplefilter("ignore", UnmarkedTextWarning)
    reading = reader(path, return_groups=True, **options)
    if not reading[0] or reading[1] is None:
        raise ValueError(f"{path}, read as {found}, has no labelled sentence.")
    return reading


def scheme_of(y: Sequence[Tags]) -> str | None:
    """Unlike ``detect_scheme``, take bare types beside an outside tag for spans."""
    return detect_scheme(y) or (IO if looks_like_io(tag_counts(y)) else None)


def commonest(counts: Counter[Any]) -> str:
    listed = [f"{name or '_'} {count:,}" for name, count in counts.most_common(_MOST_LISTED)]
    return ", ".join([*listed, "..."] if len(counts) > _MOST_LISTED else listed)


def _summary(path: str, reading: Reading) -> str:
    X, y, _ = reading
    sizes = f"{counted(len(X), 'sentence')}, {counted(sum(map(len, X)), 'token')}"
    if holds_spans(y):
        spans = Counter(span.label for own in y for span in own)
        n_overlaps = sum(len(own) - len(without_clashes(own)) for own in y)
        found = f"{counted(spans.total(), 'span')}, {n_overlaps:,} over others: {commonest(spans)}"
    elif scheme := detect_scheme(y):
        known = (["O" if tag is None else tag for tag in tags] for tags in y)
        spans = Counter(span.label for tags in known for span in tags_to_spans(tags))
        found = f"{scheme}, {counted(spans.total(), 'span')}: {commonest(spans)}"
    else:
        kind = "plain tags that look like IO" if scheme_of(y) else "plain tags"
        found = f"{kind}: {commonest(tag_counts(y))}"
    return f"{path} as {reading.layout}; {sizes}; {found}"


def read_corpus(
    paths: Sequence[str],
    arguments: Namespace,
    tokenizer: GivenTokenizer,
    props_as: str | None = None,
    says_what: bool = True,
    may_overlap: bool = False,
) -> Labelled:
    readings: list[Reading] = []
    pairs = set()
    ids: list[Hashable] = []
    for path in paths:
        reading = _read(path, arguments, tokenizer, props_as, may_overlap)
        if "beside it" in reading.layout:  # seq.in and seq.out are one corpus, if both are named
            if parallel_files(path) in pairs:
                continue
            pairs.add(parallel_files(path))
        readings.append(reading)
        ids += reading.ids or (f"{path}, sentence {at}" for at in range(len(reading[0])))
        if says_what:
            line = printable(" ".join(_summary(path, reading).split()))
            print(f"senna {arguments.command}: read {line}", file=sys.stderr)
    X, y, groups = joined(readings)
    documents = [
        (number, 0 if reading.is_one_document else group)
        for number, reading in enumerate(readings)
        for group in reading[2].tolist()
    ]
    has_texts = all(reading.documents is not None for reading in readings)
    texts = [one for reading in readings for one in reading.documents or ()] if has_texts else None
    return Labelled(in_documents(X, documents), y, groups, ids, texts)


def check_output(arguments: Namespace) -> None:
    """Refuse now what would fail after the work, or would overwrite its input."""
    output, given = arguments.output, vars(arguments)
    inputs = [*(arguments.files or ["-"])]
    for name in ("dev", "teacher", "model", "vectors", "labelled", "unlabelled"):
        inputs += value if isinstance(value := given.get(name) or [], list) else [value]
    for name in ("gazetteer", "terms"):
        inputs += (labelled_path(entry)[1] for entry in given.get(name, ()))
    check_not_input(output or "-", inputs)
    if output:
        check_writable(output)
        target = Path(output).resolve()
        if target.exists() and any(target.is_relative_to(Path(p).resolve()) for p in inputs):
            raise ValueError(f"the output {output} is also an input; choose another.")
