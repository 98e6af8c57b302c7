"""Decide whether a file's offsets count characters or tokens, and whether ends are included.

Each way of counting is scored on the spans. A quote is a span's text, where the file repeats it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._utils.messages import brief
from ...exceptions import Argument, InputError
from .documents import TOKENS, Asked
from .offsets import fits_words
from .records import TEXT_KEY
from .shapes import GivenSpan, SpanSearch

NAME_ENDS = "Pass ", Argument("ends", "excluded"), " or ", Argument("ends", "included"), "."
_SPANS_WEIGHED = 2000
# A lead of this many spans leaves no doubt.
_CLEAR_LEAD = 10


class Counting(NamedTuple):
    """One way to read offsets."""

    text_key: str | None  # the field whose characters they count; None where they count tokens
    includes_end: bool = False
    is_doubtful: bool = False

    def __str__(self) -> str:
        unit = "tokens" if self.text_key is None else "characters"
        return f"read as {unit} with the end {'included' if self.includes_end else 'excluded'}"


def _support(counting: Counting, record: SpanSearch, span: GivenSpan) -> float:
    """Score a span under a counting: -1 if impossible, 0 to 1 by its edges, 10 by its quote."""
    key, start, end = counting.text_key, span.start, span.end + counting.includes_end
    units = record.tokens if key is None else record.texts.get(key, "")
    if not 0 <= start < end <= len(units):
        return -1
    if span.quote is not None:
        # White space is ignored, since a quote may write spaces and line ends otherwise.
        is_quoted = "".join("".join(units[start:end]).split()) == "".join(span.quote.split())
        # An end that is one too far may add only a space, which that comparison misses.
        return _CLEAR_LEAD if is_quoted and not units[end - 1].isspace() else -1
    if isinstance(units, str):
        return fits_words(units, start, end)
    last, following = units[end - 1], units[end] if end < len(units) else ""
    if not any(map(str.isalnum, last)):
        return 0
    # Any tokens could be a span, but a name ends where the capitals do.
    return 1 if last[0].isupper() and not following[:1].isupper() else 0.5


def choose_counting(
    spans: Sequence[tuple[SpanSearch, GivenSpan]], text_keys: Sequence[str], asked: Asked
) -> Counting:
    """Give the way of counting that the spans, each with its record, fit best."""
    spans, is_free = spans[:_SPANS_WEIGHED], asked.offsets == "auto"
    keys: list[Any] = [] if asked.offsets == TOKENS else sorted(text_keys, key=_unusualness)
    if not keys or (is_free and any(record.tokens for record, _ in spans)):
        keys.append(None)
    endings = [False, True] if is_free and asked.ends == "auto" else [asked.ends == "included"]
    ways = [Counting(key, includes_end) for key in keys for includes_end in endings]
    support = {way: sum(_support(way, *pair) for pair in spans) for way in ways}
    usual, best = ways[0], max(ways, key=support.__getitem__)
    # A slip or two must not move all the spans of a file.
    needed = 0.5 if best.text_key is None else max(1, min(len(spans) / 20, _CLEAR_LEAD))
    if usual.text_key and support[best] - support[usual] <= needed:
        best = usual
    _refuse_tied_texts([way.text_key for way in ways if support[way] == support[best]])
    other_end = best._replace(includes_end=not best.includes_end)
    # Many spans include one-token ones. Were ends included, their start == end would show it.
    is_plain = not best.includes_end and (best.text_key or len(spans) >= 2 * _CLEAR_LEAD)
    if is_plain or other_end not in support or not spans:
        return best
    lead = support[best] - support[other_end]
    if lead == 0:
        problem = "its spans' offsets count tokens, and nothing shows whether the end is included."
        raise InputError(problem, *NAME_ENDS)
    is_other_possible = best.text_key or all(_support(other_end, *pair) >= 0 for pair in spans)
    return best._replace(is_doubtful=lead < _CLEAR_LEAD and bool(is_other_possible))


def _refuse_tied_texts(tied: Sequence[str | None]) -> None:
    keys = list(dict.fromkeys(filter(None, tied)))
    if len(keys) > 1 and _unusualness(keys[0]) == _unusualness(keys[1]):
        problem = f"several of the keys {brief(keys)} could hold the text."
        raise InputError(problem, "Name it with ", Argument("text_key"), ".")


def _unusualness(key: str | None) -> int:
    """Rank a key as the one of a record's text, the likeliest first."""
    name = str(key).rpartition(".")[2]
    return 0 if name == "text" else 1 if name == "data" or TEXT_KEY.fullmatch(name) else 2
