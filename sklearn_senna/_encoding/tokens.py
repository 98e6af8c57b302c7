"""The token encoder, which turns words and columns (the keys of token dicts) into arrays.

An input is one part of a token's vector: an embedding, a sum of them (a bag), or numbers (dense).
A column usually has its own. Where there are very many, they are "merged" into shared inputs, and
sparse numeric ones such as ``{"word=orla": 1.0}`` are "keyed": they all go into one bag.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from typing import Self

import numpy as np

from .._utils.types import Sentence, State
from ..vectors import WordVectors
from .columns import Column, checked_column, learn_column
from .context import encode_groups
from .inputs import MISSING, Encoded, Input, Lookup, WeightedBag, restore_input, restore_table
from .keyed import keyed_bags, keyed_features
from .merged import is_merged, members_of, merged_columns, merged_values
from .normal_form import normal_form, with_normal_words
from .predicates import PREDICATE_COLUMN, distance_input, encode_predicates
from .pretrained import Pretrained
from .sentences import Tokens, Word
from .word_features import BAG_FEATURES, Spellings

_MOST_COLUMNS = 1000
_LEAST_CONTEXTUAL = 100  # a narrower column is not taken to be a transformer's vectors
_KEYED = "(the other keys)"  # the key of the input that holds ``keyed_bags``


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


def _learn_spelling(words: list[str], features: Sequence[str], embedding_size: int) -> list[Lookup]:
    """Give a table for the word itself and for each of its ``features``."""
    spellings = Spellings(words)
    widths = {"word": embedding_size, "case": 5, "suffixes": max(embedding_size // 2, 8)}
    inputs: list[Lookup] = []
    for name in ["word", *features]:
        width = widths.get(name, max(embedding_size // 32 * 8, 8))
        if name in BAG_FEATURES:
            inputs.append(WeightedBag.learn(name, width, spellings.bags(name)))
        else:
            inputs.append(Lookup(name, width, []).grown(spellings.strings(name)))
    return inputs


def _grown_spelling(source: Lookup, spellings: Spellings) -> Lookup:
    if isinstance(source, WeightedBag):
        return source.grown(spellings.bags(source.name))
    return source.grown(spellings.strings(source.name))


def _training_columns(tokens: Tokens) -> Iterator[tuple[Hashable, Column]]:
    """Give the key and the values of each input that the tokens' columns make."""
    special = {tokens.word_column, PREDICATE_COLUMN}
    keyed = keyed_features(tokens) - special
    columns = set(chain.from_iterable(tokens.rows or ())) - special - keyed
    if len(columns) > _MOST_COLUMNS:
        raise ValueError(
            f"tokens have {len(columns):,} different columns, and the limit is {_MOST_COLUMNS:,}. "
            "Put many numbers in one array, or many features in one list, under a single key."
        )
    # Sorted, so that the order of a token's keys does not change the model.
    alone, merged = merged_columns(tokens, sorted(columns, key=repr))
    for column in alone:
        yield column, tokens.column(column)
    for group in merged:
        yield group, merged_values(tokens, group)
    if keyed:
        yield _KEYED, keyed_bags(tokens, columns | special)


def _always_present(tokens: Tokens, column: Hashable) -> list[Hashable]:
    return [name for name in members_of(column) if all(v is not None for v in tokens.column(name))]


