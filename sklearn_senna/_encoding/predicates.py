"""The ``"predicate"`` column, which marks the words that a sample is tagged relative to."""

import numpy as np

from .inputs import N_RESERVED, Lookup
from .sentences import Tokens, brief

PREDICATE_COLUMN = "predicate"
# Inputs that come from the column: the clipped distance's row, and the unclipped steps that
# lead from each token to the first predicate token.
DISTANCE, STEPS = "predicate_distance", "predicate_steps"

_FARTHEST = 30
_DISTANCE_WIDTH = 32


def distance_input() -> Lookup:
    return Lookup(DISTANCE, _DISTANCE_WIDTH, map(str, range(-_FARTHEST, _FARTHEST + 1)))


def predicate_flags(tokens: Tokens) -> np.ndarray:
    """Tell for each token whether it is its sentence's predicate; each sentence needs one."""
    values = tokens.column(PREDICATE_COLUMN)
    if not {bool, type(None)}.issuperset(map(type, values)):
        for index, value in enumerate(values):
            is_flag = isinstance(value, int | np.integer | np.bool_) and value in (0, 1)
            if not (is_flag or value is None):
                raise ValueError(
                    f"{tokens.place(index)}: column 'predicate' is {brief(value)}, but it takes "
                    "True on the predicate's tokens and False elsewhere. Give other data, such "
                    "as a lemma, another column name."
                )
    flags = np.array(values, bool)
    counts = np.diff(np.concatenate([[0], flags.cumsum()])[tokens.offsets])
    for sentence in np.flatnonzero((counts == 0) & (np.diff(tokens.offsets) > 0))[:1]:
        raise ValueError(
            f"sentence {tokens.numbers[sentence]} has no token whose 'predicate' column is true. "
            "Make one sample for each predicate, as tags.predicate_samples does, and leave out "
            "sentences that have none."
        )
    return flags


def encode_predicates(tokens: Tokens) -> dict[str, np.ndarray]:
    marked = np.flatnonzero(predicate_flags(tokens))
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
