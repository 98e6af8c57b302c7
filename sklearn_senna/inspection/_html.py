"""Show spans in their texts or sentences."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from .._encoding.sentences import is_sequence
from .._finding import SentenceBatch
from .._utils.messages import brief
from .._utils.text_files import replace_file
from .._utils.types import Document, FilePath, Sentence
from ..io._html import PAGE_END, PAGE_START, Marked, paragraph
from ..tags import Span, detect_scheme
from ..tags._spelling import IO, standard_tag
from ._spans import spans_of


class Html(str):
    """HTML text, which a notebook shows rendered.

    Examples
    --------
    >>> Html("<p>Tarn</p>")._repr_html_()
    '<p>Tarn</p>'
    """

    def _repr_html_(self) -> str:
        return str(self)

    def save(self, path: FilePath) -> None:
        """Write a whole page to ``path``, which needs no other file."""
        replace_file(path, f"{PAGE_START}{self}\n{PAGE_END}".encode(errors="xmlcharrefreplace"))


def _marked(span: Any) -> Marked:
    """Turn an Entity, a tuple or a (Span, probability) into (start, end, label, probability)."""
    probability = getattr(span, "probability", None)
    if isinstance(span, tuple | list) and len(span) == 2 and isinstance(span[0], Span):
        span, probability = span
    is_span = isinstance(span, tuple | list) and len(span) >= 3
    if not (is_span and all(isinstance(edge, Integral) for edge in span[:2])):
        raise ValueError(f"{brief(span)} is no (start, end, label); a text takes one list of those")
    return span[0], span[1], span[2], probability


def _of_raw_text(span: Any) -> Marked:
    marked = _marked(span)
    if isinstance(span, Span) or isinstance(span[0], Span):
        raise ValueError("a Span counts tokens, so it goes with a list of tokens and not a str")
    return marked


def _in_characters(tokens: Sentence, spans: list[Any], has_spans: bool) -> tuple[str, list[Marked]]:
    """Join a sentence's words, and mark its tags or spans in that text."""
    splits = SentenceBatch([tokens]).splits
    words = splits.words
    if spans and not isinstance(spans[0], tuple | list):
        if len(spans) != len(words):
            raise ValueError(f"there are {len(words)} tokens but {len(spans)} tags")
        spans = spans_of(["O" if has_spans and tag is None else tag for tag in spans], has_spans)
    marks = []
    for start, end, label, probability in map(_marked, spans):
        if not 0 <= start < end <= len(words):
            raise ValueError(f"the span {start}:{end} does not fit {len(words)} tokens")
        marks.append((int(splits.starts[start]), int(splits.ends[end - 1]), label, probability))
    return splits.texts[0], marks


def render_spans(texts: str | Iterable[Document], spans: Iterable[Any]) -> Html:
    """Mark spans in their texts, which may overlap. Texts and labels are escaped.

    Parameters
    ----------
    texts : list of str or of lists of tokens, or one str
        Raw texts or sentences.
    spans : list of lists, or one list for one str
        For a raw text, what :func:`~sklearn_senna.extract` gives, or ``(start, end, label)`` in
        characters. For a sentence, its tags, its spans in tokens, or what ``predict_spans`` gives.

    Returns
    -------
    Html
        A str that notebooks render, with a ``save`` method.

    Examples
    --------
    >>> render_spans("Orla <3", [(0, 4, "PER")])
    '<p ...><mark ...>Orla<bdi ...>PER</bdi></mark> &lt;3</p>'
    """
    texts, spans = ([texts], [spans]) if isinstance(texts, str) else (list(texts), list(spans))
    if len(texts) != len(spans) or not all(map(is_sequence, spans)):
        raise ValueError(f"spans must hold one list for each of the {len(texts)} texts.")
    spans = [given.tolist() if isinstance(given, np.ndarray) else list(given) for given in spans]
    y = [given for given in spans if given and not isinstance(given[0], tuple | list)]
    scheme = detect_scheme(y)
    if scheme == IO:
        spans = [[standard_tag(tag, IO) for tag in given] for given in spans]
    has_spans = bool(scheme) or all(tag in ("O", None) for tags in y for tag in tags)
    paragraphs = []
    hues: dict[str, int] = {}
    for index, (text, given) in enumerate(zip(texts, spans, strict=True)):
        try:
            if isinstance(text, str):
                paragraphs.append(paragraph(text, list(map(_of_raw_text, given)), hues))
            else:
                paragraphs.append(paragraph(*_in_characters(text, given, has_spans), hues))
        except ValueError as error:
            raise ValueError(f"text {index}: {str(error).rstrip('.')}. Mend its spans.") from None
    return Html("\n".join(paragraphs))
