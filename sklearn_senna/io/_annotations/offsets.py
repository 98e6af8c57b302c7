"""Between what a tool's offsets count and Python's indices."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence

from ..._encoding.patterns import token_extents
from ..._utils.messages import brief
from ..._utils.text_files import BYTE_ORDER_MARK
from .documents import CODE_POINTS, UTF16, Document, Mark
from .notes import Note, Notes

# JavaScript counts these characters, most emoji among them, as two.
_WIDE = re.compile("[\U00010000-\U0010ffff]")
_CARRIAGE_RETURN = "\r(?=\n)"
_LEADING_MARK = rf"\A{BYTE_ORDER_MARK}"
# Label Studio writes a line end in a span's text as a backslash and an n; brat as a space.
_LAYOUT = re.compile(r"\\[nr]|\s")


def utf16_counter(text: str) -> Callable[[int], int]:
    """Give the function from an index in the text to its offset in UTF-16 units."""
    wide = [match.start() for match in _WIDE.finditer(text)]
    return lambda index: index + bisect_left(wide, index)


def _as_indices(text: str, marks: Sequence[Mark], unit: str, unseen: str = "") -> list[Mark]:
    """Convert offsets that count ``unit`` and pass over what the pattern ``unseen`` matches."""
    patterns = [unseen] if unseen else []
    if unit == UTF16:
        patterns.append(_WIDE.pattern)
    if not patterns:
        return list(marks)
    # From each of the tool's offsets in "steps" on, it is ahead of the index by the next lead.
    steps, leads = [], [0]
    for match in re.finditer("|".join(patterns), text):
        is_wide = match[0] > "\uffff"
        steps.append(match.start() + leads[-1] + is_wide)
        leads.append(leads[-1] + (1 if is_wide else -1))

    def index(offset: int) -> int:
        return offset - leads[bisect_right(steps, offset)]

    return [mark._replace(start=index(mark.start), end=index(mark.end - 1) + 1) for mark in marks]


def _is_right(text: str, mark: Mark) -> bool:
    if not 0 <= mark.start < mark.end <= len(text):
        return False
    if mark.quote is None or (covered := text[mark.start : mark.end]) == mark.quote:
        return True
    return _LAYOUT.sub("", covered) == _LAYOUT.sub("", mark.quote)


def unit_of_quotes(text: str, marks: Sequence[Mark]) -> str | None:
    """Give the unit in which every mark covers its quote, where the unit matters."""
    if not (marks and _WIDE.search(text)):
        return None
    for unit in (CODE_POINTS, UTF16):
        if all(_is_right(text, mark) for mark in _as_indices(text, marks, unit)):
            return unit
    return None


def _readings(document: Document, units: Sequence[str]) -> Iterator[list[Mark]]:
    """Give the marks as each way of counting places them, the likeliest first."""
    unseen = [""]
    if any(mark.quote for mark in document.marks):
        unseen += [_CARRIAGE_RETURN, _LEADING_MARK, f"{_CARRIAGE_RETURN}|{_LEADING_MARK}"]
    for pattern in unseen:
        for unit in units:
            yield _as_indices(document.text, document.marks, unit, pattern)


def marks_in_indices(document: Document, offsets: str, notes: Notes) -> list[Mark]:
    """Give a document's marks with offsets that slice its text."""
    text = document.text
    for mark in document.marks:
        if not 0 <= mark.start < mark.end:
            raise ValueError(
                f"the {brief(mark.label)} span runs from {mark.start} to {mark.end}, but a span "
                "needs 0 <= start < end, its end excluded."
            )
    units = [document.unit if offsets == "auto" else offsets]
    if offsets == "auto" and _WIDE.search(text):
        units.append(CODE_POINTS if document.unit == UTF16 else UTF16)
    readings = _readings(document, units)
    possible = (marks for marks in readings if all(_is_right(text, mark) for mark in marks))
    first = next(possible, None)
    if offsets == "auto" and "\r\n" in text and not any(mark.quote for mark in document.marks):
        shorter = _as_indices(text, document.marks, units[0], _CARRIAGE_RETURN)
        if first and shorter != first and all(_is_right(text, mark) for mark in shorter):
            rivals = (_as_indices(text, document.marks, unit) for unit in units)
            lead = min(_lead_in_fit(text, shorter, rival) for rival in rivals)
            if lead > 0:
                notes.add(Note.LINE_ENDS, document.where)
                return shorter
            if lead == 0:
                notes.add(Note.LINE_ENDS_ASSUMED, document.where)
    if first is None:
        raise _misplaced(document, units[0])
    if len(units) == 1 or any(mark.quote for mark in first):
        return first
    expected = _as_indices(text, document.marks, units[0])
    other = next(possible, first)
    lead = 0 if other == first else _lead_in_fit(text, other, first)
    chosen = other if lead > 0 else first
    unit = units[chosen != expected]
    if chosen != expected:
        notes.add(Note.UNIT_CHANGED, document.where, f"read as {unit!r}")
    elif other != first and lead == 0 and not document.is_unit_known:
        notes.add(Note.UNIT_ASSUMED, document.where, f"read as {unit!r}")
    return chosen


def fit_words(text: str, marks: Sequence[Mark]) -> bool:
    """Tell whether every span starts and ends where words do."""
    return _lead_in_fit(text, marks, ()) == len(marks)


def _lead_in_fit(text: str, one: Sequence[Mark], other: Sequence[Mark]) -> int:
    """Count how many more of one reading's spans start and end where words do."""
    extents = token_extents(text, "words")
    starts, ends = {start for start, _ in extents}, {end for _, end in extents}
    fits = [sum(m.start in starts and m.end in ends for m in marks) for marks in (one, other)]
    return fits[0] - fits[1]


def _misplaced(document: Document, unit: str) -> ValueError:
    text = document.text
    given, mark = next(
        pair
        for pair in zip(document.marks, _as_indices(text, document.marks, unit), strict=True)
        if not _is_right(text, pair[1])
    )
    problem = f"ends beyond the text, which has {len(text)} characters"
    if mark.end <= len(text):
        problem = (
            f"covers {brief(text[mark.start : mark.end])} but is said to be {brief(mark.quote)}"
        )
    return ValueError(
        f"the {brief(mark.label)} span from {given.start} to {given.end} {problem}. Was the text "
        "changed after it was labelled? Mend the span, or check offsets, encoding and text_key."
    )
