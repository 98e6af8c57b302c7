"""Tag schemes: between one tag a token and labelled spans.

The schemes are ``"IOB1"``, ``"IOB2"``, ``"IOBES"``, ``"BILOU"`` and ``"BMES"``. A tag is ``O``,
or a prefix with a hyphen and a label (``B-WORK-OF-ART``), or a bare prefix (``B``), whose label
is ``""``. Other spellings are read too: ``b-per``, ``B_PER`` and ``PER-B``, with ``o`` or ``0``
outside. Bare types, as in ``PER PER O``, are the scheme ``"IO"``, if ``O`` is common.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from itertools import chain, pairwise
from numbers import Integral
from typing import Any, NamedTuple

from .._utils.messages import located
from .._utils.types import Labels, PartialTag, Row, Sentence, Sentences, Tags
from ._spelling import IO, join_tag, looks_like_io, split_tag, standard_tag, tag_counts

__all__ = [
    "SCHEMES",
    "Entity",
    "Span",
    "convert_tags",
    "detect_scheme",
    "predicate_samples",
    "spans_to_tags",
    "tags_to_spans",
]

# Each scheme's prefix for a span's first, inner, last and only token.
_PREFIXES = {"IOB1": "IIII", "IOB2": "BIIB", "IOBES": "BIES", "BILOU": "BILU", "BMES": "BMES"}
_AS_IOBES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}

# The schemes that can write any spans, which "IO" cannot.
SCHEMES = tuple(_PREFIXES)
_PREFIXES[IO] = "IIII"


class Span(NamedTuple):
    """A labelled run of tokens, from ``start`` up to but excluding ``end``.

    Examples
    --------
    >>> span = Span(0, 2, "PER")
    >>> ["Orla", "Vennick", "left"][span.start : span.end]
    ['Orla', 'Vennick']
    """

    start: int
    end: int
    label: str


class Entity(NamedTuple):
    """A labelled stretch of a text, in characters, from ``start`` up to but excluding ``end``.

    Examples
    --------
    >>> entity = Entity(0, 4, "PER", "Orla", 0.98)
    >>> "Orla left"[entity.start : entity.end] == entity.text
    True
    """

    start: int
    end: int
    label: str
    text: str
    probability: float


def _checked_scheme(scheme: str) -> str:
    if not isinstance(scheme, str) or scheme.upper() not in _PREFIXES:
        raise ValueError(f"unknown tag scheme {scheme!r}; choose one of {', '.join(_PREFIXES)}.")
    return scheme.upper()


def _neighbours(y: Labels) -> Counter[tuple[tuple[str, str], tuple[str, str]]]:
    """Count the pairs of neighbouring span tags, with an O beyond each end of a sentence."""
    padded = chain.from_iterable(("O", *tags, "O") for tags in y)
    pairs = Counter(pairwise(map(split_tag, padded)))
    return Counter({(a, b): count for (a, b), count in pairs.items() if a and b})


def _opens_spans_with_inside(y: Labels) -> bool:
    """Tell whether most spans open with I (IOB1) and not B (IOB2), whatever a few strays do."""
    lead = 0
    for ((before, label_before), (prefix, label)), count in _neighbours(y).items():
        if prefix != "O" and (before == "O" or label != label_before):
            lead += count if prefix == "I" else -count
    return lead > 0


def _marks_ends(y: Labels) -> bool:
    """Tell whether at least half the spans end in a tag that marks an end: E, S, L or U."""
    lead = 0
    for ((prefix, label), (after, label_after)), count in _neighbours(y).items():
        if prefix in "ESLU":
            lead += count
        elif prefix != "O" and (after in "OBSU" or label != label_after):
            lead -= count
    return lead >= 0


def detect_scheme(y: Labels) -> str | None:
    """Recognise the span scheme of a corpus.

    Parameters
    ----------
    y : iterable of sequences of tags
        One sequence a sentence. A tag may be None, or a set of tags.

    Returns
    -------
    str or None
        The scheme, or None where the tags are plain, as parts of speech are.

    Examples
    --------
    >>> detect_scheme([["B-PER", "I-PER", "O"]]), detect_scheme([["DET", "NOUN"]])
    ('IOB2', None)
    """
    y = list(y)
    if any(isinstance(tags, str) for tags in y):
        raise ValueError("y needs one sequence of tags a sentence; for one sentence, pass [tags].")
    counts = tag_counts(y)
    found = list(map(split_tag, counts))
    if None in found and looks_like_io(counts):
        return IO
    parts = [part for part in found if part is not None and part[0] != "O"]
    if not parts or None in found:
        return None
    prefixes = {prefix for prefix, _ in parts}
    typed = any(label for _, label in parts)
    has_strays = typed and not prefixes <= set("BI") and not _marks_ends(y)
    if prefixes <= set("BI") or (has_strays and "M" not in prefixes):
        return "IOB1" if _opens_spans_with_inside(y) else "IOB2"
    # The other schemes need both ends of a span: bare letters such as M and S are just classes.
    if not ("B" in prefixes and prefixes & set("EL")) and not (typed and prefixes <= set("SU")):
        return None
    candidates = ("IOBES", "BILOU", "BMES") if typed else ("BMES", "IOBES", "BILOU")
    return next((name for name in candidates if prefixes <= set(_PREFIXES[name])), None)


def tags_to_spans(tags: Tags, *, strict: bool = False, scheme: str | None = None) -> list[Span]:
    """Read the spans of one sentence.

    Parameters
    ----------
    tags : sequence of str
        The sentence's tags, in any span scheme.
    strict : bool, default=False
        By default tags are read as the ``conlleval`` script reads them: any tag that cannot
        continue a span starts one. If true, only spans written as ``scheme`` writes them count.
    scheme : str, optional
        The scheme that ``strict`` holds the tags to; by default the one whose prefixes occur,
        which is IOB2 for ``B`` and ``I`` alone. With ``"IO"``, bare types are read as spans.

    Returns
    -------
    list of Span

    Examples
    --------
    >>> tags_to_spans(["B-PER", "I-PER", "O", "I-LOC"])
    [Span(start=0, end=2, label='PER'), Span(start=3, end=4, label='LOC')]
    >>> tags_to_spans(["B-PER", "I-PER", "O", "I-LOC"], strict=True)
    [Span(start=0, end=2, label='PER')]
    """
    if isinstance(tags, str):
        raise ValueError(f"expected one sentence's list of tags, got the string {tags!r}.")
    if strict or scheme == IO:
        tags = [standard_tag(tag, scheme or "") for tag in tags]
    spans = []
    start, open_label = 0, None
    for position, tag in enumerate(tags):
        parts = split_tag(tag)
        if parts is None:
            raise _no_span_tag(position, tag)
        role, label = _AS_IOBES.get(parts[0], "O"), parts[1]
        if open_label is not None and (role in "OBS" or label != open_label):
            spans.append(Span(start, position, open_label))
            open_label = None
        if open_label is None and role != "O":
            start, open_label = position, label
        if role in "ES":
            spans.append(Span(start, position + 1, label))
            open_label = None
    if open_label is not None:
        spans.append(Span(start, len(tags), open_label))
    if not strict or scheme == IO:
        return spans
    scheme = _checked_scheme(scheme) if scheme else _strict_scheme(tags)
    for position, tag in enumerate(tags):
        if str(tag)[0] not in _PREFIXES[scheme] + ("OB" if scheme == "IOB1" else "O"):
            raise ValueError(
                f"tag {position} is {tag!r}, which {scheme} does not have. "
                "Name the right scheme, or rewrite the tags with convert_tags."
            )
    written = spans_to_tags(spans, len(tags), scheme)
    return [s for s in spans if list(tags[s.start : s.end]) == written[s.start : s.end]]


def _no_span_tag(position: int, tag: PartialTag) -> ValueError:
    """Give the error for a tag from which no span can be read."""
    if tag is None or isinstance(tag, Set):
        return ValueError(
            f"tag {position} is {tag!r}, but spans can be read only from fully labelled "
            "sentences. Leave this sentence out, or use its tags from before they were hidden."
        )
    return ValueError(
        f"tag {position} is {tag!r}, which is no span tag such as 'O', 'B-PER' or 'I-PER'. "
        "Plain tags, such as parts of speech, have no spans: score them by token accuracy. "
        "For bare types beside an O, name the scheme 'IO'."
    )


def _strict_scheme(tags: Iterable[PartialTag]) -> str:
    """Name the scheme that a strict reading holds span tags to, from their prefixes alone."""
    prefixes = {parts[0] for parts in map(split_tag, tags) if parts}
    for telling, scheme in (("LU", "BILOU"), ("M", "BMES"), ("ES", "IOBES")):
        if prefixes & set(telling):
            return scheme
    return "IOB2"


def spans_to_tags(
    spans: Iterable[tuple[int, int, str]], length: int, scheme: str = "IOB2"
) -> list[str]:
    """Write spans as one tag a token.

    Parameters
    ----------
    spans : iterable of (start, end, label)
        In tokens, end excluded, in any order. They may not overlap.
    length : int
        The number of tokens in the sentence.
    scheme : str, default="IOB2"
        The scheme to write.

    Returns
    -------
    list of str

    Examples
    --------
    >>> spans_to_tags([(0, 2, "PER"), (3, 4, "LOC")], 4, "BILOU")
    ['B-PER', 'L-PER', 'O', 'U-LOC']
    """
    scheme = _checked_scheme(scheme)
    first, inner, last, only = tuple(_PREFIXES[scheme])
    tags = ["O"] * length
    previous = Span(-1, -1, "")
    for span in sorted(Span(*span) for span in spans):
        start, end, label = span
        if not 0 <= start < end <= length:
            raise ValueError(
                f"{span} does not fit a sentence of {length} tokens; "
                "a span needs 0 <= start < end <= length, its end excluded."
            )
        if start < previous.end:
            raise ValueError(f"{previous} overlaps {span}; a token has one tag, so drop one span.")
        prefixes = [only] if end - start == 1 else [first, *[inner] * (end - start - 2), last]
        if scheme == "IOB1" and (previous.end, previous.label) == (start, label):
            prefixes[0] = "B"
        if scheme == IO and label:
            tags[start:end] = [str(label)] * (end - start)
        else:
            tags[start:end] = [join_tag(prefix, str(label)) for prefix in prefixes]
        previous = span
    return tags


def convert_tags(tags: Iterable[Any], scheme: str, *, source: str | None = None) -> list[Any]:
    """Rewrite span tags in another scheme, mending any that break the rules of theirs.

    Parameters
    ----------
    tags : sequence of str, or iterable of such sequences
        One sentence's tags or a whole ``y``, in any span scheme.
    scheme : str
        The scheme to write.
    source : str, optional
        The scheme that they are in, which only ``"IO"`` needs to be told.

    Returns
    -------
    list
        Shaped as ``tags``.

    Examples
    --------
    >>> convert_tags(["I-PER", "I-PER", "O", "I-LOC"], "IOB2")
    ['B-PER', 'I-PER', 'O', 'B-LOC']
    >>> convert_tags([["B-PER"], ["O"]], "IOBES")
    [['S-PER'], ['O']]
    """
    scheme = _checked_scheme(scheme)
    tags = tags if isinstance(tags, str) else list(tags)
    first = next(iter(tags), "")
    if isinstance(first, str | Set) or not isinstance(first, Iterable):
        return spans_to_tags(tags_to_spans(tags, scheme=source), len(tags), scheme)
    converted = []
    for index, sentence in enumerate(tags):
        with located(f"sentence {index}"):
            spans = tags_to_spans(sentence, scheme=source)
            converted.append(spans_to_tags(spans, len(sentence), scheme))
    return converted


def convert_partial_tags(tags: Tags, scheme: str, source: str | None = None) -> list[Any]:
    """Rewrite one sentence's tags, of which some are None.

    An inside tag after a gap stays one, since its span may have started there.
    """
    spans = tags_to_spans(["O" if tag is None else tag for tag in tags], scheme=source)
    written: list[PartialTag] = list(spans_to_tags(spans, len(tags), scheme))
    _, inner, last, _ = tuple(_PREFIXES[scheme])
    for start, end, label in spans:
        prefix = (split_tag(tags[start]) or "B")[0]
        if start and tags[start - 1] is None and prefix in "IMEL" and scheme != IO:
            written[start] = join_tag(last if end - start == 1 else inner, label)
    return [None if tag is None else new for tag, new in zip(tags, written, strict=True)]


def predicate_samples(
    sentences: Sentences,
    predicates: Iterable[Iterable[Any]],
    *,
    word_column: str = "word",
    return_groups: bool = False,
) -> Any:
    """Make one semantic-role sample for each predicate of each sentence.

    Parameters
    ----------
    sentences : iterable of sequences of str or dict
        Each sentence's tokens. Dicts are copied with all their columns.
    predicates : iterable of iterables
        For each sentence, its predicates, if any. A predicate is a token's position, a
        ``(start, end)`` pair with the end excluded, or a :class:`Span`.
    word_column : str, default="word"
        The column that takes a ``str`` token's text.
    return_groups : bool, default=False
        Whether to return ``groups`` too.

    Returns
    -------
    X : list of lists of dict
        The samples, in the order given. The column ``"predicate"`` is true on the predicate.
    groups : list of int
        The index of each sample's sentence. Only with ``return_groups=True``.

    Examples
    --------
    >>> X, groups = predicate_samples([["Hi"], ["Sit", "down"]], [[], [0]], return_groups=True)
    >>> X
    [[{'word': 'Sit', 'predicate': True}, {'word': 'down', 'predicate': False}]]
    >>> groups
    [1]
    """
    sentences, predicates = list(sentences), list(predicates)
    if len(sentences) != len(predicates):
        raise ValueError(
            f"there are {len(sentences)} sentences but {len(predicates)} lists of predicates; "
            "give one list a sentence, empty where it has no predicate."
        )
    X, groups = [], []
    for index, (sentence, found) in enumerate(zip(sentences, predicates, strict=True)):
        with located(f"sentence {index}"):
            tokens = _as_dict_tokens(sentence, word_column)
            extents = _predicate_extents(found, len(tokens))
        for extent in extents:
            X.append([{**row, "predicate": i in extent} for i, row in enumerate(tokens)])
            groups.append(index)
    return (X, groups) if return_groups else X


def _as_dict_tokens(sentence: Sentence, word_column: str) -> list[Row]:
    """Check a sentence's tokens, and give each as a dict."""
    if isinstance(sentence, str | Mapping) or not isinstance(sentence, Iterable):
        raise ValueError(f"expected a list of tokens, got {sentence!r}; split it into words first.")
    rows: list[Row] = []
    for position, token in enumerate(sentence):
        if not isinstance(token, str | Mapping):
            raise ValueError(f"token {position} is {token!r}; a token is a str or a dict.")
        rows.append({word_column: token} if isinstance(token, str) else token)
    return rows


