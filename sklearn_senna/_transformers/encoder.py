"""A frozen Hugging Face model, which gives each word a vector from its subword pieces."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from .._utils.extras import import_extra
from .._utils.progress import Advance
from ..vectors._pieces import as_word
from .int8 import in_int8
from .loading import load_model
from .runners import Layers, Runner, in_pytorch

# Attention is quadratic, and few models have learned to use more than this many pieces.
_WIDEST_WINDOW = 512
_BATCH_PIECES = 1024
# The sentences on which a model in int8 is compared with itself in float32.
_PROBE = (
    "On Monday the Bank of Tarn said that Orla Vennick , 54 , would leave its office in Oslo "
    "after 3 years , and that profits had fallen by 12.5 % since the storm closed the harbour .",
    "i asked Piet Okafor about it but he hasn't written back yet",
    "Le maire de Lyon und Frau Keller visitaron Madrid .",
    "Who left ?",
)


class Window(NamedTuple):
    """The pieces that the model sees at once, and those of them whose vectors are kept."""

    seen: range
    kept: range


def windows(first: int, stop: int, width: int) -> Iterator[Window]:
    """Cover pieces ``first:stop``, keeping each where it has a quarter window on both sides."""
    start = first
    while start < stop:
        seen_from = max(first, min(start - width // 4, stop - width))
        seen = range(seen_from, min(stop, seen_from + width))
        end = stop if seen.stop == stop else seen.stop - width // 4
        yield Window(seen, range(start, end))
        start = end


def _batches(waiting: list[Window]) -> Iterator[list[Window]]:
    """Group windows, longest first, into batches of about ``_BATCH_PIECES`` pieces."""
    waiting = sorted(waiting, key=lambda window: -len(window.seen))
    start = 0
    while start < len(waiting):
        size = max(1, _BATCH_PIECES // (len(waiting[start].seen) + 2))
        yield waiting[start : start + size]
        start += size


class Encoder:
    """Splits words into a model's pieces, runs it in windows, and gives each word its values."""

    def __init__(
        self, name: str, revision: str | None, device: str, has_head: bool = False
    ) -> None:
        torch = import_extra("torch", "transformers")
        self._tokenizer, model = load_model(name, revision, has_head)
        if device == "auto":
            device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self._model = model.eval().to(device)
        self._runners: dict[tuple[Layers, str], Runner] = {}
        self.config = model.config
        by_number = model.config.id2label or {}
        self.labels = [label for _, label in sorted(by_number.items())]
        example = self._tokenizer("a", return_special_tokens_mask=True)
        in_word = np.flatnonzero(np.equal(example["special_tokens_mask"], 0))
        self._before = example["input_ids"][: in_word[0]]
        self._after = example["input_ids"][in_word[-1] + 1 :]
        # RoBERTa and its kin keep two positions for padding, and XLNet has no limit.
        usable = (getattr(model.config, "max_position_embeddings", None) or 0) - 2
        width = usable if 0 < usable < _WIDEST_WINDOW else _WIDEST_WINDOW
        self._width = max(1, width - len(self._before + self._after))

    @cached_property
    def identity(self) -> str:
        """A digest of the configuration, the pieces and the weights."""
        settings = self.config.to_dict() | {"_name_or_path": None}  # a copy is the same model
        described = json.dumps([settings, self._tokenizer.get_vocab()], sort_keys=True, default=str)
        digest = hashlib.sha256(described.encode())
        for weight in self._model.state_dict().values():
            digest.update(weight.cpu().contiguous().numpy())
        return digest.hexdigest()[:32]

    def _runner(self, layers: Layers, precision: str) -> Runner:
        """Give the function that runs the model at this precision, making it on first use."""
        if (layers, precision) not in self._runners:
            # A GPU is faster in float32 than a CPU in int8.
            if precision == "int8" and self._model.device.type == "cpu":
                rows = [[*chain(*self._pieces(text.split()))][: self._width] for text in _PROBE]
                run = in_int8(self._model, layers, self.identity, self._padded(rows))
            else:
                run = in_pytorch(self._model, layers, in_bfloat16=precision == "bfloat16")
            self._runners[layers, precision] = run
        return self._runners[layers, precision]

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Give each word's piece ids. A word with none gets the unknown piece."""
        distinct = list(dict.fromkeys(words))
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        found = self._tokenizer(list(map(as_word, distinct)), **options)
        pieces = dict(zip(distinct, found["input_ids"], strict=True))
        return [pieces[word] or [self._tokenizer.unk_token_id or 0] for word in words]

    def __call__(
        self,
        words: Sequence[str],
        offsets: Sequence[int],
        layers: Layers,
        advance: Advance,
        precision: str = "float32",
    ) -> np.ndarray:
        """Give (n_words, width) values: each word's mean over its pieces and hidden ``layers``.

        With no ``layers``, give the scores of its first piece, on which token classifiers train.
        Sentence ``i`` is ``offsets[i]:offsets[i + 1]``. ``advance`` is told each share done.
        """
        run = self._runner(layers, precision)
        pieces = self._pieces(words)
        sizes = np.fromiter(map(len, pieces), int)
        ids, word_of_piece = list(chain.from_iterable(pieces)), np.arange(len(words)).repeat(sizes)
        bounds = np.append(0, sizes.cumsum())[offsets].tolist()
        covering = [w for pair in pairwise(bounds) for w in windows(*pair, self._width)]
        shares = (1 / sizes[word_of_piece]).astype(np.float32)
        if layers is None:
            shares = np.diff(word_of_piece, prepend=-1).astype(np.float32)
        width = len(self.labels) if layers is None else self.config.hidden_size
        values = np.zeros((len(words), width), np.float32)
        for batch in _batches(covering):
            rows = [ids[window.seen.start : window.seen.stop] for window in batch]
            for (seen, kept), states in zip(batch, run(*self._padded(rows)), strict=True):
                kept_words = word_of_piece[kept.start : kept.stop]
                states = states[len(self._before) + kept.start - seen.start :][: len(kept)]
                firsts = np.flatnonzero(np.diff(kept_words, prepend=-1))
                weighted = states * shares[kept.start : kept.stop, None]
                values[kept_words[firsts]] += np.add.reduceat(weighted, firsts)
            advance(sum(len(window.kept) for window in batch) / len(ids))
        return values

    def _padded(self, rows: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
        """Give the ids and the mask of a batch, with the model's special tokens around each row."""
        rows = [[*self._before, *row, *self._after] for row in rows]
        mask = np.arange(max(map(len, rows))) < np.array([[len(row)] for row in rows])
        ids = np.full(mask.shape, self._tokenizer.pad_token_id or 0, np.int64)
        ids[mask] = list(chain.from_iterable(rows))
        return ids, mask.astype(np.int64)


def title_if_capitals(words: list[str]) -> list[str]:
    """Give a sentence of capitals in title case, or a cased model would split it into letters."""
    return [word.title() for word in words] if "".join(words).isupper() else words
