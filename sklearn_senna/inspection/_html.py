"""Spans marked in their text, as HTML."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from numbers import Integral
from typing import Any

import numpy as np

from .._encoding.sentences import is_sequence
from .._finding import SentenceBatch
from .._utils.messages import brief
from .._utils.text_files import replace_file
from .._utils.types import Document, FilePath, Sentence, Tag
from ..tags import Span, detect_scheme
from ._spans import spans_of

# Styles are inline, since notebooks strip or share style sheets.
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:2;margin:0 0 .8em"
_MARK = (
    "color:#111;padding:.15em .3em;border-radius:.25em;background:hsl({hue},75%,85%);"
    "box-shadow:0 0 0 1px hsl({hue},45%,60%)"
)
_LABEL = (
    "font-size:.7em;font-weight:bold;margin-inline:.4em .2em;white-space:nowrap;user-select:none"
)
_GOLDEN_ANGLE = 137  # so that each new label's hue is far from those before it
PAGE_START = (
    '<!doctype html>\n<html><head><meta charset="utf-8"><title>Spans</title>'
    '<meta name="viewport" content="width=device-width"></head>\n'
    '<body style="font-family:sans-serif;max-width:50em;margin:2em auto;padding:0 1em">\n'
)
PAGE_END = "</body></html>\n"

Marked = tuple[int, int, Tag, float | None]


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


def _opening(mark: Marked, hues: dict[str, int]) -> str:
    hue = hues.setdefault(str(mark[2]), (200 + len(hues) * _GOLDEN_ANGLE) % 360)
    return f'<mark style="{_MARK.format(hue=hue)}">'


def _closing(mark: Marked) -> str:
    _, _, label, probability = mark
    name = str(label) if probability is None else f"{label} {probability:.2f}"
    return f'<bdi style="{_LABEL}">{escape(name)}</bdi></mark>'


def _pieces(text: str, marks: list[Marked], hues: dict[str, int]) -> Iterator[str]:
    """Marks nest as their spans do. One that crosses another's end is drawn in two parts."""
    starting = defaultdict(list)
    for mark in marks:
        if not 0 <= mark[0] <= mark[1] <= len(text):
            raise ValueError(f"the span {mark[0]}:{mark[1]} does not fit the text")
        starting[mark[0]].append(mark)
    done, ending = 0, Counter(end for start, end, _, _ in marks if start < end)
    stack: list[Marked] = []
    for at in sorted({*starting, *ending}):
        yield escape(text[done:at])
        done, to_open = at, starting[at]
        while ending[at]:
            mark = stack.pop()
            if mark[1] == at:
                ending[at] -= 1
                yield _closing(mark)
            else:
                to_open.append(mark)
                yield "</mark>"
        for mark in sorted(to_open, key=lambda mark: -mark[1]):
            yield _opening(mark, hues)
            if mark[1] == at:
                yield _closing(mark)
            else:
                stack.append(mark)
    yield escape(text[done:])


def paragraph(text: str, marks: list[Marked], hues: dict[str, int]) -> str:
    """``hues`` holds each label's colour, and gains those of new labels."""
    # The classes keep a notebook from reading dollar signs as mathematics.
    opening = f'<p dir="auto" class="tex2jax_ignore mathjax_ignore" style="{_TEXT}">'
    return f"{opening}{''.join(_pieces(text, marks, hues))}</p>"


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
    spans = [own.tolist() if isinstance(own, np.ndarray) else list(own) for own in spans]
    tags = [own for own in spans if own and not isinstance(own[0], tuple | list)]
    has_spans = bool(detect_scheme(tags)) or all(tag in ("O", None) for own in tags for tag in own)
    paragraphs = []
    hues: dict[str, int] = {}
    for index, (text, own) in enumerate(zip(texts, spans, strict=True)):
        try:
            if isinstance(text, str):
                paragraphs.append(paragraph(text, list(map(_of_raw_text, own)), hues))
            else:
                paragraphs.append(paragraph(*_in_characters(text, own, has_spans), hues))
        except ValueError as error:
            raise ValueError(f"text {index}: {str(error).rstrip('.')}. Mend its spans.") from None
    return Html("\n".join(paragraphs))
