"""Tags that leave a choice: None for any tag, or a set for one of several."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..tags import tags_to_spans


class Choices(NamedTuple):
    """Token ``i`` may have the tags at which ``table[ids[i]]`` is true."""

    ids: np.ndarray
    table: np.ndarray


def is_open(tag: Any) -> bool:
    return tag is None or type(tag) is frozenset


def is_partial(y: Sequence[Sequence[Any]]) -> bool:
    return any(map(is_open, set(chain.from_iterable(y))))


def members(tag: Any) -> Any:
    return () if tag is None else tag if type(tag) is frozenset else (tag,)


def named_tags(y: Sequence[Sequence[Any]]) -> set[Any]:
    return set(chain.from_iterable(map(members, set(chain.from_iterable(y)))))


def first_named(y: Sequence[Sequence[Any]], wanted: set[Any]) -> tuple[str, Any]:
    """Give the place of the first of some tags, and that tag."""
    return next(
        (f"sentence {index}, token {position}", member)
        for index, tags in enumerate(y)
        for position, tag in enumerate(tags)
        for member in members(tag)
        if member in wanted
    )


def choices_among(y: Sequence[Sequence[Any]], names: Sequence[Any]) -> Choices:
    kinds = {tag: index for index, tag in enumerate(dict.fromkeys(chain.from_iterable(y)))}
    places = {name: place for place, name in enumerate(names)}
    table = np.zeros((len(kinds), len(names)), bool)
    for row, tag in zip(table, kinds, strict=True):
        row[[places[m] for m in members(tag) if m in places] if tag is not None else ...] = True
    return Choices(np.fromiter(map(kinds.__getitem__, chain.from_iterable(y)), np.int32), table)


def mended_iob2(tags: Sequence[Any]) -> Iterator[Any]:
    """Let an inside tag that cannot continue a span open one, as conlleval does."""
    previous = "O"
    for tag in tags:
        if isinstance(tag, str) and tag[0] == "I" and previous is not None:
            continues = any(p != "O" and p[1:] == tag[1:] for p in members(previous))
            tag = tag if continues else "B" + tag[1:]
        yield (previous := tag)


def comparable(true: Sequence[Any], predicted: list[Any], has_spans: bool) -> tuple[list, list]:
    """Give one sentence's true and predicted tags with no choices left, for scoring.

    What no label bears on is left out. Elsewhere an open tag is taken to be the predicted one, if
    it may be.
    """
    if has_spans:
        predicted = list(predicted)
        for start, end, _ in tags_to_spans(predicted):
            if all(tag is None for tag in true[start:end]):
                predicted[start:end] = ["O"] * (end - start)
    pairs = [
        (guess if tag is None or guess in members(tag) else min(members(tag), key=str), guess)
        for tag, guess in zip(true, predicted, strict=True)
        if has_spans or tag is not None
    ]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
