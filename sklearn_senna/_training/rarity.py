"""Show rare values as unknown now and then.

Otherwise the unknown row is never trained, and the network leans on rare words.
"""

import numpy as np

from .._encoding.inputs import N_RESERVED, UNKNOWN, Bags, Encoded
from .._encoding.predicates import STEPS
from .._encoding.tagset import PREVIOUS_TAGS
from .._encoding.tokens import EncodedTokens


class Hider:
    """``repeats`` is how many samples a token of the text appears in.

    ``word_dropout`` is the least rate for the word table, however common the word.
    """

    def __init__(
        self,
        tokens: EncodedTokens,
        rng: np.random.Generator,
        repeats: float = 1.0,
        word_dropout: float = 0.0,
    ) -> None:
        self._rng = rng
        self._rates = {}
        for inputs, uses in (
            (tokens.by_type, np.bincount(tokens.type_ids)),
            (tokens.by_token, None),
        ):
            for name, values in inputs.items():
                if isinstance(values, Bags):
                    each = None if uses is None else np.repeat(uses, values.sizes)
                    counts = np.bincount(values.ids, each)
                elif values.dtype == np.int32 and name not in (STEPS, PREVIOUS_TAGS):
                    counts = np.bincount(values, uses)
                else:
                    continue
                self._rates[name] = np.maximum(
                    1 / (1 + counts / repeats), word_dropout * (name == "word")
                )
                self._rates[name][:N_RESERVED] = 0

    def __call__(self, encoded: Encoded) -> Encoded:
        for name, rates in self._rates.items():
            ids = encoded[name].ids if isinstance(encoded[name], Bags) else encoded[name]
            ids[self._rng.random(len(ids)) < rates[ids]] = UNKNOWN
        return encoded