@dataclass
class TokenEncoder:
    """Turns tokens into a network's inputs, by the vocabularies and scales learned in ``fit``."""

    word_column: str
    spelling_inputs: list[Lookup]
    pretrained_inputs: list[Pretrained]
    column_inputs: dict[Hashable, Input]
    predicate_input: Input | None
    required: list[Hashable]  # the columns that every training token had
    is_by_character: bool  # whether every training word was one character
    reads_documents: bool = False

    @property
    def word_inputs(self) -> list[Input]:
        """The inputs that depend on the word alone."""
        return [*self.spelling_inputs, *self.pretrained_inputs]

    @property
    def token_inputs(self) -> list[Input]:
        """The other inputs."""
        return [*self.column_inputs.values(), *filter(None, [self.predicate_input])]

    @property
    def inputs(self) -> list[Input]:
        """All inputs, in the order in which the network concatenates them."""
        return [*self.word_inputs, *self.token_inputs]

    @property
    def tables(self) -> list[Lookup]:
        """The inputs that have a lookup table."""
        tuned = [source.tuned for source in self.pretrained_inputs if source.tuned]
        return [*(source for source in self.inputs if isinstance(source, Lookup)), *tuned]

    @classmethod
    def learn(
        cls,
        tokens: Tokens,
        *,
        word_features: Sequence[str],
        embedding_size: int,
        word_vectors: Sequence[WordVectors],
        fine_tune_vectors: bool,
        reads_documents: bool = False,
    ) -> Self:
        """Choose and fit an input for the word, each of its features, and each column."""
        types = dict.fromkeys(tokens.words)
        required: list[Hashable] = [] if None in types else [tokens.word_column]
        words = list(dict.fromkeys(normal_form(word) for word in types if word is not None))
        column_inputs: dict[Hashable, Input] = {}
        for column, values in _training_columns(tokens):
            n_present = sum(value is not None for value in values)
            if n_present:
                name = f"column{len(column_inputs)}"
                column_inputs[column] = learn_column(tokens, column, values, name, embedding_size)
            if column != _KEYED:
                required += _always_present(tokens, column)
        if not words and not column_inputs:
            raise ValueError("no token in X has a word or any other column; there is no input.")
        if not words and word_vectors:
            raise ValueError(
                f"word_vectors need words, but no token has the column {tokens.word_column!r}. "
                "Name the column that holds the text with word_column."
            )
        pretrained = [
            Pretrained.learn(f"vectors{i}", vectors, words, fine_tune_vectors, bool(word_features))
            for i, vectors in enumerate(word_vectors)
        ]
        return cls(
            tokens.word_column,
            _learn_spelling(words, word_features, embedding_size) if words else [],
            pretrained,
            column_inputs,
            distance_input() if tokens.has(PREDICATE_COLUMN) else None,
            required,
            max(map(len, words), default=0) == 1,
            reads_documents=reads_documents,
        )

    def has_contextual_column(self, tokens: Tokens) -> bool:
        """Tell whether a wide column of numbers differs between the uses of one word.

        A transformer's vectors do, and a table's do not.
        """
        for column, source in self.column_inputs.items():
            if source.kind != "dense" or source.size <= _LEAST_CONTEXTUAL or is_merged(column):
                continue
            firsts: dict[Word, np.ndarray] = {}
            sample = islice(zip(tokens.words, tokens.column(column), strict=True), 2000)
            differs = [
                not np.array_equal(firsts[word], values)
                for word, values in sample
                if word is not None and firsts.setdefault(word, values) is not values
            ]
            if 2 * sum(differs) > len(differs):
                return True
        return False

    def narrowed(self, readers: Sequence[Tokens], task: Tokens) -> Self:
        """Give the encoder of one task of several, with only the columns found in ``readers``.

        ``readers`` are the training tokens of the tasks that must read the same inputs. It
        requires the columns that every token of ``task`` has.
        """
        kept = {
            column: source
            for column, source in self.column_inputs.items()
            if column == _KEYED
            or any(tokens.has(name) for tokens in readers for name in members_of(column))
        }
        required: list[Hashable] = [] if None in task.words else [self.word_column]
        required += [name for column in kept for name in _always_present(task, column)]
        return replace(self, column_inputs=kept, required=required)

    def as_seen(self, words: Iterable[Word]) -> list[str]:
        """Give each word in Unicode normal form, from which its inputs are made; "" for None."""
        return [word if word and word.isascii() else normal_form(word or "") for word in words]

    def encode_words(self, words: list[Word]) -> Encoded:
        """Give the word inputs of different words, of which None stands for no word."""
        texts = self.as_seen(words)
        spellings = Spellings(texts)
        encoded: Encoded = {}
        for source in self.spelling_inputs:
            if isinstance(source, WeightedBag):
                encoded[source.name] = source.encode(spellings.bags(source.name))
                continue
            encoded[source.name] = ids = source.encode(spellings.strings(source.name))
            if None in words:
                ids[words.index(None)] = MISSING
        for pretrained in self.pretrained_inputs:
            encoded |= pretrained.encode_words(texts)
        return encoded

    def grown(self, tokens: Tokens) -> Self:
        """Give an encoder that also knows these tokens' words and values."""
        if _KEYED not in self.column_inputs:
            known = {*self._columns, self.word_column}
            if self.predicate_input:
                known.add(PREDICATE_COLUMN)
            others = set(chain.from_iterable(tokens.rows or ())) - known
            if unread := list(filter(tokens.has, others)):
                raise ValueError(
                    f"tokens have the column {unread[0]!r}, which the fitted network has no input "
                    "for. Leave it out, or fit a new tagger."
                )
        words = self.as_seen(word for word in dict.fromkeys(tokens.words) if word is not None)
        spellings = Spellings(words)
        return replace(
            self,
            spelling_inputs=[_grown_spelling(source, spellings) for source in self.spelling_inputs],
            pretrained_inputs=[source.grown(words) for source in self.pretrained_inputs],
            column_inputs={
                column: source.grown(self._column(tokens, column))
                for column, source in self.column_inputs.items()
            },
            is_by_character=self.is_by_character and max(map(len, words), default=1) == 1,
        )

    def refuse_lacking(self, sentences: Sequence[Sentence], first: int = 0) -> None:
        """Raise if a column that every training token had is absent from all these sentences."""
        lacking, is_empty = self.required, True
        for number, sentence in enumerate(sentences, first):
            if sentence and type(sentence[0]) is str and lacking == [self.word_column]:
                return
            tokens = Tokens([sentence], self.word_column, [number])
            if not (lacking := [column for column in lacking if not tokens.has(column)]):
                return
            is_empty = is_empty and not sentence
        if not is_empty:
            raise ValueError(
                f"every training token had the column {lacking[0]!r}, but no token has it now. "
                "Was a feature step skipped? Give tokens the same columns as in fit."
            )

    def encode_columns(self, tokens: Tokens) -> Encoded:
        """Give the inputs that differ from token to token, and not only by word."""
        encoded: Encoded = {}
        if self.predicate_input:
            encoded.update(encode_predicates(tokens))
        for column, source in self.column_inputs.items():
            encoded[source.name] = source.encode(self._column(tokens, column))
        if self.reads_documents:
            encoded.update(encode_groups(tokens.sentences, self._word_ids(tokens.words)))
        return encoded

    def _word_ids(self, words: list[Word]) -> np.ndarray:
        """Number the words, so that those which differ only in case are one."""
        types: dict[Word, int] = defaultdict(count().__next__)
        type_ids = np.fromiter(map(types.__getitem__, words), int, len(words))
        folded: dict[str, int] = defaultdict(count().__next__)
        lowered = map(str.lower, self.as_seen(types))
        return np.fromiter(map(folded.__getitem__, lowered), int, len(types))[type_ids]

    @property
    def _columns(self) -> list[Hashable]:
        return [name for column in self.column_inputs for name in members_of(column)]

    def _column(self, tokens: Tokens, column: Hashable) -> Column:
        """Give the checked values of one input's column, or of its merged or keyed columns."""
        if column == _KEYED:
            values = keyed_bags(tokens, {*self._columns, self.word_column, PREDICATE_COLUMN})
        elif is_merged(column):
            values = merged_values(tokens, column)
        else:
            values = tokens.column(column)
        return checked_column(tokens, column, values, self.column_inputs[column])

    def encode(self, tokens: Tokens) -> EncodedTokens:
        types = {word: index for index, word in enumerate(dict.fromkeys(tokens.words))}
        return EncodedTokens(
            offsets=np.array(tokens.offsets),
            type_ids=np.fromiter(map(types.__getitem__, tokens.words), np.int32, len(tokens)),
            by_type=self.encode_words(list(types)),
            by_token=self.encode_columns(tokens),
        )

    def state(self) -> State:
        return {
            "word_column": self.word_column,
            "spelling_inputs": [source.state() for source in self.spelling_inputs],
            "pretrained_inputs": [source.state() for source in self.pretrained_inputs],
            "column_inputs": [(name, value.state()) for name, value in self.column_inputs.items()],
            "predicate_input": self.predicate_input and self.predicate_input.state(),
            "required": self.required,
            "is_by_character": self.is_by_character,
            "reads_documents": self.reads_documents,
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(
            state["word_column"],
            [restore_table(saved) for saved in state["spelling_inputs"]],
            [Pretrained.restore(saved) for saved in state["pretrained_inputs"]],
            {column: restore_input(saved) for column, saved in state["column_inputs"]},
            state["predicate_input"] and restore_input(state["predicate_input"]),
            state["required"],
            state["is_by_character"],
            state.get("reads_documents", False),
        )


def with_normal_encoder(state: State) -> State:
    """Migrate an estimator whose network may have learned words as they were spelled."""
    if "encoder_" not in state:
        return state
    encoder = dict(state["encoder_"])
    if not encoder.pop("normalises", False):
        encoder["spelling_inputs"] = [
            table | {"vocabulary": with_normal_words(table["vocabulary"])}
            for table in encoder["spelling_inputs"]
        ]
    return state | {"encoder_": encoder}
