"""Word dropout: in training, replace rare words and feature values by the unknown id at times.

Otherwise a table's unknown row is never trained, and the network leans on rare words.
"""

import numpy as np

from ..._encoding.context import SAME_WORD, renumbered
from ..._encoding.inputs import N_RESERVED, UNKNOWN, Encoded
from ..._encoding.tokens import EncodedTokens, TokenEncoder
from ..._utils.bags import Bags
from ..._utils.types import Arrays


class RowCounts:
    """How often training uses each row of each table."""

    def __init__(self, encoder: TokenEncoder) -> None:
        self._sizes = {table.name: table.size for table in encoder.tables}
        self.by_table: Arrays = {}

    def add(self, tokens: EncodedTokens) -> None:
        type_ids = tokens.type_ids
        if SAME_WORD in tokens.by_token:
            # A name that one document repeats is still rare, and the next document's will be new.
            _, firsts = np.unique(np.asarray(tokens.by_token[SAME_WORD]), return_index=True)
            type_ids = type_ids[firsts]
        self._add(tokens.by_type, np.bincount(type_ids, minlength=tokens.type_ids.max() + 1))
        self._add(tokens.by_token, np.ones(len(tokens.type_ids)))

    def _add(self, inputs: Encoded, n_uses: np.ndarray) -> None:
        for name, values in inputs.items():
            if name not in self._sizes:
                continue
            if isinstance(values, Bags):
                counts = np.bincount(values.ids, np.repeat(n_uses, values.sizes), self._sizes[name])
            else:
                counts = np.bincount(values, n_uses, self._sizes[name])
            self.by_table[name] = self.by_table.get(name, 0) + counts


class WordDropout:
    """Replaces a value that occurs n times in training by the unknown id, once in n + 1 uses.

    No word is replaced less often than ``least_rate``. ``repeats`` is how many samples a token of
    the text appears in.
    """

    def __init__(self, counts: RowCounts, least_rate: float = 0.0, repeats: float = 1.0) -> None:
        self._rates = {}
        for name, n_uses in counts.by_table.items():
            rates = 1 / (1 + n_uses / repeats)
            if name == "word":
                rates = np.maximum(rates, least_rate)
            rates[:N_RESERVED] = 0
            self._rates[name] = rates

    def __call__(self, encoded: Encoded, rng: np.random.Generator) -> Encoded:
        """Change the ids in place."""
        for name, rates in self._rates.items():
            values = encoded[name]
            ids = values.ids if isinstance(values, Bags) else values
            draws = rng.random(len(ids))
            if name == "word" and SAME_WORD in encoded:
                # A word that training never saw is unknown throughout its document.
                draws = draws[renumbered(np.asarray(encoded[SAME_WORD])) - 1]
            ids[draws < rates[ids]] = UNKNOWN
        return encoded
