"""spaCy's binary files of documents, read through spaCy."""

import zlib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from ..._utils.messages import file_error
from ..._utils.text_files import ALWAYS_UNPACKED_BYTES, MAX_EXPANSION, check_expansion
from ..._utils.types import FilePath, Json


def doc_bin_records(path: FilePath) -> Iterator[Json]:
    """A document's spans are its ``ents``, or if it has none those of its span groups."""
    if find_spec("spacy") is None:
        raise file_error(
            path,
            "this is spaCy's binary DocBin, which only spaCy reads.",
            'Install it with: pip install "sklearn-senna[spacy]"',
        )
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    data = Path(path).read_bytes()
    try:
        most = max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * len(data)) + 1
        size = len(zlib.decompressobj().decompress(data, most))
        docs = list(DocBin().from_bytes(data).get_docs(Vocab())) if size < most else []
    except Exception as error:  # spaCy promises no particular kind
        problem = f"this is no DocBin of spaCy's, or it is damaged ({str(error)[:80]})."
        raise file_error(path, problem, "Write it again with DocBin.to_disk.") from None
    check_expansion(path, len(data), size)
    for doc in docs:
        spans = doc.ents or [span for group in doc.spans.values() for span in group]
        record = {
            "text": doc.text,
            "entities": [(s.start_char, s.end_char, s.label_) for s in spans],
        }
        # Where spaCy has some tokens as missing, only the spans are known, as in Prodigy's views.
        is_partial = bool(doc.ents) and not doc.has_annotation("ENT_IOB", require_complete=True)
        yield {**record, "_is_binary": True} if is_partial else record