def _predicate_extents(predicates: Iterable[Any], length: int) -> list[range]:
    """Check a sentence's predicates, and give each as a range of tokens."""
    # A bare tuple could be one (start, end) pair or two positions.
    is_pair = isinstance(predicates, tuple) and len(predicates) > 1 and _is_position(predicates[0])
    if is_pair or not isinstance(predicates, Iterable):
        raise ValueError(
            f"expected a list of predicates, got {predicates!r}. Write [3] for one word, [3, 5] "
            "for two predicates, or [(3, 5)] for one of two words."
        )
    extents = []
    for predicate in predicates:
        bounds: list[Any] = []
        if _is_position(predicate):
            bounds = [predicate, predicate + 1]
        elif isinstance(predicate, Iterable):
            bounds = list(predicate)
        if len(bounds) == 3 and isinstance(bounds[2], str):
            bounds.pop()
        if len(bounds) != 2 or not all(map(_is_position, bounds)):
            raise ValueError(
                f"a predicate is a position, a (start, end) pair or a Span; got {predicate!r}. "
                "tags_to_spans turns tags into spans."
            )
        if not 0 <= bounds[0] < bounds[1] <= length:
            raise ValueError(
                f"predicate {predicate!r} does not fit {length} tokens; "
                "positions count from 0, and a pair's end is excluded."
            )
        extents.append(range(*bounds))
    return extents


def _is_position(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
