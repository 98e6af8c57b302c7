"""Partial labels: a token's label may be None, for any tag, or a set, for one of several."""

from collections.abc import Collection, Iterator, Sequence, Set
from itertools import chain
from typing import NamedTuple

import numpy as np

from .._utils.types import PartialTag, Tag, Tags
from ..tags import tags_to_spans


class Choices(NamedTuple):
    """The tags that each token may have: for token ``i``, where ``table[ids[i]]`` is true."""

    ids: np.ndarray  # (n_tokens,)
    table: np.ndarray  # (n_distinct_labels, n_tags)


def is_open(tag: PartialTag) -> bool:
    """Tell whether a label leaves a choice of tags."""
    return tag is None or type(tag) is frozenset


def is_partial(y: Sequence[Tags]) -> bool:
    return any(map(is_open, set(chain.from_iterable(y))))


def members(tag: PartialTag) -> Collection[Tag]:
    """Give the tags that a label names, which for None is none."""
    if tag is None:
        return ()
    return tag if isinstance(tag, Set) else (tag,)


def named_tags(y: Sequence[Tags]) -> set[Tag]:
    """Give every tag that ``y`` mentions, alone or in a set."""
    return set(chain.from_iterable(map(members, set(chain.from_iterable(y)))))


def first_named(y: Sequence[Tags], wanted: Set[Tag]) -> tuple[int, int, Tag]:
    """Find the first use of any ``wanted`` tag; give its sentence, its position and the tag."""
    return next(
        (index, position, member)
        for index, tags in enumerate(y)
        for position, tag in enumerate(tags)
        for member in members(tag)
        if member in wanted
    )


def choices_among(y: Sequence[Tags], names: Sequence[Tag]) -> Choices:
    """Give the ``Choices`` of all the tokens, with a column of the table for each of ``names``."""
    rows = {tag: row for row, tag in enumerate(dict.fromkeys(chain.from_iterable(y)))}
    columns = {name: column for column, name in enumerate(names)}
    table = np.zeros((len(rows), len(names)), bool)
    for tag, row in rows.items():
        if tag is None:
            table[row] = True
        else:
            table[row, [columns[member] for member in members(tag) if member in columns]] = True
    return Choices(np.fromiter(map(rows.__getitem__, chain.from_iterable(y)), np.int32), table)


def mended_iob2(tags: Tags) -> Iterator[PartialTag]:
    """Let an inside tag that cannot continue a span open one, as conlleval does."""
    previous: PartialTag = "O"
    for tag in tags:
        if isinstance(tag, str) and tag[0] == "I" and previous is not None:
            opening = "B" + tag[1:]
            if tag not in members(previous) and opening not in members(previous):
                tag = opening
        yield tag
        previous = tag


def comparable(true: Tags, predicted: Tags, has_spans: bool) -> tuple[Tags, Tags]:
    """Give one sentence's true and predicted tags with no choices left, for scoring.

    Unlabelled tokens, and predicted spans that lie wholly on them, do not count. Elsewhere a
    prediction that is among a token's choices is taken to be its true tag.
    """
    guesses = list(predicted)
    if has_spans:
        for start, end, _ in tags_to_spans(predicted):
            if all(tag is None for tag in true[start:end]):
                guesses[start:end] = ["O"] * (end - start)
    kept_true, kept_guesses = [], []
    for tag, guess in zip(true, guesses, strict=True):
        if tag is None and not has_spans:
            continue
        is_allowed = tag is None or guess in members(tag)
        kept_true.append(guess if is_allowed else min(members(tag), key=str))
        kept_guesses.append(guess)
    return kept_true, kept_guesses
