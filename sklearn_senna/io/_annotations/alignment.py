"""Turn marks (labelled spans of characters) into sentences of tokens with token spans.

An extent is a token's ``(start, end)`` in characters. A ``Split`` holds tokens and their extents.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise

from ..._encoding.patterns import Extent
from ..._utils.messages import brief
from ...exceptions import Argument, InputError
from ...tags import Span
from ...tags._span_lists import in_order, without_clashes
from ...text._tokenizer import Split, Tokenizer
from .._report import Report
from .documents import Document, Mark

_SPACE = re.compile(r"\s*+")
_NO_TOKEN = "left out for holding only white space or stop words"


def flat_marks(document: Document, overlap: str, report: Report) -> list[Mark]:
    """Give the marks sorted, trimmed and distinct, with overlaps treated as ``overlap`` says."""
    marks = sorted(set(_trimmed(document, report)))
    clash = next((pair for pair in pairwise(marks) if pair[1].start < pair[0].end), None)
    if clash is None or overlap == "keep":
        return marks
    if overlap == "error":
        raise InputError(
            f"{clash[0].describe(document.text)} overlaps {clash[1].describe(document.text)}, and "
            "a token has one tag.",
            *("Remove one, or pass ", Argument("overlap", "longest"), " to keep the longer, or "),
            *(Argument("overlap", "keep"), " for a SpanTagger to learn both."),
        )
    kept = without_overlaps(sorted(marks, key=lambda mark: mark.start - mark.end))
    for mark in sorted(set(marks) - set(kept)):
        what = "left out for overlapping one that is at least as long"
        report.note(document.place_of(mark), "span", what)
    return kept


def without_overlaps(ranked: Iterable[Mark]) -> list[Mark]:
    """Keep each mark that overlaps none of those kept before it, and give them in order."""
    return sorted(Mark(*span) for span in without_clashes(Span(*mark[:3]) for mark in ranked))


def _rejoined(document: Document, report: Report) -> list[Mark]:
    """Join a span's pieces across white space, since brat parts a span at each line end."""
    marks: list[Mark] = []
    for mark in document.marks:
        if mark.is_further_piece:
            end = marks[-1].end
            if end <= mark.start and _SPACE.fullmatch(document.text, end, mark.start):
                mark = marks.pop()._replace(end=mark.end)
            else:
                what = "of a discontinuous span read as a span of its own"
                report.note(document.place_of(mark), "detached piece", what)
        marks.append(mark)
    return marks


def _trimmed(document: Document, report: Report) -> Iterator[Mark]:
    """Give the marks without white space at their edges."""
    text = document.text
    for mark in _rejoined(document, report):
        start, end = mark.start, mark.end
        if text[start].isspace() or text[end - 1].isspace():
            covered = text[start:end]
            start, end = end - len(covered.lstrip()), start + len(covered.rstrip())
            what = "trimmed of white space" if start < end else _NO_TOKEN
            report.note(document.place_of(mark), "span", what)
        if start < end:
            yield Mark(start, end, mark.label)


def given_split(sentences: list[list[str]]) -> Split:
    """Place an export's own tokens in the text that has one space between them."""
    tokens = list(chain.from_iterable(sentences))
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    return Split(tokens, [(start, following - 1) for start, following in pairwise(starts)])


def document_of_tokens(where: str, sentences: list[list[str]], marks: Sequence[Mark]) -> Document:
    """Make a text of tokens, and turn offsets that count them into its characters."""
    tokens, extents = given_split(sentences)
    for mark in marks:
        if not 0 <= mark.start < mark.end <= len(tokens):
            raise ValueError(
                f"the {brief(mark.label)} span from token {mark.start} up to {mark.end} does not "
                f"lie in its {len(tokens)} tokens. Mend it, or check offsets and ends."
            )
    moved = [Mark(extents[m.start][0], extents[m.end - 1][1], m.label) for m in marks]
    return Document(where, " ".join(tokens), moved, sentences=sentences)


def marked_sentences(
    document: Document, split: Split, tokenizer: Tokenizer, report: Report
) -> Iterator[tuple[list[str], list[Span]]]:
    """Give a document's sentences with their spans. No sentence ends inside a span."""
    tokens, extents = _cut_at_marks(document, split, tokenizer.lowercase, report)
    starts = [start for start, _ in extents]
    spans = set()
    for mark in document.marks:
        first, last = bisect_left(starts, mark.start), bisect_left(starts, mark.end)
        if first < last:
            spans.add(Span(first, last, mark.label))
            if (starts[first], extents[last - 1][1]) != (mark.start, mark.end):
                what = "shortened by stop words or unseen characters that the tokenizer leaves out"
                report.note(document.place_of(mark), "span", what)
        else:
            report.note(document.place_of(mark), "span", _NO_TOKEN)
    if document.sentences is None:
        sentences = tokenizer._sentence_slices(document.text, extents, document.has_sentence_lines)
        cuts = {sentence.start for sentence in sentences}
    else:
        cuts = set(accumulate(map(len, document.sentences)))
    waiting, first, reached = in_order(spans)[::-1], 0, 0
    sentence_spans: list[Span] = []
    for cut in sorted({*cuts, len(tokens)} - {0}):
        while waiting and waiting[-1].start < cut:
            start, end, label = waiting.pop()
            sentence_spans.append(Span(start - first, end - first, label))
            reached = max(reached, end)
        if reached <= cut:
            yield tokens[first:cut], sentence_spans
            first, sentence_spans = cut, []


def pieces_between(extents: Iterable[Extent], edges: Iterable[int]) -> Iterator[list[Extent]]:
    """Give each token's pieces, when tokens are cut at the ``edges`` of some spans."""
    cuts = sorted(set(edges))
    for start, end in extents:
        yield list(
            pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])
        )


def _cut_at_marks(document: Document, split: Split, lowercase: bool, report: Report) -> Split:
    """Cut each token in which a mark starts or ends."""
    edges = (edge for mark in document.marks for edge in (mark.start, mark.end))
    cut = Split([], [])
    for token, extents in zip(split.tokens, pieces_between(split.extents, edges), strict=True):
        cut.extents.extend(extents)
        if len(extents) == 1:
            cut.tokens.append(token)
        else:
            pieces = [document.text[start:end] for start, end in extents]
            what = "split where a span starts or ends inside"
            advice = "If that is a surprise, check that offsets count from 0 and exclude the end."
            report.note(f"{document.where}, now {brief(pieces)}", "token", what, advice)
            cut.tokens.extend(map(str.lower, pieces) if lowercase else pieces)
    return cut
