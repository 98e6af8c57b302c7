"""Spans marked in their text, as HTML."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape

from .._utils.types import Tag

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

# A span in characters, with its label and perhaps its probability.
Marked = tuple[int, int, Tag, float | None]


def _opening(mark: Marked, hues: dict[str, int]) -> str:
    hue = hues.setdefault(str(mark[2]), (200 + len(hues) * _GOLDEN_ANGLE) % 360)
    return f'<mark style="{_MARK.format(hue=hue)}">'


def _closing(mark: Marked) -> str:
    _, _, label, probability = mark
    name = str(label) if probability is None else f"{label} {probability:.2f}"
    return f'<bdi style="{_LABEL}">{escape(name)}</bdi></mark>'


def _pieces(text: str, marks: list[Marked], hues: dict[str, int]) -> Iterator[str]:
    """Give the text and its marks in order. A span that crosses another's end has two parts."""
    starting = defaultdict(list)
    for mark in marks:
        if not 0 <= mark[0] <= mark[1] <= len(text):
            raise ValueError(f"the span {mark[0]}:{mark[1]} does not fit the text")
        starting[mark[0]].append(mark)
    done, ending = 0, Counter(end for start, end, _, _ in marks if start < end)
    stack: list[Marked] = []
    for edge in sorted({*starting, *ending}):
        yield escape(text[done:edge])
        done, to_open = edge, starting[edge]
        while ending[edge]:
            mark = stack.pop()
            if mark[1] == edge:
                ending[edge] -= 1
                yield _closing(mark)
            else:
                to_open.append(mark)
                yield "</mark>"
        for mark in sorted(to_open, key=lambda mark: -mark[1]):
            yield _opening(mark, hues)
            if mark[1] == edge:
                yield _closing(mark)
            else:
                stack.append(mark)
    yield escape(text[done:])


def paragraph(text: str, marks: list[Marked], hues: dict[str, int]) -> str:
    """Write a text with its marks. ``hues`` has each label's colour, and gains new ones."""
    # The classes keep a notebook from reading dollar signs as mathematics.
    opening = f'<p dir="auto" class="tex2jax_ignore mathjax_ignore" style="{_TEXT}">'
    return f"{opening}{''.join(_pieces(text, marks, hues))}</p>"
