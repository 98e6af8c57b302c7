"""Convert between Python's indices and offsets that count UTF-16 units, or a CRLF as one.

A mark is a labelled span of characters. Its quote is its text, where the export repeats that.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..._utils.messages import brief
from ..._utils.text_files import BYTE_ORDER_MARK
from ...exceptions import Argument, InputError
from .._report import Report
from .documents import CODE_POINTS, UTF16, Document, Mark, is_list

# JavaScript counts these characters, most emoji among them, as two.
_WIDE = re.compile("[\U00010000-\U0010ffff]")
_CARRIAGE_RETURN = "\r(?=\n)"
_LEADING_MARK = rf"\A{BYTE_ORDER_MARK}"
# Label Studio writes a line end in a span's text as a backslash and an n; brat as a space.
_LAYOUT = re.compile(r"\\[nr]|\s")
# Two letters or digits, of the scripts that part their words with spaces.
_INSIDE_WORD = re.compile(r"[^\W_\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff]{2}")
_NO_LAST_CHARACTER = re.compile(r"[\s,.;:!?\u3001\u3002\uff0c]")


def utf16_counter(text: str) -> Callable[[int], int]:
    """Give the function from an index in the text to its offset in UTF-16 units."""
    wide = [match.start() for match in _WIDE.finditer(text)]
    return lambda index: index + bisect_left(wide, index)


def fits_words(text: str, start: int, end: int) -> bool:
    """Tell whether a span starts and ends where words do."""
    cuts_word = any(edge and _INSIDE_WORD.match(text, edge - 1) for edge in (start, end))
    return not (cuts_word or text[start].isspace() or _NO_LAST_CHARACTER.match(text, end - 1))


def _as_indices(text: str, marks: Sequence[Mark], unit: str, unseen: str = "") -> list[Mark]:
    """Convert offsets that count ``unit`` and pass over what the pattern ``unseen`` matches."""
    pattern = "|".join(filter(None, [unseen, _WIDE.pattern if unit == UTF16 else ""]))
    if not pattern:
        return list(marks)
    # From offset steps[i] on, the tool's offsets exceed Python's indices by leads[i + 1].
    steps, leads = [], [0]
    for match in re.finditer(pattern, text):
        is_wide = match[0] > "\uffff"
        steps.append(match.start() + leads[-1] + is_wide)
        leads.append(leads[-1] + (1 if is_wide else -1))

    def index(offset: int) -> int:
        return offset - leads[bisect_right(steps, offset)]

    return [mark._replace(start=index(mark.start), end=index(mark.end - 1) + 1) for mark in marks]


def _is_possible(text: str, mark: Mark) -> bool:
    """Tell whether a mark lies in the text, and covers its quote if it has one."""
    if not 0 <= mark.start < mark.end <= len(text):
        return False
    if mark.quote is None or (covered := text[mark.start : mark.end]) == mark.quote:
        return True
    return _LAYOUT.sub("", covered) == _LAYOUT.sub("", mark.quote)


def unit_of_tokens(text: str, tokens: Any) -> str | None:
    """Give the unit that Prodigy's tokens show, since they repeat their text."""
    if not (is_list(tokens) and _WIDE.search(text)):
        return None
    marks = [
        Mark(token["start"], token["end"], "", str(token.get("text")))
        for token in tokens
        if isinstance(token, Mapping) and type(token.get("start")) is type(token.get("end")) is int
    ]
    for unit in (CODE_POINTS, UTF16):
        if marks and all(_is_possible(text, mark) for mark in _as_indices(text, marks, unit)):
            return unit
    return None


def marks_in_indices(document: Document, offsets: str, report: Report) -> list[Mark]:
    """Give a document's marks with offsets that slice its text.

    Each way of counting gives a reading. Of the possible ones, the one that fits the words best
    wins, and of equals the one that the tool is known for.
    """
    text, marks = document.text, document.marks
    for mark in marks:
        if not 0 <= mark.start < mark.end:
            raise InputError(
                f"the {brief(mark.label)} span runs from {mark.start} to {mark.end}, but a span "
                "needs 0 <= start < end.",
                *("Mend it, or if the ends are included pass ", Argument("ends", "included"), "."),
            )
    units, unseen = [document.unit if offsets == "auto" else offsets], [""]
    if offsets == "auto" and _WIDE.search(text):
        units.append(CODE_POINTS if document.unit == UTF16 else UTF16)
    if has_quotes := any(mark.quote for mark in marks):
        unseen += [_CARRIAGE_RETURN, _LEADING_MARK, f"{_CARRIAGE_RETURN}|{_LEADING_MARK}"]
    elif offsets == "auto" and "\r\n" in text:
        unseen.append(_CARRIAGE_RETURN)
    readings = {}
    for way in [(unit, pattern) for pattern in unseen for unit in units]:
        reading = _as_indices(text, marks, *way)
        if all(_is_possible(text, mark) for mark in reading):
            if has_quotes or len(units) == len(unseen) == 1:
                return reading
            readings[way] = reading
    if not readings:
        raise _misplaced(document, units[0])
    fit = {way: sum(fits_words(text, *mark[:2]) for mark in readings[way]) for way in readings}
    unit, pattern = best = max(readings, key=fit.__getitem__)
    rivals = [way for way in readings if fit[way] == fit[best] and readings[way] != readings[best]]
    where = f"{document.where}, read as {unit!r}"
    advice = "Pass ", Argument("offsets", CODE_POINTS), " or ", Argument("offsets", UTF16), "."
    if pattern:
        what = "read with offsets that count a CRLF as one character, as fits the words"
        report.note(document.where, "text", what)
    elif unit != units[0]:
        what = "read with offsets in another unit than the layout suggests, as fits the words"
        report.note(where, "text", what, *advice)
    elif any(rival_pattern for _, rival_pattern in rivals):
        what = "whose offsets fit the words whether a CRLF counts as one character or two"
        report.note(document.where, "text", what, "They are read as two; check those spans.")
    elif rivals and not document.is_unit_known:
        what = "with emoji or the like, where offsets fit as code points and as UTF-16 units alike"
        report.note(where, "text", what, *advice)
    return readings[best]


def _misplaced(document: Document, unit: str) -> ValueError:
    """Describe the first mark that cannot be where the export says."""
    text = document.text
    pairs = zip(document.marks, _as_indices(text, document.marks, unit), strict=True)
    given, mark = next((given, mark) for given, mark in pairs if not _is_possible(text, mark))
    problem = f"ends beyond the text, which has {len(text)} characters"
    if mark.end <= len(text):
        covered = text[mark.start : mark.end]
        problem = f"covers {brief(covered)} but is said to be {brief(mark.quote)}"
    return ValueError(
        f"the {brief(mark.label)} span from {given.start} to {given.end} {problem}. Was the text "
        "changed after it was labelled? Mend the span, or check offsets, encoding and text_key."
    )
