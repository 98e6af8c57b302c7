"""The caller's tags, and the tags that a network scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from .._messages import warn
from .._types import PartialTag, Tag, Tags
from ..exceptions import Argument, InputError, InputWarning, Place
from ..tags import _PREFIXES as PREFIXES
from ..tags import _join_tag as join_tag
from ..tags import _split_tag as split_tag
from ..tags import convert_tags, detect_scheme
from .partial import (
    Choices,
    choices_among,
    first_named,
    is_open,
    is_partial,
    members,
    mended_iob2,
    named_tags,
)
from .sentences import Numbers

# Time and memory grow with the square of the number of tags.
MOST_TAGS = 5000

_MEND_STRAY = (
    "Mend the tag, or set ",
    Argument("tag_scheme", "plain"),
    " if tags do not mark spans.",
)


class LegalTransitions(NamedTuple):
    """Which tag (row) another (column) may follow, and which may start and end a sentence."""

    between: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def _first_stray(y: Sequence[Tags], scheme: str, numbers: Numbers | None) -> InputError | None:
    """Describe the first tag that a scheme does not have, if there is one."""
    prefixes = {"O", "B", *PREFIXES[scheme]}
    strays = {tag for tag in named_tags(y) if (split_tag(tag) or "?")[0] not in prefixes}
    if not strays:
        return None
    index, position, tag = first_named(y, strays)
    where = Place(item=f"sentence {index if numbers is None else numbers[index]}, token {position}")
    return InputError(f"{tag!r} is not a tag of the {scheme} scheme.", *_MEND_STRAY, where=where)


def _warn_if_nearly_spans(y: Sequence[Tags], numbers: Numbers | None) -> None:
    """One mistyped tag makes a corpus plain, and its score an accuracy that looks splendid."""
    counts = Counter(tag for tag in chain.from_iterable(y) if not is_open(tag))
    by_prefix: Counter[str] = Counter()
    for tag, count in counts.items():
        prefix, label = split_tag(tag) or ("", "")
        if label:
            by_prefix[prefix] += count
    if by_prefix.total() <= 0.8 * (counts.total() - counts["O"]):
        return

    def n_covered(scheme: str) -> int:
        return sum(by_prefix[prefix] for prefix in set(PREFIXES[scheme]))

    likeliest = max(("IOB2", "IOBES", "BILOU", "BMES"), key=n_covered)
    if stray := _first_stray(y, likeliest, numbers):
        problem = (
            f"Tags are taken as plain and scored by accuracy. In {stray.where}: {stray.problem}"
        )
        warn(InputWarning(problem, *_MEND_STRAY))


@dataclass
class TagSet:
    """``tags`` are what the network scores: IOBES for any span ``scheme``, else the caller's."""

    scheme: str | None
    tags: list[Tag]

    @classmethod
    def learn(cls, y: Sequence[Tags], tag_scheme: str, numbers: Numbers | None = None) -> Self:
        distinct = {tag.item() if isinstance(tag, np.generic) else tag for tag in named_tags(y)}
        if not distinct:
            raise ValueError("every tag of y is None; label at least one token.")
        scheme = None if tag_scheme == "plain" else tag_scheme
        if scheme == "auto" and (scheme := detect_scheme(y)) is None:
            _warn_if_nearly_spans(y, numbers)
        if scheme is None:
            tags = sorted(distinct, key=lambda tag: (isinstance(tag, str), tag))
        elif stray := _first_stray(y, scheme, numbers):
            raise stray
        else:
            labels = sorted({str(tag)[2:] for tag in distinct - {"O"}})
            tags = [join_tag(prefix, label) for label in labels for prefix in "BIES"]
            if "O" not in distinct and any(labels) and is_partial(y):
                problem = "No token is tagged 'O', so nothing teaches where spans are absent."
                warn(InputWarning(problem, "Label some sentences in full."))
                distinct.add("O")
            if "O" in distinct:
                tags.append("O")
        if len(tags) > MOST_TAGS:
            raise ValueError(
                f"y needs {len(tags):,} different tags, and the limit is {MOST_TAGS:,}. "
                "Are X and y swapped?"
            )
        tagset = cls(scheme, tags)
        tagset.check(y)
        return tagset

    def grown(self, y: Sequence[Tags], tag_scheme: str, numbers: Numbers | None = None) -> Self:
        """Give a tag set of the same scheme that also holds the tags of ``y``."""
        if self.tags != ["O"]:  # which says nothing of the scheme
            tag_scheme = self.scheme or "plain"
        return self.learn([*y, *([tag] for tag in self.classes.tolist())], tag_scheme, numbers)

    def check(self, y: Sequence[Tags]) -> None:
        """Refuse tags that ``choices`` cannot read."""
        if self.scheme == "IOB1" and is_partial(y):
            raise ValueError(
                "An IOB1 tag depends on its neighbour, so IOB1 tags cannot be partly labelled. "
                "Rewrite them with tags.convert_tags(y, 'IOB2') before hiding any."
            )
        if self.scheme and (stray := _first_stray(y, self.scheme, None)):
            raise stray

    def choices(self, y: Sequence[Tags]) -> Choices:
        """Give the network's tags that agree with each token's, which may be partial."""
        if self.scheme is None:
            return choices_among(y, self.tags)

        @cache
        def widened(tag: PartialTag) -> PartialTag:
            if tag is None:
                return None
            pairs = zip(self.tags, self._context_free_tags, strict=True)
            return frozenset(own for own, written in pairs if written in members(tag))

        def in_iobes(tags: Tags) -> Tags:
            if not any(map(is_open, tags)):
                return convert_tags(tags, "IOBES")
            return list(map(widened, mended_iob2(tags) if self.scheme == "IOB2" else tags))

        return choices_among(list(map(in_iobes, y)), self.tags)

    def encode(self, y: Sequence[Tags]) -> np.ndarray:
        ids: dict[PartialTag, int] = {tag: index for index, tag in enumerate(self.tags)}
        if self.scheme is not None:
            y = convert_tags(y, "IOBES")
        return np.fromiter(map(ids.__getitem__, chain.from_iterable(y)), np.int32)

    def legal_transitions(self) -> LegalTransitions:
        if self.scheme is None:
            everything = np.ones(len(self.tags), bool)
            return LegalTransitions(np.outer(everything, everything), everything, everything)
        starts, ends = self._has_prefix("OBS"), self._has_prefix("OES")
        within_span = np.outer(~ends, ~starts) & self._same_label
        return LegalTransitions(np.outer(ends, starts) | within_span, starts, ends)

    @cached_property
    def span_parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give which tags open a span, which close one, and their labels."""
        labels = np.array([tag[2:] for tag in self._span_tags], object)
        return self._has_prefix("BS"), self._has_prefix("ES"), labels

    @cached_property
    def classes(self) -> np.ndarray:
        if all(type(tag) is int and abs(tag) < 2**63 for tag in self.tags):
            return np.array(self.tags)
        classes = self.tags if self.scheme is None else sorted(set(self._context_free_tags))
        return np.array(classes, dtype=object)

    @cached_property
    def class_of_tag(self) -> np.ndarray:
        """Each tag's place in ``classes``; IOB1 counts as IOB2, whose tags have the same names."""
        places = {tag: place for place, tag in enumerate(self.classes.tolist())}
        return np.array([places[tag] for tag in self._context_free_tags], np.int32)

    def class_after(self) -> np.ndarray:
        """Give the class to write for each tag (column) after each tag (row, or last: none)."""
        classes = np.tile(self.class_of_tag, (len(self.tags) + 1, 1))
        if self.scheme == "IOB1":
            places = {tag: place for place, tag in enumerate(self.classes.tolist())}
            inside = [places["O" if tag == "O" else "I" + tag[1:]] for tag in self._span_tags]
            classes[:-1] = np.where(self._same_label, classes[:-1], inside)
            classes[-1] = inside
        return classes

    @property
    def _span_tags(self) -> list[str]:
        return list(map(str, self.tags))

    def _has_prefix(self, prefixes: str) -> np.ndarray:
        return np.array([tag[0] in prefixes for tag in self._span_tags])

    @cached_property
    def _same_label(self) -> np.ndarray:
        # A label's four tags are neighbours, and O comes last.
        labels = np.arange(len(self.tags)) // 4
        return labels[:, None] == labels

    @cached_property
    def _context_free_tags(self) -> list[Tag]:
        if self.scheme is None:
            return self.tags
        written = PREFIXES["IOB2" if self.scheme == "IOB1" else self.scheme]
        prefixes = dict(zip("BIESO", written + "O", strict=True))
        return [prefixes[tag[0]] + tag[1:] for tag in self._span_tags]
