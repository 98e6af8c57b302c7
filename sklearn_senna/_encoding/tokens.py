"""The token encoder: every input of a network, from words and columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

from .columns import encode_column, learn_column
from .inputs import MISSING, Encoded, Input, Lookup, WeightedBag, restore_input
from .sentences import Tokens
from .word_features import Spellings

_FEATURE_WIDTHS = {"case": 5}
_FEATURE_WIDTH = 16


@dataclass
class EncodedTokens:
    """Tokens as arrays. Inputs that depend on the word alone are held once a word type."""

    offsets: np.ndarray  # (n_sentences + 1,)
    type_ids: np.ndarray  # (n_tokens,)
    by_type: Encoded
    by_token: Encoded

    def take(self, indices: np.ndarray) -> Encoded:
        """Every input of the tokens at ``indices``."""
        type_ids = self.type_ids[indices]
        taken = {name: values[type_ids] for name, values in self.by_type.items()}
        return taken | {name: values[indices] for name, values in self.by_token.items()}


@dataclass
class TokenEncoder:
    word_column: str
    word_inputs: list[Input]
    column_inputs: dict[Any, Input]
    required: list[Any]  # the columns that every training token had

    @property
    def token_inputs(self) -> list[Input]:
        """The inputs that depend on more than the word."""
        return list(self.column_inputs.values())

    @property
    def inputs(self) -> list[Input]:
        """All inputs, in the order in which the network concatenates them."""
        return [*self.word_inputs, *self.token_inputs]

    @classmethod
    def learn(
        cls, tokens: Tokens, *, word_column: str, word_features: Sequence[str], embedding_size: int
    ) -> Self:
        types = dict.fromkeys(tokens.words)
        required = [] if None in types else [word_column]
        types.pop(None, None)
        spellings = Spellings(list(types))
        word_inputs: list[Input] = []
        for name in ["word", *word_features] if types else []:
            width = embedding_size if name == "word" else _FEATURE_WIDTHS.get(name, _FEATURE_WIDTH)
            values = spellings.feature(name)
            learn: Any = WeightedBag.learn if name == "characters" else Lookup
            word_inputs.append(learn(name, width, values))

        column_inputs: dict[Any, Input] = {}
        # Sorted, so that the order of a token's keys does not change the model.
        for column in sorted(set(chain.from_iterable(tokens.rows or ())) - {word_column}, key=repr):
            n_present = sum(value is not None for value in tokens.column(column))
            if n_present:
                name = f"column{len(column_inputs)}"
                column_inputs[column] = learn_column(tokens, column, name, embedding_size)
            if n_present == len(tokens):
                required.append(column)
        if not word_inputs and not column_inputs:
            raise ValueError("no token in X has a word or any other column; there is no input.")
        return cls(word_column, word_inputs, column_inputs, required)

    def encode_words(self, words: Sequence[str | None]) -> Encoded:
        spellings = Spellings([word or "" for word in words])
        encoded = {}
        for word_input in self.word_inputs:
            encoded[word_input.name] = word_input.encode(spellings.feature(word_input.name))
            if word_input.kind == "lookup" and None in words:
                encoded[word_input.name][words.index(None)] = MISSING
        return encoded

    def encode_columns(self, tokens: Tokens) -> Encoded:
        return {
            column_input.name: encode_column(tokens, column, column_input)
            for column, column_input in self.column_inputs.items()
        }

    def encode(self, tokens: Tokens) -> EncodedTokens:
        types = {word: index for index, word in enumerate(dict.fromkeys(tokens.words))}
        return EncodedTokens(
            offsets=np.array(tokens.offsets),
            type_ids=np.fromiter(map(types.__getitem__, tokens.words), np.int32, len(tokens)),
            by_type=self.encode_words(list(types)),
            by_token=self.encode_columns(tokens),
        )

    def state(self) -> dict[str, Any]:
        return {
            "word_column": self.word_column,
            "word_inputs": [word_input.state() for word_input in self.word_inputs],
            "column_inputs": [(name, value.state()) for name, value in self.column_inputs.items()],
            "required": self.required,
        }

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> Self:
        return cls(
            state["word_column"],
            [restore_input(saved) for saved in state["word_inputs"]],
            {column: restore_input(saved) for column, saved in state["column_inputs"]},
            state["required"],
        )
