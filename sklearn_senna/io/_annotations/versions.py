"""Merge or drop an export's repeats of a text, and detect texts that nobody has opened.

Documents of one text share an ``identity``. ``marks`` are their spans. A pass is one of several
records that the same ``author`` made of a text.
"""

from collections.abc import Hashable, Sequence
from itertools import groupby

from ..._utils.messages import brief
from ...exceptions import Argument, InputError, Place
from .._report import Report
from .alignment import without_overlaps
from .documents import Document

_SHORTEST_UNOPENED_RUN = 10


def _merged(earlier: Document, later: Document, may_overlap: bool) -> Document:
    """Join two passes over a text. Of two that clash, the later wins."""
    if may_overlap:
        return earlier._replace(marks=sorted({*earlier.marks, *later.marks}))
    marks = without_overlaps([*later.marks, *earlier.marks])
    return earlier._replace(marks=marks, is_partial=earlier.is_partial and later.is_partial)


def without_repeats(documents: list[Document], report: Report, may_overlap: bool) -> list[Document]:
    """Merge one person's passes over a text, and drop the copies of people who were idle."""
    kept: list[Document] = []
    places: dict[Hashable, int] = {}
    for document in documents:
        place = places.setdefault((document.identity or object(), document.author), len(kept))
        if place == len(kept):
            kept.append(document)
        elif document.author is not None:
            what = "of a text merged with the first; of spans that clash, the later won"
            report.note(document.where, "further record", what)
            kept[place] = _merged(kept[place], document, may_overlap)
        elif document.is_reviewed or (document.marks and kept[place].marks):
            kept.append(document)
        else:
            idle = document
            if document.marks:
                idle, kept[place] = kept[place], document
            what = "of a text left out, since a project's every member has one"
            report.note(idle.where, "unmarked duplicate", what)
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
        # senna tag writes a score with each text that a model has pre-labelled.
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
    # Refuse only if the longest run is unlikely, given the share of blank texts outside the runs.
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
