"""The ``"predicate"`` column of semantic role labelling, and the network inputs made from it.

A sample is a sentence with one predicate, usually a verb, on whose tokens the column is true. Its
tags mark that predicate's arguments, and may mark the predicate itself as a span labelled V.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .._utils.messages import brief, warn
from .._utils.types import Arrays, Tags
from ..exceptions import InputWarning
from ..tags._spelling import span_labels, tag_counts
from .inputs import N_RESERVED, Lookup
from .sentences import Tokens, Word
from .tagset import TagSet

PREDICATE_COLUMN = "predicate"
# Two inputs, each (n_tokens,): the embedding row for a token's clipped distance from the nearest
# predicate token, and the signed, unclipped offset from the token to the first predicate token.
DISTANCE, STEPS = "predicate_distance", "predicate_steps"

_FARTHEST = 30
_DISTANCE_WIDTH = 32


def distance_input() -> Lookup:
    """Give the table of distances from a token to the predicate."""
    return Lookup(DISTANCE, _DISTANCE_WIDTH, map(str, range(-_FARTHEST, _FARTHEST + 1)))


def predicate_mask(tokens: Tokens) -> np.ndarray:
    """Tell for each token whether it is its sentence's predicate; each sentence needs one."""
    values = tokens.column(PREDICATE_COLUMN)
    if not {bool, type(None)}.issuperset(map(type, values)):
        for index, value in enumerate(values):
            is_flag = isinstance(value, int | np.integer | np.bool_) and value in (0, 1)
            if not (is_flag or value is None):
                raise tokens.error(
                    index,
                    f"column 'predicate' is {brief(value)}, but it takes True on the predicate's "
                    "tokens and False elsewhere. Give other data, such as a lemma, another column "
                    "name.",
                )
    mask = np.array(values, bool)
    counts = np.diff(np.concatenate([[0], mask.cumsum()])[tokens.offsets])
    lacking = np.flatnonzero((counts == 0) & (np.diff(tokens.offsets) > 0))
    if len(lacking):
        raise ValueError(
            f"sentence {tokens.numbers[lacking[0]]} has no token whose 'predicate' column is true. "
            "Make one sample for each predicate, as tags.predicate_samples does, and leave out "
            "sentences that have none."
        )
    return mask


def depends_on_predicate(tokens: Tokens, y: Sequence[Tags]) -> bool:
    """Whether tags are relative to the predicate: they mark it as V, or change when it moves."""
    if not tokens.has(PREDICATE_COLUMN):
        return False
    if "V" in span_labels(tag_counts(y), "IOB2"):
        return True
    mask = list(map(bool, tokens.column(PREDICATE_COLUMN)))
    seen: dict[tuple[Word, ...], tuple[list[bool], Tags]] = {}
    for text, tags, (start, end) in zip(tokens.texts(), y, pairwise(tokens.offsets), strict=True):
        first_mask, first_tags = seen.setdefault(text, (mask[start:end], list(tags)))
        if first_mask != mask[start:end] and first_tags != list(tags):
            return True
    # If no sentence repeats, tags cannot be compared: assume so if every sample has a predicate.
    return len(seen) == len(y) and all(any(mask[a:b]) for a, b in pairwise(tokens.offsets))


def first_v_tag(tagset: TagSet) -> int:
    """Give the index of B-V, which I-V, E-V and S-V follow, or -1 where there is no V span."""
    return tagset.tags.index("B-V") if tagset.scheme and "B-V" in tagset.tags else -1


def predicate_span_tags(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """Give the predicate's mask and, for its tokens, which of B, I, E, S (0 to 3) each has."""
    mask = predicate_mask(tokens)
    # Whether each token continues a run; the place past the end continues none.
    continues = np.concatenate([[False], mask[1:] & mask[:-1], [False]])
    continues[tokens.offsets] = False
    has_previous, has_next = continues[:-1][mask], continues[1:][mask]
    begin, inside, end, single = range(4)
    if_more_follow = np.where(has_previous, inside, begin)
    return mask, np.where(has_next, if_more_follow, np.where(has_previous, end, single))


def warn_of_misplaced_v(tokens: Tokens, tags: np.ndarray, tagset: TagSet) -> None:
    """Warn if the training tags put V spans elsewhere than the predicate column does."""
    first = first_v_tag(tagset)
    differing = np.flatnonzero(((first <= tags) & (tags < first + 4)) != predicate_mask(tokens))
    if first >= 0 and len(differing):
        problem = (
            f"The V tags and the 'predicate' column differ at {len(differing)} tokens, first at "
            f"{tokens.place(differing[0])}. predict puts V where the column is true, so make it "
            "true on every token of the V span; positions count from 0."
        )
        warn(InputWarning(problem))


def encode_predicates(tokens: Tokens) -> Arrays:
    """Give each token's ``DISTANCE`` to the nearest predicate token, and ``STEPS`` to the first."""
    marked = np.flatnonzero(predicate_mask(tokens))
    positions = np.arange(len(tokens))
    # Each token's sentence has the predicate tokens marked[first : last + 1].
    bounds, lengths = np.searchsorted(marked, tokens.offsets), np.diff(tokens.offsets)
    first, last = np.repeat(bounds[:-1], lengths), np.repeat(bounds[1:] - 1, lengths)
    following = np.searchsorted(marked, positions)
    to_next, to_previous = (positions - marked[(following - k).clip(first, last)] for k in (0, 1))
    nearest = np.where(abs(to_previous) <= abs(to_next), to_previous, to_next)
    return {
        DISTANCE: (nearest.clip(-_FARTHEST, _FARTHEST) + _FARTHEST + N_RESERVED).astype(np.int32),
        STEPS: (marked[first] - positions).astype(np.int32),
    }
