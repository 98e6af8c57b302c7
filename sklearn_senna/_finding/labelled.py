"""Check a caller's true spans, and give them as offsets in characters."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from .._encoding.documents import check_texts
from .._encoding.sentences import is_sequence
from .._utils.messages import brief, counted, located
from .._utils.types import Document
from ..tags import Span
from ..tags._span_lists import span_lists
from .batch import SentenceBatch
from .spans import TokenSpans


def labelled_texts(documents: list[Document], y: Iterable[Any]) -> list[tuple[str, list[Span]]]:
    """Give each document as a text with its spans in characters.

    A list of tokens is joined with spaces, and its ``y`` holds tags, or spans counted in tokens.
    """
    if all(isinstance(document, str) for document in documents):
        texts = check_texts(documents)  # type: ignore[arg-type]
        return list(zip(texts, spans_of_texts(texts, y, "y"), strict=True))
    batch = SentenceBatch(documents)
    # The batch joins each sentence with spaces, and moves spans from its tokens to its characters.
    # It takes them as a tagger gives them, with a probability, which is dropped again.
    scored = [[(span, 1.0) for span in spans] for spans in span_lists(y, "y", batch.sentences)]
    in_tokens = TokenSpans.of(scored, batch.splits.sentence_offsets)
    by_text = batch.entities(batch.in_characters(in_tokens))
    return [
        (text, [Span(*entity[:3]) for entity in entities])
        for text, entities in zip(batch.texts, by_text, strict=True)
    ]


def spans_of_texts(texts: list[str], spans: Iterable[Any], name: str) -> list[list[Span]]:
    """Check each text's spans. Give them in order, without white space at their ends."""
    if not is_sequence(spans) or len(spans := list(spans)) != len(texts):
        raise ValueError(
            f"{name} must hold one list for each text, of {counted(len(texts), 'text')}. A text "
            "with no span has []."
        )
    checked = []
    for number, (text, text_spans) in enumerate(zip(texts, spans, strict=True)):
        with located(f"text {number} of {name}"):
            if not is_sequence(text_spans):
                raise ValueError(f"{brief(text_spans)} is no list of spans.")
            checked.append(sorted(_trimmed(text, span) for span in text_spans))
    return checked


def _trimmed(text: str, span: Sequence[Any]) -> Span:
    """Check a span of a text, and give it without white space at its ends."""
    fields = tuple(span)[:3] if is_sequence(span) else ()
    if len(fields) < 3 or not all(map(isinstance, fields, (Integral, Integral, str))):
        raise ValueError(f"{brief(span)} is no span; give a list of (start, end, label).")
    start, end, label = fields
    if not 0 <= start < end <= len(text):
        raise ValueError(
            f"the span {fields} does not fit {counted(len(text), 'character')}. A span needs "
            "0 <= start < end <= the text's length, with its end excluded."
        )
    if (covered := text[start:end]).isspace():
        return Span(start, end, label)
    return Span(end - len(covered.lstrip()), start + len(covered.rstrip()), label)
