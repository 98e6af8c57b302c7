"""The caller's tags, and the tags that a network scores."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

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

# Time and memory grow with the square of the number of tags.
MOST_TAGS = 5000
# The greedy tagger's input of the tags before each token.
PREVIOUS_TAGS = "previous_tags"


def _first_stray(y: Sequence[Sequence[Any]], scheme: str) -> str:
    """Describe the first tag that a scheme does not have, if there is one."""
    prefixes = {"O", "B", *PREFIXES[scheme]}
    strays = {tag for tag in named_tags(y) if (split_tag(tag) or "?")[0] not in prefixes}
    if not strays:
        return ""
    place, tag = first_named(y, strays)
    return (
        f"{place}: {tag!r} is not a tag of the {scheme} scheme. Mend the tag, or set "
        "tag_scheme='plain' if tags do not mark spans."
    )


def _warn_if_nearly_spans(y: Sequence[Sequence[Any]]) -> None:
    """One mistyped tag makes a corpus plain, and its score an accuracy that looks splendid."""
    counts = Counter(tag for tag in chain.from_iterable(y) if not is_open(tag))
    typed = {tag for tag in counts if (split_tag(tag) or ("", ""))[1]}
    if sum(counts[tag] for tag in typed) > 0.8 * (counts.total() - counts["O"]):
        covered = {
            scheme: sum(counts[tag] for tag in typed if tag[0] in PREFIXES[scheme])
            for scheme in ("IOB2", "IOBES", "BILOU", "BMES")
        }
        if stray := _first_stray(y, max(covered, key=covered.__getitem__)):
            warnings.warn(
                f"Tags are taken as plain and scored by accuracy. In {stray}", stacklevel=6
            )


@dataclass
class TagSet:
    """``tags`` are what the network scores: IOBES for any span ``scheme``, else the caller's."""

    scheme: str | None
    tags: list[Any]

    @classmethod
    def learn(cls, y: Sequence[Sequence[Any]], tag_scheme: str) -> Self:
        distinct = {tag.item() if isinstance(tag, np.generic) else tag for tag in named_tags(y)}
        if not distinct:
            raise ValueError("every tag of y is None; label at least one token.")
        scheme = None if tag_scheme == "plain" else tag_scheme
        if scheme == "auto" and (scheme := detect_scheme(y)) is None:
            _warn_if_nearly_spans(y)
        if scheme is None:
            tags = sorted(distinct, key=lambda tag: (isinstance(tag, str), tag))
        elif stray := _first_stray(y, scheme):
            raise ValueError(stray)
        else:
            labels = sorted({tag[2:] for tag in distinct - {"O"}})
            tags = [join_tag(prefix, label) for label in labels for prefix in "BIES"]
            if "O" not in distinct and any(labels) and is_partial(y):
                warnings.warn(
                    "No token is tagged 'O', so nothing teaches where spans are absent. Label "
                    "some sentences in full.",
                    stacklevel=5,
                )
                distinct.add("O")
            tags += ["O"] if "O" in distinct else []
        if len(tags) > MOST_TAGS:
            raise ValueError(
                f"y needs {len(tags):,} different tags, and the limit is {MOST_TAGS:,}. "
                "Are X and y swapped?"
            )
        tagset = cls(scheme, tags)
        tagset.checked(y)
        return tagset

    def grown(self, y: Sequence[Sequence[Any]], tag_scheme: str) -> Self:
        """Give a tag set of the same scheme that also holds the tags of ``y``."""
        if self.tags != ["O"]:  # which says nothing of the scheme
            tag_scheme = self.scheme or "plain"
        return self.learn([*y, *([tag] for tag in self.classes.tolist())], tag_scheme)

    def checked(self, y: Any) -> Any:
        """Refuse tags that ``choices`` cannot read."""
        if self.scheme == "IOB1" and is_partial(y):
            raise ValueError(
                "An IOB1 tag depends on its neighbour, so IOB1 tags cannot be partly labelled. "
                "Rewrite them with tags.convert_tags(y, 'IOB2') before hiding any."
            )
        if self.scheme and (stray := _first_stray(y, self.scheme)):
            raise ValueError(stray)
        return y

    def choices(self, y: Sequence[Sequence[Any]]) -> Choices:
        """Give the network's tags that agree with each token's, which may be partial."""
        if self.scheme is None:
            return choices_among(y, self.tags)

        @cache
        def widened(tag: Any) -> frozenset[str] | None:
            pairs = zip(self.tags, self._context_free_tags, strict=True)
            return tag and frozenset(own for own, written in pairs if written in members(tag))

        mend: Any = mended_iob2 if self.scheme == "IOB2" else iter
        y = [
            list(map(widened, mend(tags)))
            if any(map(is_open, tags))
            else convert_tags(tags, "IOBES")
            for tags in y
        ]
        return choices_among(y, self.tags)

    def encode(self, y: Sequence[Sequence[Any]]) -> np.ndarray:
        ids = {tag: index for index, tag in enumerate(self.tags)}
        if self.scheme is not None:
            y = convert_tags(y, "IOBES")
        return np.fromiter(map(ids.__getitem__, chain.from_iterable(y)), np.int32)

    def previous(self, tags: np.ndarray, offsets: np.ndarray, n_back: int) -> np.ndarray:
        """Give the tags 1 to ``n_back`` before each token; before a sentence, one past the last."""
        earlier = np.arange(len(tags))[:, None] - np.arange(1, n_back + 1)
        inside = earlier >= np.repeat(offsets[:-1], np.diff(offsets))[:, None]
        return np.where(inside, tags[earlier.clip(0)], np.int32(len(self.tags)))

    def legal_moves(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give which tag may follow which, which may start a sentence, and which may end one."""
        if self.scheme is None:
            everything = np.ones(len(self.tags), bool)
            return np.outer(everything, everything), everything, everything
        starts = np.array([tag[0] in "OBS" for tag in self.tags])
        ends = np.array([tag[0] in "OES" for tag in self.tags])
        within_span = np.outer(~ends, ~starts) & self._same_label
        return np.outer(ends, starts) | within_span, starts, ends

    @cached_property
    def span_parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give which tags open a span, which close one, and their labels."""
        opens, closes = (np.array([tag[0] in ends for tag in self.tags]) for ends in ("BS", "ES"))
        return opens, closes, np.array([tag[2:] for tag in self.tags], object)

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
            inside = [places["O" if tag == "O" else "I" + tag[1:]] for tag in self.tags]
            classes[:-1] = np.where(self._same_label, classes[:-1], inside)
            classes[-1] = inside
        return classes

    @cached_property
    def _same_label(self) -> np.ndarray:
        # A label's four tags are neighbours, and O comes last.
        labels = np.arange(len(self.tags)) // 4
        return labels[:, None] == labels

    @cached_property
    def _context_free_tags(self) -> list[Any]:
        if self.scheme is None:
            return self.tags
        written = PREFIXES["IOB2" if self.scheme == "IOB1" else self.scheme]
        prefixes = dict(zip("BIESO", written + "O", strict=True))
        return [prefixes[tag[0]] + tag[1:] for tag in self.tags]
