"""Read and write span tags in any spelling: ``B-PER``, ``b_per``, ``PER-B``, or just ``PER``.

A tag has a prefix or "place" (``B``) and a label (``PER``). The standard spelling is ``B-PER``.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple, Self

from .._utils.types import Labels, PartialTag, Tags

OUTSIDE_TAGS = ("O", "o", "0")
# The scheme of bare types beside an outside tag. It cannot part two neighbours of one type.
IO = "IO"

_PREFIXED = re.compile("(?P<place>[BIESLUMbieslum])(?:(?P<joint>[-_])(?P<label>.+))?", re.DOTALL)
_SUFFIXED = re.compile("(?P<label>.+)(?P<joint>[-_])(?P<place>[BIESLUM])", re.DOTALL)


@lru_cache(maxsize=2**14)
def _parts(tag: str) -> tuple[str, str] | None:
    if tag in OUTSIDE_TAGS:
        return "O", ""
    match = _PREFIXED.fullmatch(tag) or _SUFFIXED.fullmatch(tag)
    return (match["place"].upper(), match["label"] or "") if match else None


def split_tag(tag: PartialTag) -> tuple[str, str] | None:
    """Give a span tag's prefix, as a capital, and its label. Any other tag gives None."""
    return _parts(tag) if isinstance(tag, str) else None


def join_tag(prefix: str, label: str) -> str:
    return f"{prefix}-{label}" if label else str(prefix)


def tag_counts(y: Labels) -> Counter[PartialTag]:
    """Count the tags that y names, the members of a set among them."""
    y = list(y)
    try:
        counts = Counter(chain.from_iterable(y))
    except TypeError:  # a set is not hashable
        counts = Counter(frozenset(t) if isinstance(t, Set) else t for t in chain.from_iterable(y))
    for choice in [tag for tag in counts if isinstance(tag, Set)]:
        counts.update(dict.fromkeys(choice, counts.pop(choice)))
    del counts[None]
    return counts


def looks_like_io(counts: Mapping[PartialTag, int]) -> bool:
    """Tell whether tags are bare types: "O" is the commonest, and at least a third of all."""
    outside = sum(counts.get(tag, 0) for tag in OUTSIDE_TAGS)
    others = [tag for tag in counts if tag not in OUTSIDE_TAGS]
    are_names = all(isinstance(tag, str) and not tag.isdecimal() for tag in others)
    if not others or not are_names or any(is_typed(tag) for tag in others):
        return False
    return outside >= max(counts[tag] for tag in others) and 3 * outside >= sum(counts.values())


def is_typed(tag: PartialTag) -> bool:
    """Tell whether it is a span tag with a label."""
    return bool((split_tag(tag) or ("", ""))[1])


def standard_tag(tag: PartialTag, scheme: str) -> PartialTag:
    """Spell a tag as ``B-PER``. One that is no span tag stays, for the caller to refuse."""
    if isinstance(tag, Set):
        return frozenset(standard_tag(member, scheme) for member in tag)  # type: ignore[misc]
    if scheme == IO and isinstance(tag, str) and tag not in OUTSIDE_TAGS and not is_typed(tag):
        return join_tag("I", tag)
    parts = split_tag(tag)
    return tag if parts is None else join_tag(*parts)


def standard_tags(y: Sequence[Tags], scheme: str | None) -> Sequence[Tags]:
    """Spell all the tags of a corpus as ``B-PER``. Plain tags, of no scheme, stay."""
    if scheme is None or all(standard_tag(tag, scheme) == tag for tag in tag_counts(y)):
        return y
    known = cache(standard_tag)
    return [[known(frozenset(t) if isinstance(t, Set) else t, scheme) for t in tags] for tags in y]


def span_labels(tags: Iterable[PartialTag], scheme: str) -> set[str]:
    """Give the labels that span tags name, such as "PER"."""
    parts = (split_tag(standard_tag(tag, scheme)) for tag in tags)
    return {label for prefix, label in filter(None, parts) if prefix != "O"}


class Spelling(NamedTuple):
    """How a corpus writes its span tags."""

    template: str = "{place}-{label}"
    is_lower: bool = False
    outside: str = "O"

    @classmethod
    def of(cls, counts: Counter[PartialTag], scheme: str) -> Self:
        """Learn the spelling of a corpus from its commonest tags."""
        tags = [tag for tag, _ in counts.most_common() if isinstance(tag, str)]
        outside = next((tag for tag in tags if tag in OUTSIDE_TAGS), "O")
        inside = sorted((tag for tag in tags if tag not in OUTSIDE_TAGS), key=lambda t: len(t) < 2)
        if scheme == IO and not any(map(is_typed, inside)):
            return cls("{label}", False, outside)
        for tag in inside:
            if match := _PREFIXED.fullmatch(tag):
                template = "{place}" + (match["joint"] or "-") + "{label}"
                return cls(template, match["place"].islower(), outside)
            if match := _SUFFIXED.fullmatch(tag):
                return cls("{label}" + match["joint"] + "{place}", False, outside)
        return cls(outside=outside)

    def write(self, standard: str) -> str:
        """Spell a standard tag in this way."""
        if standard == "O":
            return self.outside
        place, label = standard[0].lower() if self.is_lower else standard[0], standard[2:]
        return self.template.format(place=place, label=label) if label else place
