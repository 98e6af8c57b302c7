"""The eleven types, and how OntoNotes' spans are brought to them."""

import re

from sklearn_senna.tags import Span, tags_to_spans

from ..ready.corpus import tags_of

FURTHER_TYPES = ("DATE", "TIME", "MONEY", "PERCENT", "NORP", "PRODUCT", "EVENT", "WORK")
ONTONOTES = {
    **{label: label for label in ("ORG", "LOC", *FURTHER_TYPES[:-1])},
    **{"PERSON": "PER", "GPE": "LOC", "FAC": "LOC", "LANGUAGE": "NORP", "WORK_OF_ART": "WORK"},
}
_CALENDAR = re.compile(
    r"""(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(days?|\.)?
    | (jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?
       |oct(ober)?|nov(ember)?|dec(ember)?)\.?
    | (1\d|20)\d\d(s|[-/–]\d+)? | \d+[-/.]\d+[-/.]\d+ | \d\d?/\d\d?""",
    re.IGNORECASE | re.VERBOSE,
)
_DAY = re.compile(r"\d\d?(st|nd|rd|th)?(-\d\d?)?")
_CLOCK = re.compile(r"\d[:.]\d\d|\d ?[ap]\.?m\b|\d\d\d\d|o'clock|noon\b|midnight", re.IGNORECASE)
_DURATION = re.compile(r"hour|minute|second|afternoon$", re.IGNORECASE)
_HEDGE = re.compile(
    "about|around|almost|nearly|roughly|approximately|some|more|less|than|over|under|up|to|at|as"
    "|least|much|just|only|an|estimated|between|the|close",
    re.IGNORECASE,
)
_CURRENCY = re.compile(r"[A-Z]{0,3}[$£€¥₹]")
_CURRENCY_COUNTRY = re.compile(r"US|U\.S\.|HK|NT|NZ|AU?|CA?|S")
_OPENING, _CLOSING = re.compile(r"(?i)the|[\"“`]+"), re.compile(r"(?i)['’]s|['’\"”,.]+|-")


def _calendar_part(words: list[str], start: int, end: int) -> tuple[int, int]:
    """Keep "3 May" of "early on 3 May", and nothing of "last year" or "three days"."""
    if not any(map(_CALENDAR.fullmatch, words[start:end])):
        return start, start
    kept = [
        i for i in range(start, end) if _CALENDAR.fullmatch(words[i]) or _DAY.fullmatch(words[i])
    ]
    return kept[0], kept[-1] + 1


def trimmed(words: list[str], span: Span) -> Span:
    """Leave out a leading "the", a closing "'s" and quotation marks. It may become empty."""
    start, end, label = span
    while start < end and _OPENING.fullmatch(words[start]):
        if label == "WORK" and words[start] == "The":
            break
        start += 1
    while start < end and _CLOSING.fullmatch(words[end - 1]):
        end -= 1
    return Span(start, end, label)


def _narrowed(words: list[str], span: Span, first_free: int) -> Span:
    start, end, label = trimmed(words, span)
    text = " ".join(words[start:end])
    if label == "DATE":
        start, end = _calendar_part(words, start, end)
    if label == "TIME" and (_DURATION.search(text) or not _CLOCK.search(text)):
        end = start
    while label in ("TIME", "MONEY", "PERCENT") and start < end and _HEDGE.fullmatch(words[start]):
        start += 1
    if label == "MONEY" and start < end:
        start -= start > first_free and bool(_CURRENCY.fullmatch(words[start - 1]))
        if start > first_free and words[start] == "$":
            start -= bool(_CURRENCY_COUNTRY.fullmatch(words[start - 1]))
    return Span(start, end, label)


def from_ontonotes(words: list[str], tags: list[str]) -> list[str]:
    spans: list[Span] = []
    for start, end, label in tags_to_spans(tags):
        if label in ONTONOTES:
            span = _narrowed(
                words, Span(start, end, ONTONOTES[label]), spans[-1].end if spans else 0
            )
            spans += [span] if span.start < span.end else []
    return tags_of(spans, len(words))
