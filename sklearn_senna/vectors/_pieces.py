"""Split words into the pieces that a Hugging Face tokenizer knows."""

import json
import re
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from .._utils.bags import Bags
from .._utils.types import Json

LONGEST_ACRONYM = 3
LONGEST_PLAIN_WORD = 40
_BERT_STEPS = "BertNormalizer", "BertPreTokenizer"
# A plain word is short printable ASCII, without the < and [ that special tokens start with.
_PLAIN_WORD = re.compile(rf"[!-;=-Z\\-~]{{1,{LONGEST_PLAIN_WORD}}}")
_PARTS = re.compile("[A-Za-z0-9]+|.")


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


def _folding_of_bert(tokenizer: Json) -> Callable[[str], str] | None:
    """Give ``str.lower`` for an uncased BERT tokenizer, ``str`` for a cased one, else None.

    BERT's only folds a plain word's case and cuts it at punctuation before WordPiece, which is
    quicker to do here than through the library.
    """
    normalizer, model = tokenizer.get("normalizer") or {}, tokenizer["model"]
    steps = normalizer.get("type"), (tokenizer.get("pre_tokenizer") or {}).get("type")
    is_bert = steps == _BERT_STEPS and model.get("continuing_subword_prefix") == "##"
    added = (token["content"] for token in tokenizer.get("added_tokens", ()))
    if (
        not is_bert
        or model.get("unk_token") not in model["vocab"]
        or model.get("max_input_chars_per_word", 0) < LONGEST_PLAIN_WORD
        or any(map(_PLAIN_WORD.fullmatch, added))
    ):
        return None
    return str.lower if normalizer["lowercase"] else str


class Pieces:
    """A tokenizer, as a map from words to the rows of a table of word pieces.

    The rows are in the order of :func:`piece_ids`. ``fold`` is None unless the tokenizer is like
    BERT's, and is then what it does to a plain word's case.
    """

    def __init__(self, tokenizer_json: str) -> None:
        from tokenizers import Tokenizer  # here, as most taggers do without it

        self.json = tokenizer_json
        tokenizer = Tokenizer.from_str(tokenizer_json)
        # tokenizers 1 encodes only once compiled; transformers still needs the release before.
        self._encode = (tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer).encode
        parsed = json.loads(tokenizer_json)
        self._id_of = ids = piece_ids(parsed)
        self.by_row = list(ids)
        self.fold = _folding_of_bert(parsed)
        # A piece with a continuation or word-start mark stands for itself, and is not split again.
        self._marked = {p: [index] for p, index in ids.items() if p.startswith(("##", "Ġ", "▁"))}
        self._row_of_id = np.full(max(ids.values()) + 1, -1)
        self._row_of_id[list(ids.values())] = np.arange(len(ids))
        self._unknown = ids.get(parsed["model"].get("unk_token"), parsed["model"].get("unk_id"))
        if self._unknown is not None:
            self._row_of_id[self._unknown] = -1

    def _ids(self, words: Sequence[str]) -> list[Sequence[int]]:
        return [self._marked.get(word) or self._split(word) for word in words]

    def _split(self, word: str) -> Sequence[int]:
        if self.fold is None or not _PLAIN_WORD.fullmatch(word):
            return self._encode(as_word(word), add_special_tokens=False).ids
        word = self.fold(word)
        if word.isalnum():
            return self._word_piece(word)
        return [index for part in _PARTS.findall(word) for index in self._word_piece(part)]

    def _word_piece(self, rest: str) -> list[int]:
        """Apply WordPiece: take the longest known piece until nothing is left."""
        id_of, ids, shortest = self._id_of, [], 1
        while rest not in id_of:
            for size in range(len(rest) - 1, shortest - 1, -1):
                if (piece := rest[:size]) in id_of:
                    break
            else:
                return [self._unknown]
            ids.append(id_of[piece])
            rest, shortest = "##" + rest[size:], len("##") + 1
        return [*ids, id_of[rest]]

    def shares(self, words: Sequence[str], recase: bool = False) -> csr_array:
        """Give a (words, rows) matrix that averages each word's known pieces."""
        bags = self.bags(words, recase)
        return csr_array(
            (bags.weights, bags.ids, bags.offsets), shape=(len(words), len(self.by_row))
        )

    def bags(self, words: Sequence[str], recase: bool) -> Bags:
        """Give the rows of each word's known pieces, with equal weights that sum to one.

        With ``recase``, a word in capitals is read in title case if that takes fewer pieces.
        """
        ids = self._ids(words)
        if recase:
            upper = [i for i, w in enumerate(words) if len(w) > LONGEST_ACRONYM and w.isupper()]
            titles = self._ids([words[index].title() for index in upper])
            for index, titled in zip(upper, titles, strict=True):
                if len(titled) < len(ids[index]) and self._unknown not in titled:
                    ids[index] = titled
        rows = self._row_of_id[np.fromiter(chain.from_iterable(ids), int)]
        owners = np.repeat(np.arange(len(words)), np.fromiter(map(len, ids), int))[rows >= 0]
        sizes = np.bincount(owners, minlength=len(words))
        shares = (1 / sizes[owners]).astype(np.float32)
        return Bags(np.append(0, sizes.cumsum()), rows[rows >= 0], shares)
