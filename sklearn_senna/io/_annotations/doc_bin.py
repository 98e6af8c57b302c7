"""spaCy's binary files of documents, read through spaCy."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..._utils.extras import import_extra
from ..._utils.messages import brief, file_error
from ..._utils.text_files import ALWAYS_UNPACKED_BYTES, MAX_EXPANSION, check_expansion
from ..._utils.types import FilePath
from ...exceptions import Argument
from .._report import Report
from .documents import Document, Mark
from .layouts import note_unread_key

# A document's entities, and the span group that spaCy's SpanCategorizer learns from.
_ENTITIES, _USUAL_GROUP = "ents", "sc"


def doc_bin_documents(
    path: FilePath, label_keys: Sequence[str], may_overlap: bool, report: Report
) -> Iterator[Document]:
    """Give each document with its ``ents``, or with the span groups that the caller names."""
    docs = _docs(path)
    groups = [{_ENTITIES: doc.ents, **doc.spans} for doc in docs]
    filled = list(dict.fromkeys(key for spans in groups for key in spans if len(spans[key])))
    usual = [key for key in (_ENTITIES, _USUAL_GROUP) if key in filled]
    keys = label_keys or (usual if may_overlap else usual[:1])
    # Other groups may hold anything, such as wrong spans or coreference.
    if filled and not (keys and set(keys) <= set(filled)):
        problem = f"its spans are in {brief(filled)}, and not in {brief(keys or [_ENTITIES])}."
        advice = "If those are the true ones, pass ", Argument("label_key", filled[0]), "."
        raise file_error(path, problem, *advice)
    for key in [key for key in filled if key not in keys and not label_keys][:1]:
        note_unread_key(report, str(path), key)
    for index, (doc, spans) in enumerate(zip(docs, groups, strict=True)):
        marks = [
            Mark(s.start_char, s.end_char, s.label_ or k) for k in keys for s in spans.get(k, ())
        ]
        # spaCy can mark tokens as missing. Then only the spans are known.
        is_complete = doc.has_annotation("ENT_IOB", require_complete=True)
        is_partial = _ENTITIES in keys and bool(doc.ents) and not is_complete
        where = f"{path}, record {index}"
        yield Document(where, doc.text, marks, is_partial=is_partial, is_reviewed=is_complete)


def _docs(path: FilePath) -> list[Any]:
    """Give a file's ``Doc`` objects, unless it would unpack to too much."""
    spacy = import_extra("spacy", "spacy")
    data = Path(path).read_bytes()
    try:
        most = max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * len(data)) + 1
        size = len(zlib.decompressobj().decompress(data, most))
        if size < most:
            docs = list(spacy.tokens.DocBin().from_bytes(data).get_docs(spacy.vocab.Vocab()))
    except Exception as error:  # spaCy promises no particular kind
        problem = f"this is no DocBin of spaCy's, or it is damaged ({str(error)[:80]})."
        raise file_error(path, problem, "Write it again with DocBin.to_disk.") from None
    check_expansion(path, len(data), size)
    return docs
