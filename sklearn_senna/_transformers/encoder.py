"""A frozen Hugging Face model, which gives each word values in its context."""

import json
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from .._utils.extras import import_extra
from .._utils.progress import Advance
from ..vectors._pieces import as_word
from .loading import load_model
from .runners import Layers, Runner, checksum, in_int8, in_pytorch

# Attention is quadratic, and few models have learned to use more than this many pieces.
_WIDEST_WINDOW = 512
_BATCH_PIECES = 1024


class Window(NamedTuple):
    """The pieces that the model sees at once, and those of them whose vectors are kept."""

    seen: range
    kept: range


def windows(first: int, stop: int, width: int) -> Iterator[Window]:
    """Cover a sentence's pieces, so that each has a quarter of a window on both sides."""
    start = first
    while start < stop:
        seen_from = max(first, min(start - width // 4, stop - width))
        seen = range(seen_from, min(stop, seen_from + width))
        end = stop if seen.stop == stop else seen.stop - width // 4
        yield Window(seen, range(start, end))
        start = end


def _batches(waiting: list[Window]) -> Iterator[list[Window]]:
    waiting = sorted(waiting, key=lambda window: -len(window.seen))
    start = 0
    while start < len(waiting):
        size = max(1, _BATCH_PIECES // (len(waiting[start].seen) + 2))
        yield waiting[start : start + size]
        start += size


class Encoder:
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
        probe = self._tokenizer("a", return_special_tokens_mask=True)
        own = np.flatnonzero(np.equal(probe["special_tokens_mask"], 0))
        self._before = probe["input_ids"][: own[0]]
        self._after = probe["input_ids"][own[-1] + 1 :]
        # RoBERTa and its kin keep two positions for padding, and XLNet has no limit.
        usable = (getattr(model.config, "max_position_embeddings", None) or 0) - 2
        width = usable if 0 < usable < _WIDEST_WINDOW else _WIDEST_WINDOW
        self._width = max(1, width - len(self._before + self._after))

    @cached_property
    def identity(self) -> str:
        """A checksum of the weights and the pieces."""
        pieces = json.dumps(self._tokenizer.get_vocab(), sort_keys=True).encode()
        return f"{checksum(self._model)}{zlib.crc32(pieces):08x}"

    def _runner(self, layers: Layers, precision: str) -> Runner:
        if (layers, precision) not in self._runners:
            # A GPU is faster in float32 than a CPU in int8.
            if precision == "int8" and self._model.device.type == "cpu":
                self._runners[layers, precision] = in_int8(self._model, layers, self.identity)
            else:
                in_bfloat16 = precision == "bfloat16"
                self._runners[layers, precision] = in_pytorch(self._model, layers, in_bfloat16)
        return self._runners[layers, precision]

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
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
        """Give each word the mean over its pieces and ``layers``; report each share when done.

        With no ``layers``, give the scores of its first piece, on which token classifiers train.
        """
        run = self._runner(layers, precision)
        pieces = self._pieces(words)
        sizes = np.fromiter(map(len, pieces), int)
        ids, owners = list(chain.from_iterable(pieces)), np.repeat(np.arange(len(words)), sizes)
        bounds = np.append(0, sizes.cumsum())[offsets].tolist()
        covering = [w for pair in pairwise(bounds) for w in windows(*pair, self._width)]
        shares = (1 / sizes[owners]).astype(np.float32)
        if layers is None:
            shares = np.diff(owners, prepend=-1).astype(np.float32)
        width = len(self.labels) if layers is None else self.config.hidden_size
        values = np.zeros((len(words), width), np.float32)
        for batch in _batches(covering):
            rows = [[*self._before, *ids[w.seen.start : w.seen.stop], *self._after] for w in batch]
            for (seen, kept), states in zip(batch, run(*self._padded(rows)), strict=True):
                mine = owners[kept.start : kept.stop]
                states = states[len(self._before) + kept.start - seen.start :][: len(kept)]
                firsts = np.flatnonzero(np.diff(mine, prepend=-1))
                weighted = states * shares[kept.start : kept.stop, None]
                values[mine[firsts]] += np.add.reduceat(weighted, firsts)
            advance(sum(len(window.kept) for window in batch) / len(ids))
        return values

    def _padded(self, rows: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
        mask = np.arange(len(rows[0])) < np.array([[len(row)] for row in rows])
        ids = np.full(mask.shape, self._tokenizer.pad_token_id or 0, np.int64)
        ids[mask] = list(chain.from_iterable(rows))
        return ids, mask.astype(np.int64)


def title_if_capitals(words: list[str]) -> list[str]:
    """A cased model splits a headline into letters."""
    return [word.title() for word in words] if "".join(words).isupper() else words
