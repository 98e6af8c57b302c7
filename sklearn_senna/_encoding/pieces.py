"""Split words into the pieces that a Hugging Face tokenizer knows."""

import json
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from .._extras import import_extra
from .._types import Json

_LONGEST_ACRONYM = 3


def as_word(word: str) -> str:
    """The space tells byte-level tokenizers that a word starts. None takes a lone surrogate."""
    return word and " " + word.encode(errors="ignore").decode()


def piece_ids(tokenizer: Json) -> dict[str, int]:
    """Give the pieces of a parsed tokenizer.json, in the order of their ids."""
    vocabulary = tokenizer["model"]["vocab"]
    if isinstance(vocabulary, list):  # a unigram model lists pieces with their scores
        vocabulary = {piece: index for index, (piece, _) in enumerate(vocabulary)}
    added = {token["content"]: token["id"] for token in tokenizer.get("added_tokens", ())}
    return dict(sorted((vocabulary | added).items(), key=lambda pair: pair[1]))


class Pieces:
    """Its rows are the pieces in the order of :func:`piece_ids`."""

    def __init__(self, tokenizer_json: str) -> None:
        self.json = tokenizer_json
        tokenizer = import_extra("tokenizers", "hub").Tokenizer.from_str(tokenizer_json)
        # tokenizers 1 encodes only once compiled; transformers still needs the release before.
        self._encode = (tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer).encode
        parsed = json.loads(tokenizer_json)
        ids = piece_ids(parsed)
        self._n_rows = len(ids)
        # Pieces that are spelled with a mark stand for themselves, and are not split again.
        self._marked = {p: [index] for p, index in ids.items() if p.startswith(("##", "Ġ", "▁"))}
        self._row_of_id = np.full(max(ids.values()) + 1, -1)
        self._row_of_id[list(ids.values())] = np.arange(len(ids))
        unknown = ids.get(parsed["model"].get("unk_token"), parsed["model"].get("unk_id"))
        if unknown is not None:
            self._row_of_id[unknown] = -1

    def _ids(self, word: str) -> list[int]:
        return self._marked.get(word) or self._encode(as_word(word), add_special_tokens=False).ids

    def shares(self, words: Sequence[str], recase: bool = False) -> csr_array:
        """Give a (words, rows) matrix that averages each word's known pieces."""
        ids = list(map(self._ids, words))
        for index, word in enumerate(words):
            if recase and len(word) > _LONGEST_ACRONYM and word.isupper():
                titled = self._ids(word.title())
                if (self._row_of_id[titled] >= 0).all():
                    ids[index] = min(ids[index], titled, key=len)
        rows = self._row_of_id[np.fromiter(chain.from_iterable(ids), int)]
        owners = np.repeat(np.arange(len(words)), np.fromiter(map(len, ids), int))[rows >= 0]
        sizes = np.bincount(owners, minlength=len(words))
        parts = (1 / sizes[owners]).astype(np.float32), rows[rows >= 0], np.r_[0, sizes.cumsum()]
        return csr_array(parts, shape=(len(words), self._n_rows))
