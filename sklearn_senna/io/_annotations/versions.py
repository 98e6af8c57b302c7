"""Which records of an export are people's work: repeats of a text, and texts never opened."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from itertools import groupby

from ..._utils.messages import brief
from ...exceptions import Argument, InputError, Place
from .documents import Document, TokenRow
from .notes import Note, Notes

Item = Document | TokenRow

_SHORTEST_UNOPENED_RUN = 10


def _merged(earlier: Document, later: Document, may_overlap: bool) -> Document:
    """Join two passes over a text, whose marks are in order. Of two that clash, the later wins."""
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
    places: dict[Hashable, int] = {}
    for item in items:
        if isinstance(item, TokenRow) or item.identity is None:
            kept.append(item)
            continue
        place = places.setdefault((item.identity, item.author), len(kept))
        if place == len(kept) or not isinstance(first := kept[place], Document):
            kept.append(item)
        elif item.author is not None:
            notes.add(Note.MERGED, item.where)
            kept[place] = _merged(first, item, may_overlap)
        elif not item.is_reviewed and not (item.marks and first.marks):
            notes.add(Note.IDLE, first.where if item.marks else item.where)
            kept[place] = item if item.marks else first
        else:
            kept.append(item)
    return kept


def refuse_unclear_annotators(documents: Sequence[Document]) -> None:
    """Ask whose files count, where doccano's archive does not show which version is right.

    It has one file for each member of a project, and each has every text. Pre-labels stay in the
    file of whoever imported them. An unmarked copy may be a correction, or was never opened.
    """
    active = list(dict.fromkeys(d.annotator for d in documents if d.marks and d.annotator))
    firsts: dict[Hashable, Document] = {}
    for document in documents:
        first = firsts.setdefault(document.identity or object(), document)
        if first.annotator == document.annotator or first.marks == document.marks:
            continue
        marked, other = (first, document) if first.marks else (document, first)
        # The command writes a score with each pre-labelled text.
        has_pre_labels = "score" in marked.fields or any(
            version.marks and version.annotator == "admin" for version in (marked, other)
        )
        if has_pre_labels or (not other.marks and other.annotator in active):
            names = sorted({str(d.annotator) for d in documents}, key="admin".__eq__)
            raise InputError(
                f"{brief(marked.annotator)} and {brief(other.annotator)} have different spans, and "
                "the export does not say which are pre-labels, corrected or never opened.",
                *("Name whose work counts, leaving out who only imported, as in "),
                *(Argument("annotator", str(other.annotator)), " or "),
                *(Argument("annotator", names[:20]), "."),
                where=Place(item=other.where),
            )


def refuse_unopened(documents: Sequence[Document]) -> None:
    """Refuse an export in which many texts have no span, in runs too long to come by chance."""
    is_blank = [not (d.marks or d.is_reviewed or d.is_partial) for d in documents]
    runs = [
        list(run) for blank, run in groupby(range(len(documents)), is_blank.__getitem__) if blank
    ]
    runs = [run for run in runs if len(run) >= max(_SHORTEST_UNOPENED_RUN, len(documents) / 20)]
    n_in_runs = sum(map(len, runs))
    if 3 * n_in_runs <= len(documents):
        return
    share_elsewhere = (sum(is_blank) - n_in_runs + 1) / (len(documents) - n_in_runs + 2)
    longest = max(runs, key=len)
    if len(documents) * share_elsewhere ** len(longest) < 0.001:
        raise InputError(
            f"{len(longest):,} texts in a row have no span, and {sum(is_blank):,} of all "
            f"{len(documents):,}. If nobody has opened them, they would teach that names are 'O'.",
            *("Pass ", Argument("empty", "drop"), " or ", Argument("empty", "unlabelled")),
            *(", or ", Argument("empty", "keep"), " if they were read and have none."),
            where=Place(item=documents[longest[0]].where),
        )
