"""Carry a reader's tokenizer from its sentences to the tagger that is fitted on them."""

from collections.abc import Iterable, Sequence
from typing import Any

from .._encoding.context import DocumentSentence
from .._utils.types import Sentence
from ..text._tokenizer import Tokenizer


class TokenizedSentence(list[str]):
    """A sentence that knows its tokenizer, so that a tagger can split new texts alike."""

    def __init__(self, tokens: Iterable[str] = (), tokenizer: Tokenizer | None = None) -> None:
        super().__init__(tokens)
        self.tokenizer = tokenizer


def tokenizer_of(sentence: Sentence) -> Tokenizer | None:
    """Give the tokenizer that a reader made a sentence with, if it was given one."""
    while isinstance(sentence, DocumentSentence):
        sentence = sentence.document[sentence.place]
    return sentence.tokenizer if isinstance(sentence, TokenizedSentence) else None


def tokenized_alike(before: Sequence[Sentence], after: list[Any]) -> list[Any]:
    """Let new lists of tokens know the tokenizer of the sentences that they were made from."""
    tokenizer = tokenizer_of(before[0]) if before else None
    if tokenizer is None:
        return after
    return [TokenizedSentence(tokens, tokenizer) for tokens in after]
