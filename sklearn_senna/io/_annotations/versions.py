"""Several records of one text."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence

from .documents import Document, TokenRow
from .notes import Note, Notes

Item = Document | TokenRow


def _merged(earlier: Document, later: Document, may_overlap: bool) -> Document:
    """Both have their marks in order."""
    if may_overlap:
        return earlier._replace(marks=sorted({*earlier.marks, *later.marks}))
    starts, kept = [mark.start for mark in later.marks], []
    for mark in earlier.marks:
        before = bisect_left(starts, mark.end)
        if not before or later.marks[before - 1].end <= mark.start:
            kept.append(mark)
    is_partial = earlier.is_partial and later.is_partial
    return earlier._replace(marks=sorted([*kept, *later.marks]), is_partial=is_partial)


def without_repeats(items: Sequence[Item], notes: Notes, may_overlap: bool) -> list[Item]:
    """Merge one person's passes over a text, and drop the copies of people who were idle."""
    kept: list[Item] = []
    firsts: dict[Hashable, tuple[int, Document]] = {}
    for item in items:
        if isinstance(item, TokenRow) or item.identity is None:
            kept.append(item)
            continue
        key = item.identity, item.author
        place, first = firsts.setdefault(key, (len(kept), item))
        if first is item:
            kept.append(item)
        elif item.may_be_idle and not (item.marks and first.marks):
            notes.add(Note.IDLE, first.where if item.marks else item.where)
            kept[place] = item if item.marks else first
        elif item.author is not None:
            notes.add(Note.MERGED, item.where)
            kept[place] = _merged(first, item, may_overlap)
        else:
            kept.append(item)
        firsts[key] = place, kept[place]  # type: ignore[assignment]  # which is a Document
    return kept
