"""Split words into the pieces that a Hugging Face tokenizer knows."""

import json
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from .._extras import import_extra
from .._types import Json

_LONGEST_ACRONYM = 3
_BERT_STEPS = "BertNormalizer", "BertPreTokenizer"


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
        self._whole = {p: [index] for p, index in ids.items() if p.startswith(("##", "Ġ", "▁"))}
        self._row_of_id = np.full(max(ids.values()) + 1, -1)
        self._row_of_id[list(ids.values())] = np.arange(len(ids))
        unknown = ids.get(parsed["model"].get("unk_token"), parsed["model"].get("unk_id"))
        self._unknown = unknown
        # BERT's tokenizer does nothing to ASCII letters and digits before its model sees them but
        # lower them, so such words can skip those slow steps.
        self._plain: Callable[[str], str] | None = None
        normalizer, splitter = parsed.get("normalizer") or {}, parsed.get("pre_tokenizer") or {}
        is_bert = (normalizer.get("type"), splitter.get("type")) == _BERT_STEPS
        is_plain = is_bert and not any(
            t["content"].isalnum() for t in parsed.get("added_tokens", ())
        )
        if is_plain and parsed["model"].get("type") == "WordPiece" and hasattr(tokenizer, "model"):
            self._plain = str.lower if normalizer["lowercase"] else str
            self._word_pieces = tokenizer.model.tokenize
            for piece, index in ids.items():
                if piece.isascii() and piece.isalnum() and self._plain(piece) == piece:
                    self._whole[piece] = [index]
        if unknown is not None:
            self._row_of_id[unknown] = -1

    def _ids(self, words: Sequence[str]) -> list[Sequence[int]]:
        return [self._whole.get(word) or self._split(word) for word in words]

    def _split(self, word: str) -> Sequence[int]:
        if self._plain is None or not (word.isascii() and word.isalnum() and len(word) < 100):
            return self._encode(as_word(word), add_special_tokens=False).ids
        return [piece.id for piece in self._word_pieces(self._plain(word))]

    def shares(self, words: Sequence[str], recase: bool = False) -> csr_array:
        """Give a (words, rows) matrix that averages each word's known pieces."""
        ids = self._ids(words)
        if recase:
            loud = [at for at, w in enumerate(words) if len(w) > _LONGEST_ACRONYM and w.isupper()]
            for index, titled in zip(
                loud, self._ids([words[at].title() for at in loud]), strict=True
            ):
                if len(titled) < len(ids[index]) and self._unknown not in titled:
                    ids[index] = titled
        rows = self._row_of_id[np.fromiter(chain.from_iterable(ids), int)]
        owners = np.repeat(np.arange(len(words)), np.fromiter(map(len, ids), int))[rows >= 0]
        sizes = np.bincount(owners, minlength=len(words))
        parts = (1 / sizes[owners]).astype(np.float32), rows[rows >= 0], np.r_[0, sizes.cumsum()]
        return csr_array(parts, shape=(len(words), self._n_rows))
