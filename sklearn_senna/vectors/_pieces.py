"""Split words into the pieces that a Hugging Face tokenizer knows."""

import json
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .._utils.bags import Bags
from .._utils.types import Json

LONGEST_ACRONYM = 3
LONGEST_PLAIN_WORD = 40
_BERT_STEPS = "BertNormalizer", "BertPreTokenizer"


def is_in_capitals(word: str) -> bool:
    """Tell whether a word is in capitals, and too long for an acronym."""
    return len(word) > LONGEST_ACRONYM and word.isupper()


def as_word(word: str) -> str:
    """Prepare a word for a Hub tokenizer."""
    if not word:
        return word
    encodable = word.encode(errors="ignore").decode()  # no tokenizer takes a lone surrogate
    return " " + encodable  # the space tells a byte-level tokenizer that a word starts


def piece_ids(tokenizer: Json) -> dict[str, int]:
    """Give the pieces of a parsed tokenizer.json, in the order of their ids."""
    vocabulary = tokenizer["model"]["vocab"]
    if isinstance(vocabulary, list):  # a unigram model lists pieces with their scores
        vocabulary = {piece: index for index, (piece, _) in enumerate(vocabulary)}
    added = {token["content"]: token["id"] for token in tokenizer.get("added_tokens", ())}
    return dict(sorted((vocabulary | added).items(), key=lambda pair: pair[1]))


class _Vocabulary(NamedTuple):
    n_rows: int
    rows: np.ndarray  # of each id, or -1
    unknown: int | None  # the id of the unknown piece
    # A piece with a continuation or word-start mark stands for itself, and is not split again.
    marked: dict[str, list[int]]


class Pieces:
    """A tokenizer, as a map from words to the rows of a table of word pieces.

    The rows are in the order of :func:`piece_ids`. Its parts are made when first needed, since a
    fitted tagger splits most words without it.
    """

    def __init__(self, tokenizer_json: str) -> None:
        self.json = tokenizer_json

    @cached_property
    def bert_options(self) -> Json | None:
        """The options of its normaliser if it is a WordPiece like BERT's, and else None."""
        tokenizer = json.loads(self.json)
        normalizer, model = tokenizer.get("normalizer") or {}, tokenizer["model"]
        steps = normalizer.get("type"), (tokenizer.get("pre_tokenizer") or {}).get("type")
        added = (token["content"] for token in tokenizer.get("added_tokens", ()))
        is_bert = (
            steps == _BERT_STEPS
            and model.get("continuing_subword_prefix") == "##"
            and model.get("unk_token") in model["vocab"]
            and model.get("max_input_chars_per_word", 0) >= LONGEST_PLAIN_WORD
            and all(token.startswith(("[", "<")) for token in added)
        )
        return normalizer if is_bert else None

    @cached_property
    def _encoder(self) -> Any:
        from tokenizers import Tokenizer  # here, as most taggers do without it

        tokenizer = Tokenizer.from_str(self.json)
        # tokenizers 1 encodes only once compiled; transformers still needs the release before.
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    @cached_property
    def _vocabulary(self) -> _Vocabulary:
        parsed = json.loads(self.json)
        ids, model = piece_ids(parsed), parsed["model"]
        rows = np.full(max(ids.values()) + 1, -1)
        rows[list(ids.values())] = np.arange(len(ids))
        if (unknown := ids.get(model.get("unk_token"), model.get("unk_id"))) is not None:
            rows[unknown] = -1
        marked = {p: [index] for p, index in ids.items() if p.startswith(("##", "Ġ", "▁"))}
        return _Vocabulary(len(ids), rows, unknown, marked)

    def _ids(self, words: Sequence[str]) -> list[Sequence[int]]:
        marked, encode = self._vocabulary.marked, self._encoder.encode
        return [marked.get(w) or encode(as_word(w), add_special_tokens=False).ids for w in words]

    def shares(self, words: Sequence[str], recase: bool = False) -> csr_array:
        """Give a (words, rows) matrix that averages each word's known pieces."""
        bags = self.bags(words, recase)
        return csr_array(
            (bags.weights, bags.ids, bags.offsets), shape=(len(words), self._vocabulary.n_rows)
        )

    def bags(self, words: Sequence[str], recase: bool) -> Bags:
        """Give the rows of each word's known pieces, with equal weights that sum to one.

        With ``recase``, a word in capitals is read in title case if that takes fewer pieces.
        """
        ids = self._ids(words)
        if recase:
            upper = [i for i, w in enumerate(words) if is_in_capitals(w)]
            titles = self._ids([words[index].title() for index in upper])
            for index, titled in zip(upper, titles, strict=True):
                if len(titled) < len(ids[index]) and self._vocabulary.unknown not in titled:
                    ids[index] = titled
        rows = self._vocabulary.rows[np.fromiter(chain.from_iterable(ids), int)]
        owners = np.repeat(np.arange(len(words)), np.fromiter(map(len, ids), int))[rows >= 0]
        sizes = np.bincount(owners, minlength=len(words))
        shares = (1 / sizes[owners]).astype(np.float32)
        return Bags(np.append(0, sizes.cumsum()), rows[rows >= 0], shares)
